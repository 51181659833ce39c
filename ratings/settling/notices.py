"""Finding the players whose ratings moved by more than their newest matches and decay.

It relies only on the old standings and on which matches have no verdict yet. A replay writes
both of those last, so one that resumes after a crash comes to the same figures.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from ratings import db
from ratings.engine.decay import decayed
from ratings.engine.fold import Outcome
from ratings.engine.moments import DAY, Moment
from ratings.engine.records import ChangeFields, Period, Record, VerdictFields, fields_of
from ratings.models import Cause, Notice
from ratings.settling.replay import Replay
from ratings.settling.rows import NoticeRow, StandingRow

KEPT_FOR = timedelta(days=90)
_PRUNED_AT_ONCE = 5000
_of_verdict = fields_of(VerdictFields, "ended_at", "match_id", "changes")
_of_change = fields_of(ChangeFields, "player_id", "rating_before")


class NoticeFinder:
    def __init__(self, replay: Replay, now: Moment) -> None:
        self._replay, self._setup = replay, replay.setup
        self._now = now
        self._causes: set[str] = set()
        # By scope and player, of the first new match that follows all their rated ones: the rating
        # that it began from and, only where it matters for decay, when it ended.
        self._resumed_from: dict[int, dict[int, int]] = defaultdict(dict)
        self._resumed_at: dict[int, dict[int, Moment]] = defaultdict(dict)

    def add_causes(self, causes: Collection[str]) -> None:
        """A late result is named only if nothing else can be the cause."""
        self._causes |= set(causes) - {Cause.RESULT, Cause.LISTING}

    def note(self, outcome: Outcome, unrated: Collection[int]) -> None:
        """Take in one page's verdicts. The `unrated` matches had none before."""
        for scope_id, verdicts in outcome.items():
            resumed_from = self._resumed_from[scope_id]
            has_decay = self._setup.rulebook.has_decay and scope_id != self._setup.all_time_id
            if not unrated and not resumed_from:
                continue
            for ended_at, match_id, changes in map(_of_verdict, verdicts):
                for player_id, before in map(_of_change, changes):
                    if match_id not in unrated:
                        resumed_from.pop(player_id, None)
                    elif player_id not in resumed_from:
                        resumed_from[player_id] = before
                        if has_decay:
                            self._resumed_at[scope_id][player_id] = ended_at

    def find(
        self,
        scope_id: int,
        player_id: int,
        season: Period | None,
        standing: StandingRow | None,
        record: Record | None,
        since: Moment | None,
    ) -> Iterator[NoticeRow]:
        """A notice, if one is due to a player whose old `standing` gives way to `record`."""
        resumed_from = self._resumed_from[scope_id].pop(player_id, None)
        if scope_id in self._setup.unseen:
            return
        # A newcomer has nothing to be told, and entering or leaving a season moves no rating.
        if (not standing and resumed_from is not None) or (season and not (standing and record)):
            return
        rulebook = self._setup.rulebook
        start = 0 if standing and record else self._replay.starting_rating(player_id, self._now)
        before, after = standing.rating if standing else start, record.rating if record else start
        # An import's notice covers the whole move. Others leave out what the new matches explain.
        covers_new_matches = Cause.IMPORT in self._causes
        if season and standing and record and rulebook.has_decay:
            # As of the last charge, so that decay that is due now is no part of the move.
            charged = min(self._setup.decayed_until, season.ends)
            after = decayed(rulebook, after, record.last_played, charged)
            if resumed_from is not None:
                if (resumed_at := self._resumed_at[scope_id][player_id]) > charged:
                    old = standing.record
                    before = decayed(rulebook, old.rating, old.last_played, resumed_at)
                else:
                    covers_new_matches = True  # the match is late, and has refunded any decay
        if resumed_from == before:
            return
        if resumed_from is not None and not covers_new_matches:
            after = resumed_from
        if after != before:
            causes = " ".join(sorted(self._causes)) or Cause.RESULT.value
            occasion = self._now if self._causes else self._now - self._now % DAY
            figures = (1, after - before, before, after, since, self._now)
            yield NoticeRow(player_id, scope_id, occasion, causes, *figures)


def forget_old_notices(now: datetime) -> None:
    old = Notice.objects.filter(created_at__lt=now - KEPT_FOR).values("pk")
    while Notice.objects.filter(pk__in=old[:_PRUNED_AT_ONCE]).delete()[0]:
        db.let_others_write()
