import pytest

from ratings.events.calendar import announce_started_seasons
from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Event
from ratings.settling.verify import verify_ratings
from seasons.closing import close_ended_seasons, close_season
from seasons.models import Season
from seasons.schedule import delete_seasons, schedule_repeats
from tests.admin_actions import list_url, preview_and_apply
from tests.factories import day, play, ratings_of
from tests.seasons.helpers import SIGNED, add_season, hide


@pytest.mark.parametrize("are_closed", [False, True])
def test_a_mistyped_season_and_its_repeats_go_at_once(admin_client, blitz, are_closed):
    add_season(blitz, now=day(200), repeat_months=1)
    schedule_repeats(day(200))
    seasons = list(Season.objects.all())
    if are_closed:
        close_ended_seasons(seasons[2:], now=day(200), **SIGNED)

    def post(**fields):
        chosen = {"action": "remove", "_selected_action": [season.pk for season in seasons]}
        return admin_client.post(list_url(Season), chosen | fields, follow=True)

    preview, _ = preview_and_apply(post)
    assert preview.text.count("Nothing: it is empty.") == 7
    assert "Its future repeats." in preview.text
    schedule_repeats(day(400))
    assert (Season.objects.count(), blitz.scopes.count()) == (0, 1)
    assert AuditEntry.objects.filter(action="delete season").count() == 8


def test_a_running_season_goes_with_its_standings_and_can_be_made_again(client, blitz):
    season = add_season(blitz)
    announce_started_seasons(day(11))
    match_id = play(blitz, at=day(11))
    delete_seasons([season], now=day(12), **SIGNED)
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}
    assert verify_ratings(blitz, day(12)).count == 0
    assert client.get(f"{blitz.get_absolute_url()}matches/{match_id}/").status_code == 200
    assert client.get(f"{blitz.get_absolute_url()}?season=spring").status_code == 404
    add_season(blitz)
    announce_started_seasons(day(12))
    play(blitz, at=day(12))
    assert ratings_of(blitz, "spring") == ratings_of(blitz)
    assert Event.objects.filter(type="season.started").count() == 2


def test_a_closed_season_with_even_hidden_players_stays_and_so_do_the_others(blitz):
    empty, season = add_season(blitz, "winter", 1, 5), add_season(blitz)
    play(blitz, at=day(11))
    hide(blitz, "ann", "bob")
    close_season(Season.objects.get(slug="spring"), now=day(30), **SIGNED)
    with pytest.raises(Refusal, match="closed and has standings"):
        delete_seasons([empty, season], now=day(30), **SIGNED)
    assert Season.objects.count() == 2
