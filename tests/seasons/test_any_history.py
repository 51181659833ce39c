"""Whatever happens to a ladder, in whatever order, it equals a plain replay from nothing."""

import tempfile
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from unittest import mock

import orjson
import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ratings.corrections.fixing import Fix, fix_match, preview_fix
from ratings.corrections.players import hide_player, merge_players, preview_merge
from ratings.corrections.rules import change_rules
from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import set_starting_ratings
from ratings.corrections.voiding import matches_of, preview_void, void_matches
from ratings.engine.presets import ARENA, CLUB, COMMUNITY, SKILL, TIERED
from ratings.engine.rules import Rules
from ratings.formats.registry import create_format
from ratings.importing.entries import no_progress
from ratings.importing.options import Options
from ratings.importing.plan import make_plan
from ratings.importing.reading import FileReader
from ratings.importing.storing import store_import
from ratings.importing.undoing import undo_import
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Notice, Player, Standing
from ratings.settling.settle import settle, settle_if_quick
from ratings.settling.trace import Trace
from ratings.settling.verify import verify_ratings
from seasons.closing import amend_season, close_due_seasons
from seasons.models import SnapshotRow
from seasons.schedule import create_season, redate_season
from seasons.tables import choose_table
from tests.factories import START, day
from tests.reference import Logged, Reference

# Thresholds low enough for a short history to cross them all.
RULESETS = [
    TIERED.replace(k_schedule=[{"k": 41, "under_matches": 3}, {"k": 24}], floor=970),
    SKILL.replace(beginner_limits={1: 1010}, season_carry="0.5", start_rating=1010),
    COMMUNITY.replace(pair_limit={"matches": 2, "hours": 48}),
    TIERED.replace(sides=[2, 4], team_size=[1, 2], advantage=30, allow_draws=False),
    CLUB.replace(sides=[2, 3], team_size=[1, 2], advantage=30, placement_matches=2, drift=20),
    TIERED.replace(team_size=[1, 3], size_advantage=120, leaver_relief=1, floor=990),
    CLUB.replace(sides=[2, 3], team_size=[1, 3], size_advantage=-40, leaver_relief=0.5),
    ARENA.replace(
        sides=[2, 4],
        team_size=[1, 2],
        beginner_limits={1: 1050},
        season_carry=0,
        pair_limit={"matches": 1, "hours": 30},
    ),
]
DECAY = {"decay_grace_days": 2, "decay_per_day": 3, "decay_floor": 990}
SEASONS = {"one": (day(3), day(12)), "two": (day(12), day(20)), "three": (day(24), day(60))}
HUMANS = ["ann", "bob", "cat", "dan"]
ENDINGS = [("win", "loss"), ("loss", "win")] * 2
ENDINGS += [("draw", "draw"), ("win", "abandoned"), ("abandoned", "abandoned")]

players = st.sampled_from([*HUMANS, "ai"])
half_days = st.integers(0, 16).map(lambda n: timedelta(hours=12 * n))
index = st.integers(0, 10**6)
duel_endings = st.sampled_from(ENDINGS).map(lambda results: {"results": results})
doubles_endings = st.sampled_from(
    [
        ("win", "win", "loss", "loss"),
        ("loss", "abandoned", "win", "win"),
        ("draw",) * 4,
        ("abandoned", "abandoned", "win", "win"),
    ]
).map(lambda results: {"results": results, "teams": "aabb"})
race_endings = st.lists(
    st.tuples(st.sampled_from([None] * 5 + ["abandoned"]), st.integers(1, 4)),
    min_size=2,
    max_size=4,
).map(lambda seats: dict(zip(["results", "places"], zip(*seats, strict=True), strict=True)))
roster_endings = st.sampled_from(
    [
        {"results": ("loss", "loss", "win"), "teams": "aab"},
        {"results": ("abandoned", "loss", "loss", "win"), "teams": "aaab", "parties": "xxyx"},
        {
            "results": ("abandoned", "loss", "loss", "win", "win"),
            "teams": "aaabb",
            "substitutes": (False, False, True, False, False),
            "parts": (0.2, 1, 0.4, 1, 0.9),
        },
        {
            "results": (None, None, None, None),
            "places": (2, 2, 1, 2),
            "teams": "aabc",
            "substitutes": (False, True, False, False),
            "parts": (0.7, 0.3, 1, 1),
        },
    ]
)
matches = st.tuples(
    st.permutations([*HUMANS, "ai"]),
    st.one_of(duel_endings, duel_endings.map(dict), doubles_endings, race_endings, roster_endings),
    st.booleans(),
    st.just(timedelta(0)) | half_days,
    st.sampled_from(["ranked"] * 5 + ["casual"]),
    st.sampled_from([600] * 5 + [299]),
)


class LadderMachine(RuleBasedStateMachine):
    steps_unsettled = 0

    @initialize(rules=st.sampled_from(RULESETS), decays=st.booleans())
    def open_ladder(self, rules, decays):
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        rules = rules.replace(decay_enabled=decays, **DECAY)
        self.format = create_format(game="go", slug="nine", rules=rules, now=START)
        self.now, self.log, self.versions = day(6), [], [(None, rules)]
        self.seasons, self.merged, self.snapshots = {}, {}, set()
        self.causes, self.imports, self.hidden, self.serial = {}, [], set(), 0
        self.starts = {}
        self.add_season("one")

    def teardown(self):
        if hasattr(self, "transaction"):
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)

    @property
    def signature(self):
        return {"actor": "test", "reason": "because", "now": self.now}

    def pick(self, n):
        logged = self.log[n % len(self.log)]
        return logged, self.format.matches.get(external_id=logged.id)

    def ratings(self):
        return {(s, p): r for s, p, r in Standing.objects.values_list("scope", "player", "rating")}

    def logged(self, match):
        """The match in the reference's terms, and as it is reported."""
        names, ending, first_is_at_home, delay, kind, duration = match
        names = names[: len(ending["results"])]
        self.serial += 1
        logged = Logged(
            f"m{self.serial}",
            self.now - delay,
            players=[self.merged.get(name, name) for name in names],
            levels=[1 if name == "ai" else None for name in names],
            kind=kind,
            duration=duration,
            advantaged=[first_is_at_home and name == names[0] for name in names],
            **ending,
        )
        by_seat = {"player": names, "result": logged.results, "ai_level": logged.levels}
        by_seat |= {"team": logged.teams, "place": logged.places, "advantage": logged.advantaged}
        by_seat |= {"substitute": logged.substitutes, "part": logged.parts, "party": logged.parties}
        return logged, {
            "id": logged.id,
            "ended_at": logged.ended_at,
            "kind": kind,
            "duration": duration,
            "participants": [
                {key: values[seat] for key, values in by_seat.items() if values}
                for seat in range(len(names))
            ],
        }

    @contextmanager
    def as_previewed(self, preview):
        """Where nothing is piling up, the change must move what its preview says."""
        if self.steps_unsettled:
            yield
            return
        settle(self.format, self.now)
        moved, before = sum(impact.ratings_moved for impact in preview()), self.ratings()
        Notice.objects.all().delete()
        yield
        settle(self.format, self.now)
        after = self.ratings()
        assert moved == sum(before.get(key) != after.get(key) for key in before | after)
        told = {
            (n.scope_id, n.player_id): (n.rating_before, n.rating_after)
            for n in Notice.objects.all()
        }
        for key in before.keys() & after.keys():
            assert told.get(key, (before[key],) * 2) == (before[key], after[key])

    def set_causes(self, logged, causes):
        self.causes[logged.id], logged.voided = causes, bool(causes)

    @rule(batch=st.lists(matches, min_size=1, max_size=5))
    def report_results_on_time_or_late(self, batch):
        log, reports = zip(*map(self.logged, batch), strict=True)
        self.log += log
        reports = list(map(MatchReport.model_validate, reports))
        store_results(format=self.format, reports=reports, now=self.now)

    @rule(batch=st.lists(matches, min_size=1, max_size=3), drops_a_row=st.booleans())
    def import_a_file_that_has_grown_and_may_have_lost_a_row(self, batch, drops_a_row):
        rows = list(self.imports[-1][1]) if self.imports else []
        dropped = rows.pop()[0] if drops_a_row and len(rows) > 1 else None
        new = list(map(self.logged, batch))
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(b"\n".join(orjson.dumps(row) for _, row in rows + new))
            options = Options(sync=True)
            reading = FileReader(Path(file.name), options, self.now, no_progress).read()
        plan = make_plan(
            format=self.format, file_name="club", reading=reading, options=options, now=self.now
        )
        record = store_import(plan=plan, actor="test", now=self.now)
        self.log += [logged for logged, _ in new]
        if dropped:
            [(new_id, old_id)] = record.replaced
            dropped.id = new_id
            self.set_causes(dropped, self.causes.get(old_id, set()) | {record})
        self.imports.append((record, rows + new, new, dropped))

    @precondition(lambda self: self.imports)
    @rule()
    def undo_the_latest_import(self):
        record, _, new, dropped = self.imports.pop()
        undo_import(import_=record, **self.signature)
        self.log = [logged for logged in self.log if not any(logged is one for one, _ in new)]
        if dropped:
            causes, dropped.id = self.causes[dropped.id] - {record}, record.replaced[0][1]
            self.set_causes(dropped, causes)
        self.hidden &= set(Player.objects.values_list("external_id", flat=True))

    @rule(name=st.sampled_from(HUMANS), voided=st.booleans())
    def void_or_restore_all_of_a_player_s(self, name, voided):
        for player in Player.objects.filter(external_id=name, merged_into=None):
            theirs = {"match_ids": matches_of(player, self.format), "because_of": player}
            void_matches(format=self.format, **theirs, voided=voided, **self.signature)
            aliases = {name, *(old for old, new in self.merged.items() if new == name)}
            for logged in self.log:
                if name in logged.players:
                    causes = self.causes.get(logged.id, set())
                    self.set_causes(logged, causes | {name} if voided else causes - aliases)

    @precondition(lambda self: self.log)
    @rule(n=index)
    def void_or_restore(self, n):
        logged, match = self.pick(n)
        if "~" in logged.id:
            return  # a later sync would set it aside again, under yet another ID
        self.set_causes(logged, set() if logged.voided else {"itself"})
        change = {"format": self.format, "match_ids": [match.pk], "voided": logged.voided}
        with self.as_previewed(lambda: [preview_void(**change, now=self.now)]):
            void_matches(**change, **self.signature)

    @precondition(lambda self: self.log)
    @rule(n=index, age=half_days)
    def reverse_a_result_and_fix_its_time(self, n, age):
        logged, match = self.pick(n)
        logged.ended_at = self.now - age
        seats = {seat: {} for seat in range(len(logged.players))}
        fields = {"result": "results", "place": "places"}
        if logged.teams not in (None, "aabb"):  # Uneven teams turn round with their results.
            fields |= {"team": "teams", "substitute": "substitutes"}
            fields |= {"part": "parts", "party": "parties"}
        for field, name in fields.items():
            if values := getattr(logged, name):
                setattr(logged, name, values[::-1])
                for seat, value in enumerate(values[::-1]):
                    seats[seat][field] = value
        change = {"match": match, "fix": Fix(ended_at=logged.ended_at, seats=seats)}
        with self.as_previewed(lambda: [preview_fix(**change, now=self.now)]):
            fix_match(**change, **self.signature)

    @rule(order=st.permutations(HUMANS))
    def merge(self, order):
        known = Player.objects.filter(merged_into=None)
        pair = [player for name in order for player in known.filter(external_id=name)][:2]
        if len(pair) == 2 and not self.merged:
            change = {"source": pair[0], "into": pair[1]}
            with self.as_previewed(lambda: preview_merge(**change, now=self.now)):
                merge_players(**change, **self.signature)
            source, into = (player.external_id for player in pair)
            self.merged[source] = into
            if start := self.starts.pop(source, None):
                self.starts.setdefault(into, start)
            for logged in self.log:
                logged.players = [self.merged.get(name, name) for name in logged.players]

    @rule(name=st.sampled_from(HUMANS), start=st.sampled_from([None, (1200, None), (990, 60.5)]))
    def set_a_starting_rating(self, name, start):
        if start and self.versions[0][1].system == "elo":
            start = start[0], None
        rating, deviation = start or (None, None)
        item = StartingItem(player=name, rating=rating, deviation=deviation)
        set_starting_ratings(format=self.format, items=[item], **self.signature)
        self.starts.pop(self.merged.get(name, name), None)
        self.starts |= {self.merged.get(name, name): start} if start else {}

    @rule(name=players)
    def hide_or_show(self, name):
        for player in Player.objects.filter(external_id=name, merged_into=None):
            hide_player(player=player, hidden=not player.hidden, **self.signature)
            self.hidden ^= {name}

    @rule(
        rules=st.sampled_from(RULESETS), days=st.none() | st.integers(-5, 5), decays=st.booleans()
    )
    def change_the_rules(self, rules, days, decays):
        since = None if days is None else self.now + timedelta(days=days)
        system = self.versions[0][1].system if since else rules.system
        rules = rules.replace(system=system, decay_enabled=decays and (days or 0) > 0, **DECAY)
        change_rules(format=self.format, values=dict(rules), since=since, **self.signature)
        earlier = [v for v in self.versions if since and (v[0] is None or v[0] < since)]
        self.versions = [*earlier, (since, rules)]

    @rule(slug=st.sampled_from(list(SEASONS)))
    def add_season(self, slug):
        starts, ends = SEASONS[slug]
        with suppress(Conflict):  # it exists, or another has been moved into its dates
            create_season(
                game=self.format.game, slug=slug, starts_at=starts, ends_at=ends, now=self.now
            )
            self.seasons[slug] = starts, ends

    @rule(n=index, days=st.integers(-2, 2), moves_start=st.booleans())
    def redate_a_season(self, n, days, moves_start):
        seasons = self.format.game.seasons.all()
        season, field = seasons[n % len(seasons)], "starts_at" if moves_start else "ends_at"
        setattr(season, field, getattr(season, field) + timedelta(days=days))
        with suppress(Refusal):  # it is closed, or would overlap another
            redate_season(season, **self.signature)
            self.seasons[season.slug] = (season.starts_at, season.ends_at)

    @rule()
    def amend_the_closed_seasons(self):
        for season in self.format.game.seasons.exclude(closed_at=None):
            with suppress(Conflict):  # nothing has changed
                amend_season(season, **self.signature)
            table, _, snapshot, _ = choose_table(self.format, now=self.now, season=season.slug)
            needed = Rules.model_validate(snapshot.rules).ranked_from
            final = {
                player: (rating, played >= needed)
                for (scope, player), (rating, _, played, *_) in self.expected().items()
                if scope == season.slug and player not in {"ai", *self.hidden}
            }
            ranked = [rating for rating, is_ranked in final.values() if is_ranked]
            assert {row["player"]: (row["rank"], row["rating"]) for row in table} == {
                player: (1 + sum(r > rating for r in ranked) if is_ranked else None, rating)
                for player, (rating, is_ranked) in final.items()
            }

    @rule(wait=half_days)
    def let_time_pass_and_seasons_close(self, wait):
        self.now += wait
        close_due_seasons(self.now)

    def expected(self):
        return Reference(self.log, self.versions, self.seasons, self.now, self.starts).tables()

    @rule(steps=st.integers(2, 5))
    def let_changes_pile_up(self, steps):
        self.steps_unsettled = steps

    @invariant()
    def equals_the_reference(self):
        if self.steps_unsettled:
            self.steps_unsettled -= 1
            return
        settle_if_quick(self.format, self.now)
        settle(self.format, self.now)
        figures = (
            "rating",
            "change",
            "played",
            "wins",
            "losses",
            "draws",
            "opponent_total",
            "deviation",
        )
        stored = Standing.objects.values_list("scope__slug", "player__external_id", *figures)
        assert {row[:2]: row[2:] for row in stored} == self.expected()
        assert verify_ratings(self.format, self.now).examples == []

    @invariant()
    def no_snapshot_changes(self):
        rows = set(SnapshotRow.objects.values_list())
        known = {row[0] for row in self.snapshots}
        assert {row for row in rows if row[0] in known} == self.snapshots
        self.snapshots = rows


def run_without_a_budget(trace, match_ids, _budget, *more, run=Trace.run):
    return run(trace, match_ids, 10**6, *more)


@pytest.mark.parametrize(("page_size", "traces"), [(5000, False), (3, False), (3, True)])
def test_any_history_equals_a_replay_from_nothing(db, page_size, traces, pytestconfig):
    histories = pytestconfig.getoption("--histories")
    effort = settings(
        max_examples=histories or 15, derandomize=not histories, stateful_step_count=40
    )
    with (
        mock.patch("ratings.settling.log.PAGE_SIZE", page_size),
        mock.patch("ratings.settling.run.ROWS_PER_COMMIT", page_size * 3),
        mock.patch("ratings.settling.trace._AHEAD", 2),
        mock.patch.object(Trace, "run", run_without_a_budget if traces else Trace.run),
        mock.patch("ratings.db.let_others_write"),
        mock.patch("ratings.db.refresh_statistics"),
    ):
        run_state_machine_as_test(LadderMachine, settings=effort)
