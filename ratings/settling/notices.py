"""Finding the part of a rating's move that new matches and decay do not explain."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator

from ratings import db
from ratings.engine.decay import decayed
from ratings.engine.moments import Moment
from ratings.engine.records import ChangeFields, Period, Record
from ratings.models import Cause
from ratings.settling.log import Frame
from ratings.settling.rewrite import Rewrite

_BEFORE, _AFTER = map(ChangeFields._fields.index, ("rating_before", "rating_after"))

# These never move a rating, and a result is named only if nothing else can be the cause.
_QUIET_CAUSES = {Cause.RESULT, Cause.LISTING}


class Surprises:
    def __init__(self, frame: Frame, causes: Collection[str], now: Moment) -> None:
        self._frame = frame
        self._now = now
        corrections = sorted(set(causes) - _QUIET_CAUSES)
        self._causes = " ".join(corrections or [Cause.RESULT])
        #: Whether anything that was already rated may have moved.
        self.history_changed = bool(corrections)
        # By scope and player: the points from matches rated for the first time, and, only
        # where it matters for decay, when the first of those ended.
        self._earned: dict[int, dict[int, int]] = defaultdict(dict)
        self._returned_at: dict[tuple[int, int], Moment] = {}
        # Those who enter a scope, or leave it, through a correction: the rating they came with.
        self._entered_with: dict[tuple[int, int], int] = {}

    def note(self, rewrite: Rewrite, judged: Container[int]) -> None:
        """Take in one page's differences. `judged` are its matches that had a verdict."""
        self.history_changed |= bool(rewrite.stale_changes)
        has_decay = self._frame.rulebook.has_decay
        for change in rewrite.stale_changes:
            self._entered_with.setdefault((change[0], change[3]), change[_BEFORE])
        for change in rewrite.changes:
            scope_id, ended_at, match_id, player_id = change[:4]
            if match_id in judged:
                self._entered_with.setdefault((scope_id, player_id), change[_BEFORE])
                continue
            earned = self._earned[scope_id]
            earned[player_id] = earned.get(player_id, 0) + change[_AFTER] - change[_BEFORE]
            if has_decay and scope_id != self._frame.all_time_id:
                self._returned_at.setdefault((scope_id, player_id), ended_at)

    def notices(
        self,
        scope_id: int,
        player_id: int,
        season: Period | None,
        standing: db.Row | None,
        record: Record | None,
    ) -> Iterator[db.Row]:
        """A notice, if one is due to a player whose old `standing` gives way to `record`."""
        if not self.history_changed or (season and not (standing and record)):
            return  # a season's table gaining or losing a player moves no rating
        entered_with = self._entered_with.get((scope_id, player_id))
        expected = standing[3] if standing else entered_with
        actual = record.rating if record else entered_with
        if expected is None or actual is None:
            return
        if season and standing and record:
            # Compare as of the last charge, so that decay that is due now is not blamed.
            rulebook, charged = self._frame.rulebook, min(self._frame.decayed_until, season.ends)
            actual = decayed(rulebook, record.rating, record.last_played, charged)
            if (returned_at := self._returned_at.get((scope_id, player_id), charged)) > charged:
                old = Record(*standing[5:])
                expected = decayed(rulebook, old.rating, old.last_played, returned_at)
        if amount := actual - expected - self._earned[scope_id].get(player_id, 0):
            yield scope_id, player_id, amount, self._causes, self._now
