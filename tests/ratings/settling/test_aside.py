"""Results are rated during a long replay, and it still ends as a replay from nothing would."""

import random
from contextlib import contextmanager, suppress
from itertools import count
from unittest import mock

import pytest

from pages.layout.many_formats import scopes_of
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import merge_players
from ratings.corrections.voiding import void_matches
from ratings.live.results import report_results
from ratings.matches.reading import describe_match
from ratings.messages.refusals import NotFound
from ratings.models import DirtyMark, Event, Notice, Player, Settlement
from ratings.settling import aside, trace
from ratings.settling.settle import settle
from ratings.settling.verify import verify_ratings
from seasons.schedule import create_season
from seasons.tables import find_scope
from tests.concurrency import all_at_once
from tests.factories import START, day, make_format, ratings_of, record, report

NOW = day(100)
SIGNED = {"actor": "kim", "reason": "Why", "now": NOW}
RULES = [
    ("tiered", {"decay_enabled": True, "decay_grace_days": 1, "decay_floor": 0}),
    ("community", {"k_schedule": 8, "pair_limit": {"matches": 1, "hours": 900}}),
    ("club", {"season_carry": 0.5}),
]


@pytest.fixture(autouse=True)
def short_pages():
    with (
        mock.patch("ratings.settling.log.PAGE_SIZE", 12),
        mock.patch("ratings.settling.run.ROWS_PER_COMMIT", 12),
        mock.patch("ratings.db.let_others_write"),
        mock.patch("ratings.db.refresh_statistics"),
    ):
        yield


@contextmanager
def between_its_steps(act):
    """Act whenever a replay that works aside has read a page, or is about to take the lock."""
    lock, scan = aside.rating_lock, aside._scan

    def act_then_lock(format):
        act()
        return lock(format)

    def scan_and_act(replay, since, until):
        for step in scan(replay, since, until):
            yield step
            if until != aside.FOREVER:
                act()

    with mock.patch.multiple(aside, rating_lock=act_then_lock, _scan=scan_and_act):
        yield


def add_season(format, slug="s", starts=START):
    create_season(game=format.game, slug=slug, starts_at=starts, ends_at=day(200), now=NOW)


class Ladder:
    def __init__(self, preset, rules, seed):
        self.dice, self.hours = random.Random(seed), count()
        self.format = make_format(preset=preset, **rules)
        record(self.format, *(self.result(players=16) for _ in range(60)), now=NOW)

    def result(self, players=20, late=0):
        pair = (f"p{n}" for n in self.dice.sample(range(players), 2))
        at = day(0, hours=3 * (next(self.hours) - late))
        return report(*pair, self.dice.choice(["win", "loss", "draw"]), at=at)

    def report(self, late=0):
        [reported] = report_results(format=self.format, reports=[self.result(late=late)], now=NOW)
        return reported.match

    def correct(self, among):
        match = self.dice.choice(list(self.format.matches.order_by("pk")[:among]))
        match self.dice.randrange(4):
            case 0:
                void_matches(format=self.format, match_ids=[match.pk], **SIGNED)
            case 1:
                fix = Fix(ended_at=day(self.dice.randrange(12)))
                fix_match(match=match, fix=fix, **SIGNED)
            case 2:
                players = Player.objects.filter(merged_into=None).order_by("pk")
                source, into = self.dice.sample(list(players), 2)
                merge_players(source=source, into=into, **SIGNED)
            case 3:
                self.report(late=self.dice.randrange(8, 50))


@pytest.mark.parametrize("traces", [False, True])
@pytest.mark.parametrize(("preset", "rules"), RULES)
def test_whatever_happens_meanwhile_it_ends_exact(db, preset, rules, traces, pytestconfig):
    seed = random.random() if pytestconfig.getoption("--histories") else f"{preset} {traces}"
    ladder = Ladder(preset, rules, seed)
    format, dice, of_marks = ladder.format, ladder.dice, trace.of_marks

    def act():
        if (luck := dice.random()) < 0.5:
            assert ladder.report()["counted"] is not None
        elif luck < 0.6:
            ladder.report(late=dice.randrange(6))
        elif luck < 0.66:
            ladder.correct(among=1000)
        elif luck < 0.69:
            raise SystemExit

    def trace_only_aside(format_id, _budget, *until):
        return of_marks(format_id, 10**6, *until) if traces and until else None

    for turn in range(pytestconfig.getoption("--histories") or 4):
        with mock.patch.object(trace, "of_marks", trace_only_aside):
            add_season(format, starts=day(2)) if turn == 1 else ladder.correct(among=50)
            with between_its_steps(act), suppress(SystemExit):
                settle(format, NOW)
        assert verify_ratings(format, NOW).examples == [], seed
        assert (DirtyMark.objects.count(), Settlement.objects.get().frontier) == (0, None)
    told = Event.objects.filter(type=Event.Type.MATCH_RATED).values_list("match", flat=True)
    assert sorted(told) == sorted(format.matches.values_list("external_id", flat=True))


def test_what_was_answered_meanwhile_moves_with_a_notice(blitz):
    keys = record(blitz, *(report("ann", f"p{n}", at=day(n)) for n in range(30))).match_ids
    before = ratings_of(blitz)["ann"]
    void_matches(format=blitz, match_ids=keys[:10], **SIGNED)
    [(answer, _)] = report_results(
        format=blitz, reports=[report("bob", "ann", at=day(40))], now=NOW
    )
    bob, ann = answer["participants"]
    assert ann["before"] == before
    settle(blitz, NOW)
    notice = Notice.objects.get(player__external_id="bob")
    assert (notice.causes, notice.rating_before) == ("void", bob["after"])
    assert notice.rating_after == ratings_of(blitz)["bob"] != bob["after"]


def test_a_new_season_is_unseen_until_it_has_caught_up(db):
    ladder, answers = Ladder("tiered", {}, 1), []
    add_season(ladder.format)

    def act():
        answers.append(ladder.report())
        assert scopes_of([ladder.format], NOW)[0].season is None
        with pytest.raises(NotFound, match="still being worked out"):
            find_scope(ladder.format, "current", NOW)

    with between_its_steps(act):
        settle(ladder.format, NOW)
    assert {(a["counted"], a["participants"][0]["season"]) for a in answers} == {(True, None)}
    assert find_scope(ladder.format, "current", NOW).slug == "s"
    assert describe_match(ladder.format, answers[-1]["id"])["participants"][0]["season"]
    assert not Notice.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_results_from_another_thread_meet_a_correction_and_a_new_season():
    ladder = Ladder("tiered", {}, 2)
    first = ladder.format.matches.order_by("pk").values_list("pk", flat=True)[:5]
    void_matches(format=ladder.format, match_ids=list(first), **SIGNED)
    add_season(ladder.format)
    all_at_once(lambda: settle(ladder.format, NOW), lambda: [ladder.report() for _ in range(25)])
    assert verify_ratings(ladder.format, NOW).examples == []
