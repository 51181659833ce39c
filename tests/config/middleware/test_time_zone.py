"""The zone in Site settings holds at every door, unless `TIME_ZONE` is set."""

from datetime import UTC, datetime
from itertools import pairwise

import pytest
from django.core.management import CommandError
from pytest_django.asserts import assertNotContains

from config.operations.first_staff import first_staff_path
from ratings.models import Match, SiteSettings
from seasons.models import Season
from seasons.tasks import turn_seasons
from tests.admin_actions import list_url
from tests.commands import run
from tests.factories import day, match_json, play
from tests.pages.club.helpers import configure
from tests.pages.club.test_setting_up import ACCOUNT, SETTINGS
from tests.pages.helpers import text
from tests.seasons.helpers import add_season

TOKYO_NEW_YEAR = datetime(2024, 12, 31, 15, tzinfo=UTC)


@pytest.fixture
def tokyo(blitz):
    configure(time_zone="asia/tokyo")


def test_the_first_run_asks_for_it_and_admin_changes_it(db, client):
    assert '<option value="UTC" selected>' in client.get(first_staff_path()).text
    client.post(first_staff_path(), ACCOUNT | {"time_zone": "Asia/Tokyo"})
    assert '<option value="Asia/Tokyo" selected>' in client.get(SETTINGS).text
    client.post(SETTINGS, {"name": "O", "visibility": "public", "time_zone": "Europe/Oslo"})
    assert "time_zone=Europe/Oslo" in run("configure_site")


def test_an_unknown_zone_is_refused(db):
    with pytest.raises(CommandError, match="no time zone 'Mars/Olympus'"):
        run("configure_site", "--set", "time_zone=Mars/Olympus")


def test_the_environment_overrides_it(tokyo, admin_client, settings):
    settings.TIME_ZONE, settings.TIME_ZONE_IS_SET = "UTC", True
    assert str(SiteSettings.load().zone) == "UTC"
    assertNotContains(admin_client.get(SETTINGS), 'name="time_zone"')
    assert admin_client.post(SETTINGS, {"name": "O", "visibility": "public"}).status_code == 302
    with pytest.raises(CommandError, match="TIME_ZONE is set to UTC"):
        run("configure_site", "--set", "time_zone=Europe/Oslo")


def test_pages_show_it(tokyo, blitz, client):
    match_id = play(blitz, at=TOKYO_NEW_YEAR)
    assert "1 Jan 2025" in text(client.get(f"{blitz.get_absolute_url()}players/ann/"))
    shown = text(client.get(f"{blitz.get_absolute_url()}matches/{match_id}/"))
    assert "2025" in shown
    assert "2024" not in shown


def test_the_api_and_imports_read_times_in_it(tokyo, server, tmp_path):
    match = match_json(ended_at="2025-01-01T00:00:00")
    server.post("/api/v1/games/chess/formats/blitz/matches", match, "application/json")
    (sheet := tmp_path / "games.csv").write_text("Date,Winner,Loser\n2025-01-01,cy,dee\n")
    run("import_matches", "chess/blitz", sheet)
    assert [match.ended_at for match in Match.objects.all()] == [TOKYO_NEW_YEAR] * 2


def test_a_sheet_imported_before_the_zone_was_chosen_is_not_counted_again(blitz, tmp_path):
    (sheet := tmp_path / "games.csv").write_text("Date,Winner,Loser\n2025-01-01,cy,dee\n")
    run("import_matches", "chess/blitz", sheet)
    configure(time_zone="Asia/Tokyo")
    run("import_matches", "chess/blitz", sheet)
    assert [match.ended_at for match in Match.objects.all()] == [datetime(2025, 1, 1, tzinfo=UTC)]


def test_admin_reads_times_in_it(tokyo, blitz, admin_client):
    dates = {"starts_at_0": "2025-01-01", "ends_at_0": "2025-02-01"}
    form = {"game": blitz.game_id, "slug": "s", "name": "S", **dates}
    admin_client.post(f"{list_url(Season)}add/", form)
    assert Season.objects.get().starts_at == TOKYO_NEW_YEAR


def test_a_command_s_season_is_repeated_in_it_by_the_worker(blitz):
    configure(time_zone="Europe/Berlin")
    dates = "--start", "2025-03-01", "--end", "2025-04-01"
    run("create_season", "chess", "march", *dates, "--repeat-months", 1)
    turn_seasons(day(65))
    april = Season.objects.get(name="April 2025")
    assert april.starts_at == datetime(2025, 3, 31, 22, tzinfo=UTC)
    assert april.ends_at == datetime(2025, 4, 30, 22, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney"])
@pytest.mark.parametrize(("starts", "ends", "months"), [(0, 90, 3), (59, 90, 1), (273, 304, 1)])
def test_seasons_still_run_back_to_back_once_a_zone_is_chosen(blitz, zone, starts, ends, months):
    add_season(blitz, starts=starts, ends=ends, repeat_months=months)
    configure(time_zone=zone)
    turn_seasons(day(700))
    seasons = list(Season.objects.order_by("starts_at"))
    assert seasons[-1].starts_at > day(700)
    assert all(one.ends_at == following.starts_at for one, following in pairwise(seasons))
