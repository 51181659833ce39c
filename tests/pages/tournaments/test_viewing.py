import pytest

from matchmaking.tournaments.models import System
from ratings.models import Player
from tests.matchmaking.tournaments.helpers import (
    awaited,
    make_tournament,
    names,
    organiser,
    pair,
    rule,
)
from tests.pages.helpers import BLITZ, text

pytestmark = pytest.mark.django_db

OPEN = f"{BLITZ}tournaments/open/"
VIEWS = ["pairings", "bracket", "standings", "crosstable", "entrants"]


def addresses(tournament):
    base = tournament.get_absolute_url()
    within = [f"?view={view}" for view in VIEWS] + ["organise/", "settings/"]
    within += [f"entrants/{tournament.entrants.order_by('pk').first().pk}/"]
    within += [f"tables/{one.pk}/" for one in tournament.pairings.exclude(table=None)[:1]]
    screen = f"{BLITZ}screen/?tournament={tournament.slug}"
    return [f"{BLITZ}tournaments/", screen, *(base + path for path in within)]


@pytest.mark.parametrize("system", System.values)
def test_every_page_shows_at_every_stage_and_names_stay_text(client, blitz, system):
    tournament = make_tournament(blitz, system, size=3, rounds=2, name="<script>x")
    Player.objects.filter(external_id="p1").update(name="<script>x")
    client.force_login(organiser())

    def look():
        for url in addresses(tournament):
            response = client.get(url)
            assert "<script>x" in text(response), url
            assert "<script>x" not in response.text, url

    look()
    pair(tournament)
    look()
    while tournament.status != "finished":
        if games := awaited(tournament):
            rule(tournament, names(games[0]), "first")
        else:
            pair(tournament)
        tournament.refresh_from_db()
    look()
    assert "Winner" in text(client.get(OPEN))
