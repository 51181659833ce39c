"""These addresses are under a format's."""

from django.urls import path

from pages.tournaments import club_night, desk, entrant, listing, page, settings, table

_ONE = "tournaments/<slug:id>/"

urlpatterns = [
    path("lineups/", club_night.show_club_night, name="lineups"),
    path("tournaments/", listing.list_tournaments, name="tournaments"),
    # It is not under `tournaments/`, where any word can be a tournament's ID.
    path("new-tournament/", settings.new_tournament, name="new-tournament"),
    path(_ONE, page.show_tournament, name="tournament"),
    path(f"{_ONE}entrants/<int:entrant>/", entrant.show_entrant, name="tournament-entrant"),
    path(f"{_ONE}organise/", desk.show_desk, name="tournament-desk"),
    path(f"{_ONE}settings/", settings.edit_tournament, name="tournament-settings"),
    path(f"{_ONE}tables/<int:pairing>/", table.show_table, name="tournament-table"),
]
