from django.urls import path, register_converter

from pages.ai import ai_ratings
from pages.challenges import challenges
from pages.corrections import show_corrections
from pages.home import home
from pages.last import last_matches
from pages.lineups import show_lineups
from pages.match import show_match
from pages.parts.ids import IdConverter
from pages.play import play
from pages.player import my_ratings, show_player
from pages.profile import show_profile
from pages.record import record
from pages.rules import show_rules
from pages.table import league_table
from pages.table_download import download_table
from pages.top import top_matches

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
    path(f"{_FORMAT}last/", last_matches, name="last"),
    path(f"{_FORMAT}top/", top_matches, name="top"),
    path(f"{_FORMAT}lineups/", show_lineups, name="lineups"),
    path(f"{_FORMAT}rules/", show_rules, name="rules"),
    path(f"{_FORMAT}play/", play, name="play"),
    path(f"{_FORMAT}record/", record, name="record"),
    path(f"{_FORMAT}challenges/", challenges, name="challenges"),
    path(f"{_FORMAT}matches/<id:match>/", show_match, name="match"),
    path(f"{_FORMAT}players/<id:player>/", show_profile, name="profile"),
]
