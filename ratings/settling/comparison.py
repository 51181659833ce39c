"""Comparing a replay with what is stored, a bounded piece at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest
from operator import attrgetter, itemgetter

from ratings import db
from ratings.dirty_marks import Mark
from ratings.engine.decay import decayed, next_decay
from ratings.engine.moments import FOREVER, Moment
from ratings.engine.records import Period, Record
from ratings.models import Board, Cause
from ratings.models.derived import TIE_BLOCK
from ratings.settling import log
from ratings.settling.log import Page, Setup
from ratings.settling.notices import NoticeFinder
from ratings.settling.replay import Replay
from ratings.settling.rewrite import CHANGES, STANDINGS, Rewrite

_as_row = attrgetter(*Record.__slots__)
_scope = itemgetter(0)
_ANY_BOARD = "AND board IS NOT NULL"  # opens the index that lists a scope


def must_sweep(setup: Setup, causes: Collection[str]) -> bool:
    """Whether decay may have changed for players who are in none of the replayed matches."""
    return Cause.RULES in causes or (Cause.SEASON in causes and setup.rulebook.has_decay)


class Comparison:
    """Give it each page in order, then take the standings."""

    def __init__(
        self, replay: Replay, marks: Collection[Mark], until: Moment, now: Moment, thorough: bool
    ) -> None:
        """Decay is charged up to `until`. Only a `thorough` comparison reads every standing."""
        self.replay = replay
        self.setup = replay.setup
        self.causes = {mark.cause for mark in marks}
        self.until = until
        self.thorough = thorough
        self.notices = NoticeFinder(self.setup, now)
        self.notices.add_causes(self.causes)
        #: Whether anything that was already rated may have moved.
        self.history_changed = thorough or bool(self.causes - {Cause.RESULT})
        # A record is the sum of its changes, so only those with a different change need a look.
        # By scope and player, when the first such match ended.
        self._affected: dict[int, dict[int, Moment]] = defaultdict(dict)
        self._named = {mark.player_id for mark in marks if mark.player_id}

    def of_page(self, page: Page) -> Rewrite:
        verdicts, changes = self.replay.play(page.matches)
        rewrite = Rewrite()
        for verdict, match in zip(verdicts, page.matches, strict=True):
            stored_verdict = page.verdicts.get(verdict[0])
            if verdict != stored_verdict:
                rows = rewrite.revised_verdicts if stored_verdict else rewrite.first_verdicts
                rows.append((*verdict, not verdict[1], match[1], self.setup.format_id))
        rewrite.changes = changes
        if stored := self._stored_changes(page):
            rewrite.changes, rewrite.stale_changes = _differences(
                sorted(changes, key=_scope), stored
            )
        if not self.thorough:
            for change in chain(rewrite.changes, rewrite.stale_changes):
                affected = self._affected[change[0]]
                if change[1] < affected.get(change[3], FOREVER):
                    affected[change[3]] = change[1]
        self.history_changed |= bool(rewrite.stale_changes)
        self.notices.note(changes, page.verdicts, has_new=bool(rewrite.first_verdicts))
        return rewrite

    def _stored_changes(self, page: Page) -> list[db.Row]:
        """By range, not by match, so that those of moved and removed matches are found too."""
        replay = self.replay
        scope_ids = [s for s in replay.records if replay.is_from_nothing or replay.rewound[s]]
        sql = f"""SELECT {", ".join(CHANGES.columns)} FROM ratings_ratingchange
                  WHERE scope_id = %s AND ended_at IS NOT NULL
                    AND (ended_at, match_id) > (%s, %s) AND (ended_at, match_id) <= (%s, %s)"""
        return list(
            chain.from_iterable(
                db.query(sql, s, *page.starts, *page.ends) for s in sorted(scope_ids)
            )
        )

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
        if self.thorough:
            players.update(replay.records[scope_id], _standings_where(scope_id, _ANY_BOARD))
        elif season in replay.seasons and must_sweep(self.setup, self.causes):
            # Whoever can decay under these rules, or could under the old ones.
            lowest = min(era.rules.decay_floor for era in self.setup.rulebook.eras)
            decays = (
                "undecayed_rating > %s OR rating < undecayed_rating OR decay_due_at IS NOT NULL"
            )
            players.update(_standings_where(scope_id, f"{_ANY_BOARD} AND ({decays})", lowest))
        elif season and self.until > self.setup.decayed_until:
            players.update(_standings_where(scope_id, "AND decay_due_at <= %s", self.until))
        return players

    def _of_players(self, scope_id: int, season: Period | None, ids: Sequence[int]) -> Rewrite:
        rows = db.query(
            f"""SELECT who.id, CASE WHEN who.hidden THEN {Board.HIDDEN}
                                    WHEN who.ai_level IS NULL THEN {Board.HUMANS}
                                    ELSE {Board.AIS} END,
                       {", ".join(f"s.{column}" for column in STANDINGS.columns)}
                FROM ratings_player who
                LEFT JOIN ratings_standing s ON s.scope_id = %s AND s.player_id = who.id
                WHERE who.id {db.IN_NUMBERS}""",
            scope_id,
            db.listed(ids),
        )
        replay, rulebook = self.replay, self.setup.rulebook
        records, rewound = replay.records.get(scope_id, {}), replay.rewound.get(scope_id, ())
        decaying = season if rulebook.has_decay else None
        rewrite = Rewrite()
        for row in rows:
            player_id, board = row[:2]
            old = None if row[2] is None else row[2:]
            record = records.get(player_id)
            if record is None and old and not (replay.is_from_nothing or player_id in rewound):
                record = Record(*old[5:])  # in none of the replayed matches

            new = None
            if record:
                rating, due = record.rating, None
                if decaying:
                    until = min(self.until, decaying.ends)
                    due = next_decay(rulebook, rating, record.last_played, until, decaying.ends)
                    rating = decayed(rulebook, rating, record.last_played, until)
                new = (scope_id, player_id, board, rating, due, *_as_row(record))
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


def _standings_where(scope_id: int, condition: str, *params: int) -> Iterator[int]:
    sql = f"SELECT player_id FROM ratings_standing WHERE scope_id = %s {condition}"
    return (player_id for (player_id,) in db.query(sql, scope_id, *params))


def _differences(new: list[db.Row], old: list[db.Row]) -> tuple[list[db.Row], list[db.Row]]:
    """The rows only in `new`, and those only in `old`.

    Most rows stand opposite their twin, and comparing those is far cheaper than hashing them.
    """
    unlike = [pair for pair in zip_longest(new, old) if pair[0] != pair[1]]
    ours, theirs = ({pair[side] for pair in unlike if pair[side]} for side in (0, 1))
    return sorted(ours - theirs), sorted(theirs - ours)


def _count(rewrite: Rewrite, standing: db.Row, gain: int) -> None:
    scope_id, player_id, board, rating = standing[:4]
    rewrite.rating_counts[scope_id, board, rating] += gain
    rewrite.tie_counts[scope_id, board, rating, player_id // TIE_BLOCK] += gain


def miscounts(scope_id: int) -> Rewrite:
    """What would make a scope's counts agree with its stored standings."""
    rewrite = Rewrite()
    true_counts = db.query(
        f"""SELECT scope_id, board, rating, player_id / {TIE_BLOCK}, COUNT(*)
            FROM ratings_standing WHERE scope_id = %s {_ANY_BOARD} GROUP BY 1, 2, 3, 4""",
        scope_id,
    )
    for *key, players in true_counts:
        rewrite.rating_counts[tuple(key[:3])] += players
        rewrite.tie_counts[tuple(key)] += players
    for gains, source in (
        (rewrite.rating_counts, "players FROM ratings_ratingcount"),
        (rewrite.tie_counts, "block, players FROM ratings_tiecount"),
    ):
        sql = f"SELECT scope_id, board, rating, {source} WHERE scope_id = %s"
        gains.subtract({row[:-1]: row[-1] for row in db.query(sql, scope_id)})
    return Rewrite(
        rating_counts=_nonzero(rewrite.rating_counts), tie_counts=_nonzero(rewrite.tie_counts)
    )


def _nonzero(gains: Counter[db.Row]) -> Counter[db.Row]:
    return Counter({key: gain for key, gain in gains.items() if gain})
