"""Comparing a replay with what is stored, a bounded piece at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, zip_longest
from operator import attrgetter

from django.db.models import Count, F, Q, QuerySet

from ratings import db
from ratings.engine.decay import decayed, next_decay
from ratings.engine.moments import FOREVER, Moment
from ratings.engine.records import Change, ChangeFields, Period, Record, VerdictFields, fields_of
from ratings.journal.dirty_marks import Mark
from ratings.models import Cause, RatingCount, Standing, TieCount
from ratings.models.derived import PLACING, TIE_BLOCK
from ratings.settling import log, stored
from ratings.settling.log import Setup
from ratings.settling.notices import NoticeFinder
from ratings.settling.replay import Replay, Step
from ratings.settling.rewrite import Rewrite
from ratings.settling.rows import StandingRow, VerdictRow

_as_row = attrgetter(*Record.__slots__)
_scope = fields_of(ChangeFields, "scope_id")
_whose_and_when = fields_of(ChangeFields, "scope_id", "player_id", "ended_at")
_reasons = fields_of(VerdictFields, "reasons")


def must_recheck_decay(setup: Setup, causes: Collection[str]) -> bool:
    """Whether decay may have changed for players who are in none of the replayed matches."""
    return Cause.RULES in causes or (Cause.SEASON in causes and setup.rulebook.has_decay)


class Comparison:
    """Give it each step in order, then take the standings."""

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

    def of_step(self, step: Step) -> Rewrite:
        verdicts, changes = step.outcome
        rewrite = Rewrite()
        for verdict, match in zip(verdicts, step.matches, strict=True):
            stored_verdict = step.stored_verdicts.get(match.id)
            if verdict != stored_verdict:
                rows = rewrite.revised_verdicts if stored_verdict else rewrite.first_verdicts
                counted = not _reasons(verdict)
                rows.append(
                    VerdictRow._make((*verdict, counted, match.ended_at, self.setup.format_id))
                )
        rewrite.changes = changes
        if old := step.stored_changes:
            rewrite.changes, rewrite.stale_changes = _differences(changes, old)
        if not self.thorough:
            different = chain(rewrite.changes, rewrite.stale_changes)
            for scope_id, player_id, ended_at in map(_whose_and_when, different):
                affected = self._affected[scope_id]
                if ended_at < affected.get(player_id, FOREVER):
                    affected[player_id] = ended_at
        self.history_changed |= bool(rewrite.stale_changes)
        self.notices.note(changes, step.stored_verdicts, has_new=bool(rewrite.first_verdicts))
        return rewrite

    def of_standings(self) -> Iterator[Rewrite]:
        seasons = {season.scope_id: season for season in self.setup.seasons}
        for scope_id in (self.setup.all_time_id, *seasons):
            player_ids = sorted(self._players_to_check(scope_id, seasons.get(scope_id)))
            for start in range(0, len(player_ids), log.PAGE_SIZE):
                chunk = player_ids[start : start + log.PAGE_SIZE]
                yield self._of_players(scope_id, seasons.get(scope_id), chunk)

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

    def _of_players(self, scope_id: int, season: Period | None, ids: Sequence[int]) -> Rewrite:
        replay, rulebook = self.replay, self.setup.rulebook
        records, rewound = replay.records.get(scope_id, {}), replay.rewound.get(scope_id, ())
        decaying = season if rulebook.has_decay else None
        rewrite = Rewrite()
        for player_id, board, old in stored.standings_of(scope_id, ids):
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
                rewrite.standings.append(new)
                _count(rewrite, new, +1)
            if old:
                _count(rewrite, old, -1)
                if not new:
                    rewrite.stale_standings.append(old)
            since = self._affected[scope_id].get(player_id)
            rewrite.notices += self.notices.find(scope_id, player_id, season, old, record, since)
        return rewrite


def _listed_in(scope_id: int) -> QuerySet[Standing]:
    # The condition on `board` lets PostgreSQL use the partial index: see `IndexFor`.
    return Standing.objects.filter(scope=scope_id, board__isnull=False)


def _players_in(standings: QuerySet[Standing]) -> Iterable[int]:
    return standings.values_list("player", flat=True)


def _differences(new: list[Change], old: list[Change]) -> tuple[list[Change], list[Change]]:
    """The rows only in `new`, and those only in `old`, which comes scope by scope.

    Most rows are equal and at the same index in both, so only the others are hashed.
    """
    added: list[Change] = []
    stale: list[Change] = []
    stored_in = {scope_id: list(rows) for scope_id, rows in groupby(old, _scope)}
    for scope_id, rows in groupby(sorted(new, key=_scope), _scope):
        ours, theirs = list(rows), stored_in.pop(scope_id, [])
        if not theirs:
            added += ours
        elif ours != theirs:
            unlike = [pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1]]
            left, right = (dict.fromkeys(filter(None, one)) for one in zip(*unlike, strict=True))
            added += [row for row in left if row not in right]
            stale += [row for row in right if row not in left]
    return added, [*stale, *chain.from_iterable(stored_in.values())]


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
