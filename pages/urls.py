from django.urls import include, path, register_converter

from pages.layout.ids import IdConverter
from pages.matches.last import last_matches
from pages.matches.page import show_match
from pages.matches.top import top_matches
from pages.play.challenges import challenges
from pages.play.page import play
from pages.play.recording import record
from pages.players.notices import show_corrections
from pages.players.overview import my_ratings, show_player
from pages.players.profile import show_profile
from pages.rules.page import show_rules
from pages.strengths.page import show_strength, show_strengths
from pages.tables.ai_ratings import ai_ratings
from pages.tables.download import download_table
from pages.tables.home import home
from pages.tables.league_table import league_table

register_converter(IdConverter, "id")

# Tables write the addresses under this one by hand, as `reverse` is too slow for every row.
_FORMAT = "games/<slug:game>/<slug:format>/"

urlpatterns = [
    path("", home, name="home"),
    path("me/", my_ratings, name="me"),
    path("ai/", ai_ratings, name="ai"),
    path("players/<id:player>/", show_player, name="player"),
    path("players/<id:player>/corrections/", show_corrections, name="corrections"),
    path(_FORMAT, league_table, name="table"),
    path(f"{_FORMAT}table.csv", download_table, name="table-csv"),
    path(f"{_FORMAT}strengths/", show_strengths, name="strengths"),
    path(f"{_FORMAT}strengths/<id:player>/", show_strength, name="strength"),
    path(f"{_FORMAT}last/", last_matches, name="last"),
    path(f"{_FORMAT}top/", top_matches, name="top"),
    path(_FORMAT, include("pages.tournaments.urls")),
    path(f"{_FORMAT}rules/", show_rules, name="rules"),
    path(f"{_FORMAT}play/", play, name="play"),
    path(f"{_FORMAT}record/", record, name="record"),
    path(f"{_FORMAT}challenges/", challenges, name="challenges"),
    path(f"{_FORMAT}matches/<id:match>/", show_match, name="match"),
    path(f"{_FORMAT}players/<id:player>/", show_profile, name="profile"),
]
