"""Comparing a replay with what is stored, a bounded piece at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet

from ratings import db
from ratings.engine.decay import decayed, next_decay
from ratings.engine.moments import FOREVER, Moment
from ratings.engine.packing import PackedVerdict, pack, unpack
from ratings.engine.records import ChangeFields, Period, Record, Verdict, VerdictFields, fields_of
from ratings.journal.dirty_marks import Mark, fixed_matches
from ratings.models import Cause, RatingCount, Standing, TieCount
from ratings.models.derived import PLACING, TIE_BLOCK
from ratings.settling import log, stored
from ratings.settling.log import Setup
from ratings.settling.notices import NoticeFinder
from ratings.settling.replay import Replay, Step
from ratings.settling.rewrite import Rewrite
from ratings.settling.rows import StandingRow

_as_row = attrgetter(*Record.__slots__)
_position = fields_of(VerdictFields, "ended_at", "match_id")
_match = fields_of(VerdictFields, "match_id")
_when_and_what = fields_of(VerdictFields, "ended_at", "changes")
_player = fields_of(ChangeFields, "player_id")


def must_recheck_decay(setup: Setup, causes: Collection[str]) -> bool:
    """Whether decay may have changed for players who are in none of the replayed matches."""
    return Cause.RULES in causes or (Cause.SEASON in causes and setup.rulebook.has_decay)


class Group(NamedTuple):
    """Some players whose standings in a scope need a look."""

    scope_id: int
    player_ids: Sequence[int]


class Comparison:
    """Give it each step in order, then take the standings. It can then be given more."""

    def __init__(
        self,
        replay: Replay,
        marks: Collection[Mark],
        until: Moment,
        now: Moment,
        thorough: bool,
        ranked_from: int,
    ) -> None:
        """Decay is charged up to `until`. Only a `thorough` comparison reads every standing."""
        self.replay = replay
        self.setup = replay.setup
        self.causes = {mark.cause for mark in marks}
        self._seasons = {season.scope_id: season for season in self.setup.seasons}
        self.until = until
        self.ranked_from = ranked_from
        self.thorough = thorough
        self.notices = NoticeFinder(replay, now)
        self.notices.add_causes(self.causes)
        #: Whether anything that was already rated may have moved.
        self.history_changed = thorough or bool(self.causes - {Cause.RESULT})
        # A record is the sum of its changes, so only those with a different change need a look.
        # By scope and player, when the first such match ended.
        self._affected: dict[int, dict[int, Moment]] = defaultdict(dict)
        self._named = {mark.player_id for mark in marks if mark.player_id}
        # Once standings have been taken: those still to be taken, and anyone in a later step.
        self._left_over: dict[int, set[int]] | None = None
        #: These have been rated, even if a new end has left them without a verdict.
        self.fixed = fixed_matches(marks)

    def of_step(self, step: Step) -> Rewrite:
        rewrite, all_time_id = Rewrite(), self.setup.all_time_id
        unrated = {*map(_match, step.outcome[all_time_id])} - self.fixed
        unrated.difference_update(map(_match, step.stored[all_time_id]))
        for scope_id, verdicts in step.outcome.items():
            rows, stored_rows = pack(verdicts), step.stored[scope_id]
            if self._left_over is not None:
                for _, changes in map(_when_and_what, verdicts):
                    self._left_over[scope_id].update(map(_player, changes))
            if rows == stored_rows:
                continue
            old = dict(zip(map(_position, stored_rows), stored_rows, strict=True))
            added = []
            for verdict, row in zip(verdicts, rows, strict=True):
                was = old.pop(_position(row), None) if old else None
                if was is None:
                    is_first = _match(row) in unrated
                    (rewrite.first_verdicts if is_first else rewrite.added_verdicts).append(row)
                    added.append(verdict)
                elif row != was and self._note_difference(rewrite, was, row):
                    rewrite.revised_verdicts.append(row)
            for was in old.values():
                self._note_difference(rewrite, was, None)
                rewrite.stale_verdicts.append(was)
            for ended_at, changes in map(_when_and_what, () if self.thorough else added):
                self._note_affected(scope_id, map(_player, changes), ended_at)
        self.history_changed |= bool(rewrite.replaced)
        self.notices.note(step.outcome, unrated)
        return rewrite

    def _note_difference(self, rewrite: Rewrite, was: Verdict, row: Verdict | None) -> bool:
        """Returns whether there is any. Equal changes can be packed in more than one way."""
        old = PackedVerdict._make(was)
        new = PackedVerdict._make(row) if row else old._replace(changes="[]")
        theirs, ours = unpack(old.changes), unpack(new.changes)
        players = [p for p in theirs.keys() | ours.keys() if theirs.get(p) != ours.get(p)]
        rewrite.replaced += [(old.scope_id, player) for player in players if player in theirs]
        if theirs.keys() != ours.keys() or bool(old.reasons) != bool(new.reasons):
            rewrite.reseated.append(old.match_id)
        if not self.thorough:
            self._note_affected(old.scope_id, players, old.ended_at)
        return bool(players) or old != new._replace(changes=old.changes)

    def _note_affected(self, scope_id: int, player_ids: Iterable[int], ended_at: Moment) -> None:
        affected = self._affected[scope_id]
        for player_id in player_ids:
            if ended_at < affected.get(player_id, FOREVER):
                affected[player_id] = ended_at

    def of_standings(self) -> Iterator[Rewrite]:
        return map(self.of_group, self.groups_to_check(log.PAGE_SIZE))

    def groups_to_check(self, size: int) -> list[Group]:
        groups = []
        for scope_id in (self.setup.all_time_id, *self._seasons):
            if self._left_over is None:
                player_ids = sorted(self._players_to_check(scope_id, self._seasons.get(scope_id)))
            else:
                player_ids = sorted(self._left_over[scope_id].union(self._affected[scope_id]))
            starts = range(0, len(player_ids), size)
            groups += [Group(scope_id, player_ids[start : start + size]) for start in starts]
        self._left_over, self.thorough = defaultdict(set), False
        return groups

    def _players_to_check(self, scope_id: int, season: Period | None) -> set[int]:
        replay = self.replay
        players = self._affected[scope_id].keys() | self._named
        if self.ranked_from != self.setup.ranked_from:
            either = max(self.ranked_from, self.setup.ranked_from)
            players.update(_players_in(_listed_in(scope_id).filter(played__lt=either)))
        if self.thorough:
            players.update(replay.records[scope_id], _players_in(_listed_in(scope_id)))
        elif season in replay.seasons and must_recheck_decay(self.setup, self.causes):
            # Whoever can decay under these rules, or could under the old ones.
            lowest = min(era.rules.decay_floor for era in self.setup.rulebook.eras)
            decays = Q(undecayed_rating__gt=lowest) | Q(rating__lt=F("undecayed_rating"))
            players.update(_players_in(_listed_in(scope_id).filter(decays | ~Q(decay_due_at=None))))
        elif season and self.until > self.setup.decayed_until:
            due = Standing.objects.filter(scope=scope_id, decay_due_at__lte=self.until)
            players.update(_players_in(due))
        return players

    def of_group(self, group: Group, frontier: Moment = FOREVER) -> Rewrite:
        """Whoever has played since the `frontier` is left for the next groups."""
        return self.of_stored(group.scope_id, stored.standings_of(*group), frontier)

    def of_stored(
        self, scope_id: int, standings: Iterable[stored.Listed], frontier: Moment = FOREVER
    ) -> Rewrite:
        assert self._left_over is not None
        season = self._seasons.get(scope_id)
        replay, rulebook = self.replay, self.setup.rulebook
        records, rewound = replay.records.get(scope_id, {}), replay.rewound.get(scope_id, ())
        decaying = season if rulebook.has_decay else None
        rewrite = Rewrite()
        for player_id, board, old in standings:
            if old and old.last_played_at >= frontier:
                self._left_over[scope_id].add(player_id)
                continue
            since = self._affected[scope_id].pop(player_id, None)
            record = records.get(player_id)
            if record is None and old and not (replay.is_from_nothing or player_id in rewound):
                record = old.record  # in none of the replayed matches

            new = None
            if record:
                rating, due = record.rating, None
                if decaying:
                    until = min(self.until, decaying.ends)
                    due = next_decay(rulebook, rating, record.last_played, until, decaying.ends)
                    rating = decayed(rulebook, rating, record.last_played, until)
                if record.played < self.ranked_from:
                    board = PLACING.get(board, board)
                new = StandingRow(scope_id, player_id, board, rating, due, *_as_row(record))
            if new == old:
                continue
            if new:
                (rewrite.revised_standings if old else rewrite.added_standings).append(new)
                _count(rewrite, new, +1)
            if old:
                _count(rewrite, old, -1)
                if not new:
                    rewrite.stale_standings.append(old)
            rewrite.notices += self.notices.find(scope_id, player_id, season, old, record, since)
        return rewrite


def _listed_in(scope_id: int) -> QuerySet[Standing]:
    # The condition on `board` lets PostgreSQL use the partial index: see `IndexFor`.
    return Standing.objects.filter(scope=scope_id, board__isnull=False)


def _players_in(standings: QuerySet[Standing]) -> Iterable[int]:
    return standings.values_list("player", flat=True)


def _count(rewrite: Rewrite, standing: StandingRow, gain: int) -> None:
    level = standing.scope_id, standing.board, standing.rating
    rewrite.rating_counts[level] += gain
    rewrite.tie_counts[*level, standing.player_id // TIE_BLOCK] += gain


def miscounts(scope_id: int) -> Rewrite:
    """What would make a scope's counts agree with its stored standings."""
    by_rating: Counter[db.Row] = Counter()
    by_block: Counter[db.Row] = Counter()
    level = ("scope", "board", "rating")
    standings = _listed_in(scope_id).annotate(block=F("player_id") / TIE_BLOCK)
    for *key, block, players in standings.values_list(*level, "block").annotate(n=Count("*")):
        by_rating[*key] += players
        by_block[*key, block] += players
    for gains, model, columns in (
        (by_rating, RatingCount, level),
        (by_block, TieCount, (*level, "block")),
    ):
        counts = model.objects.filter(scope=scope_id).values_list(*columns, "players")
        gains.subtract({tuple(key): players for *key, players in counts})
    return Rewrite(rating_counts=_nonzero(by_rating), tie_counts=_nonzero(by_block))


def _nonzero(gains: Counter[db.Row]) -> Counter[db.Row]:
    return Counter({key: gain for key, gain in gains.items() if gain})
