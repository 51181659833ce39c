"""The schedule at its edges, and its forms when they are sent twice or left open."""

from functools import partial
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from ratings.messages.refusals import Refusal
from ratings.models import (
    AuditEntry,
    Format,
    RatingCount,
    Standing,
    TieCount,
    Verdict,
)
from ratings.settling.settle import settle
from ratings.settling.verify import verify_ratings
from seasons.closing import close_season
from seasons.models import Season
from seasons.schedule import create_season, delete_seasons, redate_season
from seasons.tasks import turn_seasons
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.commands import run
from tests.factories import day, make_format, play
from tests.pages.helpers import BLITZ, ago
from tests.seasons.helpers import SIGNED, add_season


def rows_of(scope_id):
    models = (Standing, Verdict, RatingCount, TieCount)
    return sum(model.objects.filter(scope=scope_id).count() for model in models)


def running(format, **more):
    dates = {"starts_at": ago(5), "ends_at": ago(-5)}
    return create_season(game=format.game, slug="s1", now=timezone.now(), **dates, **more)


@pytest.mark.parametrize("is_settled", [False, True])
def test_a_season_that_is_redated_and_deleted_leaves_no_rows(blitz, is_settled):
    season = add_season(blitz)
    scope_id = season.scopes.get().pk
    play(blitz, at=day(11))
    season.starts_at, season.ends_at = day(50), day(60)
    redate_season(season, now=day(12), **SIGNED)
    if is_settled:
        settle(blitz, day(12))
    delete_seasons([season], now=day(12), **SIGNED)
    assert (rows_of(scope_id), verify_ratings(blitz, day(12)).count) == (0, 0)


def test_verify_reports_the_rows_of_a_deleted_season_and_repair_removes_them(blitz):
    season = add_season(blitz)
    scope_id, other = season.scopes.get().pk, make_format("go/nine")
    play(blitz, at=day(11))
    season.scopes.delete()
    season.delete()
    assert "7 rows belong to a deleted season" in verify_ratings(blitz, day(12)).examples[0]
    assert verify_ratings(other, day(12)).count == 0
    run("verify_ratings", "--repair")
    assert rows_of(scope_id) == 0


@pytest.mark.parametrize(
    ("zone", "starts", "ends", "months"),
    [
        ("UTC", "9999-11-01", "9999-12-31", 3),
        ("UTC", "9999-09-15", "9999-12-14", 3),
        ("America/Los_Angeles", "2025-01-01", "9999-12-31", ""),
        ("Asia/Tokyo", "0001-01-01", "2025-01-01", ""),
    ],
)
def test_dates_that_overflow_are_refused(admin_client, blitz, settings, zone, starts, ends, months):
    settings.TIME_ZONE = zone
    dates = {"starts_at_0": starts, "ends_at_0": ends, "ends_at_1": "23:00"}
    form = {"game": blitz.game_id, "slug": "s", "name": "S", "repeat_months": months, **dates}
    assert "9999." in admin_client.post(f"{list_url(Season)}add/", form).text
    assert not Season.objects.exists()
    season = add_season(blitz, repeat_months=months or None)
    assert "9999." in choose(admin_client, "redate", season, step="preview", **dates).text


def test_a_season_may_still_run_until_the_year_9999(admin_client, blitz):
    dates = {"starts_at_0": "2025-01-01", "ends_at_0": "9999-12-31"}
    form = {"game": blitz.game_id, "slug": "s", "name": "S", **dates}
    assert admin_client.post(f"{list_url(Season)}add/", form).status_code == 302
    play(blitz)
    for url in "/", f"{BLITZ}?season=s", f"{BLITZ}players/ann/?season=s", list_url(Season):
        assert admin_client.get(url).status_code == 200


def test_closing_early_warns_in_admin_that_no_season_will_be_running(admin_client, blitz):
    season = running(blitz, repeat_months=1)
    preview, _ = preview_and_apply(partial(choose, admin_client, "close", season))
    begins = Season.objects.get(closed_at=None).starts_at
    assert f"running until the next begins on {begins:%Y-%m-%d}" in preview.text
    assert "already closed" in choose(admin_client, "close", season, step="apply", reason="x").text
    assert AuditEntry.objects.count() == 1


def test_closing_early_warns_on_the_command_line(blitz):
    running(blitz, repeat_months=1)
    call_command("close_season", "chess", "s1", stderr=(said := StringIO()))
    assert "no season will be running until the next begins" in said.getvalue()


def test_one_command_closes_a_past_season_and_its_past_repeats(blitz):
    dates = ["--start", ago(200).date(), "--end", ago(180).date()]
    run("create_season", "chess", "s1", *dates, "--repeat-months", 1)
    run("close_season", "chess", "--ended")
    now = timezone.now()
    assert Season.objects.exclude(closed_at=None).count() >= 6
    assert all(bool(s.closed_at) == (s.ends_at <= now) for s in Season.objects.all())
    with pytest.raises(CommandError, match="No season is waiting"):
        run("close_season", "chess", "--ended")


def test_admin_closes_several_ended_seasons_at_once_but_cuts_none_short(admin_client, blitz):
    def close(*seasons):
        post = partial(choose, admin_client, "close", seasons[0])
        return preview_and_apply(post, _selected_action=[season.pk for season in seasons])[1].text

    ended = [add_season(blitz, f"old{n}", n, n + 1, now=day(9)) for n in range(3)]
    assert "S1 is not over" in close(*ended, running(blitz))
    assert "Closed Old0, Old1, Old2." in close(*ended)


def test_one_game_s_trouble_does_not_stop_the_seasons_of_another(blitz, caplog):
    add_season(blitz, ends=19)
    overlong = add_season(make_format("shogi/even"), ends=18)
    Season.objects.filter(pk=overlong.pk).update(repeat_months=500)
    Format.objects.filter(pk=blitz.pk).update(rule_history='[[0, {"floor": "low"}]]')
    go = make_format("go/nine")
    add_season(go, "s1", repeat_months=1)
    turn_seasons(day(21))
    assert [(s.slug, bool(s.closed_at)) for s in go.game.seasons.all()] == [
        ("s2", False),
        ("s1", True),
    ]
    assert caplog.text.count("(spring)") == 2


@pytest.fixture
def left_open(admin_client, blitz):
    """Sends a repeating season's form, as it was shown before the season began."""
    season = add_season(blitz, "s1", repeat_months=1)
    url = f"{list_url(Season)}{season.pk}/change/"
    assert 'name="initial-repeat_months" value="1"' in admin_client.get(url).text
    shown = {"name": "S1", "initial-name": "S1", "repeat_months": 1, "initial-repeat_months": 1}
    return lambda **typed: admin_client.post(url, shown | typed)


def test_a_form_left_open_stores_only_what_was_edited(left_open):
    turn_seasons(day(11))
    assert [left_open(name="Opener").status_code for _ in range(2)] == [302, 302]
    assert list(Season.objects.values_list("name", "repeat_months")) == [
        ("S2", 1),
        ("Opener", None),
    ]
    left_open()
    assert Season.objects.get(slug="s1").name == "Opener"
    assert "changed after you opened" in left_open(name="Other").text


@pytest.mark.parametrize("months", ["", 2])
def test_a_form_left_open_says_where_the_repetition_has_gone(left_open, months):
    turn_seasons(day(11))
    assert "passed on to S2" in left_open(repeat_months=months).text


def test_the_repetition_can_be_stopped_twice(left_open):
    assert [left_open(repeat_months="").status_code for _ in range(2)] == [302, 302]
    assert Season.objects.get().repeat_months is None


def test_redating_stores_only_the_dates_and_only_once(blitz):
    season = add_season(blitz, "s1", repeat_months=1)
    turn_seasons(day(11))
    for _ in range(2):
        season.ends_at = day(21)
        redate_season(season, now=day(12), **SIGNED)
    stored = Season.objects.get(slug="s1")
    assert (stored.ends_at, stored.repeat_months, AuditEntry.objects.count()) == (day(21), None, 1)


def delete_season(season, **signed):
    delete_seasons([season], **signed)


@pytest.mark.parametrize("change", [redate_season, close_season, delete_season])
def test_a_season_that_someone_else_has_deleted_is_refused(blitz, change):
    season = add_season(blitz)
    delete_season(Season.objects.get(), now=day(1), **SIGNED)
    with pytest.raises(Refusal, match="has been deleted"):
        change(season, now=day(1), **SIGNED)


@pytest.mark.parametrize(
    ("slug", "name", "following"),
    [
        ("s-1", "Season 1", "Season 2"),
        ("s9", "2019 Cup, part 9", "2019 Cup, part 10"),
        ("s1", "Opener", "S2"),
    ],
)
def test_a_repeat_keeps_the_words_of_a_numbered_name(blitz, slug, name, following):
    add_season(blitz, slug, name=name, repeat_months=1)
    turn_seasons(day(11))
    assert Season.objects.exclude(slug=slug).get().name == following
