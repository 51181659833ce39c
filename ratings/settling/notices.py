"""Finding the part of a rating's move that new matches and decay do not explain.

It relies only on the old standings and on which matches have no verdict yet. A replay writes
both of those last, so one that resumes after a crash comes to the same amounts.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator

from ratings import db
from ratings.engine.decay import decayed
from ratings.engine.moments import Moment
from ratings.engine.records import Change, ChangeFields, Period, Record
from ratings.models import Cause
from ratings.settling.log import Frame

_BEFORE, _AFTER = map(ChangeFields._fields.index, ("rating_before", "rating_after"))


class Surprises:
    def __init__(self, frame: Frame, now: Moment) -> None:
        self._frame = frame
        self._now = now
        self._corrections: set[str] = set()
        #: Whether anything that was already rated may have moved.
        self.history_changed = False
        # By scope and player: the points from matches rated for the first time, and, only
        # where it matters for decay, when the first of those ended.
        self._earned: dict[int, dict[int, int]] = defaultdict(dict)
        self._returned_at: dict[int, dict[int, Moment]] = defaultdict(dict)

    def blame(self, causes: Collection[str]) -> None:
        """A late result is named only if nothing else can be the cause."""
        self._corrections |= set(causes) - {Cause.RESULT, Cause.LISTING}
        self.history_changed |= bool(self._corrections)

    def note(self, changes: Iterable[Change], judged: Container[int]) -> None:
        """Take in one page's changes. `judged` are its matches that had a verdict."""
        has_decay = self._frame.rulebook.has_decay
        for change in changes:
            if change[2] not in judged:
                scope_id, ended_at, _, player_id = change[:4]
                earned = self._earned[scope_id]
                earned[player_id] = earned.get(player_id, 0) + change[_AFTER] - change[_BEFORE]
                if has_decay and scope_id != self._frame.all_time_id:
                    self._returned_at[scope_id].setdefault(player_id, ended_at)

    def notices(
        self,
        scope_id: int,
        player_id: int,
        season: Period | None,
        standing: db.Row | None,
        record: Record | None,
    ) -> Iterator[db.Row]:
        """A notice, if one is due to a player whose old `standing` gives way to `record`."""
        earned = self._earned[scope_id].get(player_id)
        if season:
            # A season's table gaining or losing a player moves no rating.
            move = (
                self._in_season(season, player_id, standing, record)
                if standing and record
                else None
            )
        elif self.history_changed and (standing or earned is None):
            start = self._frame.rulebook.at(self._now).start_rating
            move = (record.rating if record else start) - (standing[3] if standing else start)
        else:
            return
        if move is not None and (amount := move - (earned or 0)):
            causes = " ".join(sorted(self._corrections)) or Cause.RESULT.value
            yield scope_id, player_id, amount, causes, self._now

    def _in_season(self, season: Period, player_id: int, standing: db.Row, new: Record) -> int:
        """The move as of the last charge, so that decay that is due now is not part of it."""
        rulebook, charged = self._frame.rulebook, min(self._frame.decayed_until, season.ends)
        expected = standing[3]
        if (returned_at := self._returned_at[season.scope_id].get(player_id, charged)) > charged:
            old = Record(*standing[5:])
            expected = decayed(rulebook, old.rating, old.last_played, returned_at)
        return decayed(rulebook, new.rating, new.last_played, charged) - expected
