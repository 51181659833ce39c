"""A change alters only what was edited, and takes no value that would do nothing."""

import random

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from ratings.corrections.rules import change_rules
from ratings.engine.moments import BEGINNING, to_moment
from ratings.engine.presets import ARENA, NARROW_ARENA, PRESETS
from ratings.formats.typed_rules import with_settings
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.settling.settle import settle
from tests.admin_actions import preview_and_apply
from tests.commands import run
from tests.factories import day, make_format, play, ratings_of, record, report
from tests.pages.helpers import staff_says, start_at, text
from tests.ratings.admin.test_admin import rules_page

K_10 = {"k_schedule-k": ["10"], "k_schedule-under_matches": [""]}


def change(format, since, **values):
    change_rules(format=format, values=values, since=since, **staff_says())


def history_of(key):
    return [(era.starts, getattr(era.rules, key)) for era in Format.objects.get().rulebook.eras]


def test_a_backdated_k_leaves_draws_on_their_own_date(admin_client, blitz):
    play(blitz, at=day(1))
    play(blitz, result="draw", at=day(40))
    preview_and_apply(rules_page(admin_client, blitz), allow_draws="", applies="now")
    post = rules_page(admin_client, blitz)
    preview, _ = preview_and_apply(post, **K_10, applies="date", date_0="2025-02-01")
    assert "K 40, Under matches 10; K 24" in text(preview)
    assert not any(f"Count draws {was}" in text(preview) for was in (True, False))
    assert [allowed for _, allowed in history_of("allow_draws")] == [True, True, False]
    settle(Format.objects.get(), day(9999))
    assert ratings_of(blitz) == {"ann": 1019, "bob": 981}


def test_the_preview_compares_with_the_rules_of_each_date(admin_client, blitz):
    change(blitz, day(10), floor=50)
    change(blitz, day(99_999), floor=77, divisor=300)
    preview, _ = preview_and_apply(rules_page(admin_client, blitz), floor=60)
    for row in "The beginning Floor 0 60", "Floor 50 60", "Floor 77 60":
        assert row in text(preview)
    assert history_of("divisor") == [(BEGINNING, 400), (to_moment(day(99_999)), 300)]


def test_a_change_is_backdated_or_cancelled_from_the_rules_of_another_date(admin_client, blitz):
    change(blitz, day(10), floor=50)
    assert "changes nothing" in rules_page(admin_client, blitz)(step="preview").text
    preview_and_apply(rules_page(admin_client, blitz, query=f"era={BEGINNING}"), floor=50)
    change(blitz, day(99_999), floor=77)
    coming = rules_page(admin_client, blitz, query=f"era={to_moment(day(99_999))}")
    preview_and_apply(coming, floor=50, applies="now")
    assert history_of("floor") == [(BEGINNING, 50)]


def test_a_value_that_clashes_with_the_rules_of_another_date_names_it(blitz):
    change(blitz, day(10), start_rating=500)
    with pytest.raises(Refusal, match=r"on 11 Jan 2025: .*must not be under floor"):
        change(blitz, None, floor=600)


def test_tuning_leaves_the_dates_of_other_rules(blitz):
    wins = (report(at=day(n)) for n in range(150))
    change(blitz, None, k_schedule=1)
    record(blitz, *wins)
    change(blitz, day(200), allow_draws=False)
    run("tune_format", blitz.path, "--apply", "--reason", "Why")
    assert ratings_of(blitz)["ann"] > 1200
    assert history_of("allow_draws") == [(BEGINNING, True), (to_moment(day(200)), False)]


@pytest.mark.parametrize(
    ("preset", "settings", "why"),
    [
        ("club", "k_schedule=32", "under Glicko"),
        ("tiered", "system=glicko k_schedule=32", "under Glicko"),
        ("tiered", "start_deviation=300", "under Elo"),
        ("tiered", "min_deviation=20", "under Elo"),
        ("tiered", "drift=9", "under Elo"),
        ("tiered", "decay_per_day=5", "while decay is off"),
        ("tiered", 'beginner_limits={"1":900}', "while matches with AIs"),
        ("skill", 'team_size=2 beginner_limits={"1":900}', "where no match"),
        ("skill", "rank_during_placement=no", "without placement"),
    ],
)
def test_a_typed_rule_that_would_do_nothing_is_refused(preset, settings, why):
    with pytest.raises(Refusal, match=f"has no effect {why}"):
        with_settings(PRESETS[preset], settings.split())


def test_admin_refuses_a_new_unused_value_and_lets_a_stored_one_be(admin_client, db):
    club = make_format(preset="club", k_schedule=32, decay_per_day=9)
    post = rules_page(admin_client, club)
    assert "no effect under Glicko" in post(step="preview", **K_10).text
    assert "no effect without a pair limit" in post(step="preview", pair_limit_hours=5).text
    preview_and_apply(post, floor=5)
    assert Format.objects.get().rules == club.rules.replace(floor=5)


def test_a_typed_deviation_that_would_be_ignored_is_refused(db):
    club = make_format(preset="club")
    start = ("set_starting_rating", club.path, "--player", "ann", "--rating", 1200, "--deviation")
    with pytest.raises(CommandError, match="no effect above the ladder's start_deviation of 200"):
        run(*start, 350)
    run(*start, 200)
    change(club, None, start_deviation=100)
    start_at(club, ann=1300, deviation=200)
    assert club.starting_ratings.get().rating == 1300


def test_a_file_keeps_such_a_deviation_and_says_so(blitz, tmp_path, capsys):
    (sheet := tmp_path / "table.csv").write_text("Name,Rating,Deviation\nann,1400,350\n")
    call_command("import_ratings", blitz.path, str(sheet))
    assert "has no effect under Elo: 1 row" in capsys.readouterr().err
    assert blitz.starting_ratings.get().deviation == 35_000


def test_admin_offers_the_wider_deviations_to_an_earlier_arena(admin_client, db):
    arena = make_format(preset="arena", floor=7, **NARROW_ARENA)
    page = reverse("admin:ratings_format_change", args=[arena.pk])
    assert "rules/?widen" in admin_client.get(page).text
    preview_and_apply(rules_page(admin_client, arena, query="widen"))
    assert Format.objects.get().rules == ARENA.replace(floor=7)
    afterwards = admin_client.get(page)
    assert afterwards.status_code == 200
    assert "?widen" not in afterwards.text


def test_arena_rates_its_best_bot_near_its_strength(db):
    """Twelve bots, evenly spread from 120 to 1880. The earlier deviations fall far short."""
    dice, bots = random.Random(1), {f"bot{n}": 120 + 160 * n for n in range(12)}
    games = []
    for _ in range(2000):
        a, b = dice.sample(sorted(bots), 2)
        games.append(
            (a, b) if dice.random() < 1 / (1 + 10 ** ((bots[b] - bots[a]) / 400)) else (b, a)
        )
    errors = []
    for slug, rules in ("wide", {}), ("narrow", NARROW_ARENA):
        format = make_format(f"go/{slug}", "arena", **rules)
        record(format, *(report(*game, at=day(1)) for game in games))
        errors.append(ratings_of(format)["bot11"] - bots["bot11"])
    assert abs(errors[0]) < 130
    assert errors[1] < -250


def test_the_preview_lists_an_edit_once_where_dated_rules_agree(admin_client, blitz):
    change(blitz, day(10), divisor=300)
    change(blitz, day(20), divisor=200)
    preview, _ = preview_and_apply(rules_page(admin_client, blitz), floor=60)
    assert text(preview).count("Floor 0 60") == 1
