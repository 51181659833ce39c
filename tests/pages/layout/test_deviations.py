"""A deviation grows while its player is idle, and live pages show it as it is today."""

import pytest

from seasons.closing import close_season
from tests.factories import make_format, play
from tests.pages.helpers import BLITZ, ago, season, staff_says, text

pytestmark = pytest.mark.django_db

ANN = f"{BLITZ}players/ann/"
STANDINGS = "/api/v1/games/chess/formats/blitz/standings"


@pytest.fixture
def idle():
    """A match leaves 179.88, and 400 days at a drift of 3 make that 189.62."""
    format = make_format(preset="club", rate_ai=True)
    play(format, at=ago(400))
    play(format, {"player": "hal", "ai_level": 3}, {"player": "eve", "ai_level": 3}, at=ago(400))
    return format


def test_live_pages_show_the_deviation_that_the_next_match_uses(client, idle):
    tables = BLITZ, f"{BLITZ}?q=ann", f"{BLITZ}embed/", f"{BLITZ}screen/", "/", "/ai/"
    for url in *tables, ANN, "/players/ann/":
        shown = text(client.get(url))
        assert "±190" in shown, url
        assert "±180" not in shown, url
    assert 'title="Deviation 189.62"' in client.get(ANN).text
    assert len(client.get(ANN).context["graph"].doubt.split()) == 6
    assert "It was 189.62 going in" in text(client.get(f"{BLITZ}matches/{play(idle)}/"))


def test_the_api_and_the_csv_keep_the_stored_deviation(client, idle):
    assert "±190" in text(client.get(BLITZ))
    assert "179.88" in client.get(STANDINGS).text
    assert b"179.88" in client.get(f"{BLITZ}table.csv").getvalue()


def test_a_past_season_keeps_the_stored_deviation(client, idle):
    spring = season(idle, "spring", ago(410), ago(390))
    assert "±180" in text(client.get(f"{BLITZ}?season=spring&page=1"))
    close_season(spring, **staff_says())
    for url in BLITZ, ANN, f"{BLITZ}embed/":
        assert "±180" in text(client.get(f"{url}?season=spring")), url
