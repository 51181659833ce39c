"""Reading a format's log, and its setup, in the engine's terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ratings import db
from ratings.engine.eligibility import Conditions
from ratings.engine.memo import Memo
from ratings.engine.moments import BEGINNING, FOREVER, Moment, to_moment
from ratings.engine.records import Period, Played
from ratings.engine.rulebook import Rulebook
from ratings.engine.sides import Seat
from ratings.matches.verdicts import Position, is_verdict_on
from ratings.models import Match
from ratings.models.fields import as_moment
from ratings.models.games import read_rulebook

PAGE_SIZE = 5000

END: Position = (FOREVER, 0)
# The parts of a row of `_read`.
_MATCH, _PLAYER, _SEAT = itemgetter(0), itemgetter(5), itemgetter(slice(6, None))


class Setup(NamedTuple):
    """Everything besides the matches on which a format's ratings depend."""

    format_id: int
    rulebook: Rulebook
    all_time_id: int
    seasons: list[Period]
    unseen: frozenset[int]  # the seasons that are not yet shown
    decayed_until: Moment
    ranked_from: int
    frontier: Moment | None
    has_starting_ratings: bool
    has_unfinished_import: bool

    def ranked_from_at(self, now: datetime) -> int:
        """What the rules say, where `ranked_from` is what the standings have."""
        return self.rulebook.at(to_moment(now)).ranked_from

    def as_shown(self) -> "Setup":
        seasons = [season for season in self.seasons if season.scope_id not in self.unseen]
        return self._replace(seasons=seasons, unseen=frozenset())


class Page(NamedTuple):
    """The matches after `starts`, up to and including `ends`."""

    starts: Position
    ends: Position
    matches: list[Played]


def read_setup(format_id: int) -> Setup:
    rows = db.query(
        """SELECT s.id, s.starts_at, s.ends_at, s.is_shown,
                  t.decayed_until, t.ranked_from, t.frontier,
                  EXISTS (SELECT 1 FROM ratings_startingrating r WHERE r.format_id = s.format_id),
                  EXISTS (SELECT 1 FROM ratings_import i
                          WHERE i.format_id = s.format_id AND i.is_unfinished),
                  CASE WHEN s.slug = '' THEN f.rule_history END
           FROM ratings_scope s
           JOIN ratings_format f ON f.id = s.format_id
           JOIN ratings_settlement t ON t.format_id = s.format_id
           WHERE s.format_id = %s ORDER BY s.slug <> '', s.starts_at""",
        format_id,
    )
    (all_time_id, _, _, _, *state, rule_history), *others = rows
    seasons = [Period(scope_id, starts, ends) for scope_id, starts, ends, *_ in others]
    unseen = frozenset(scope_id for scope_id, _, _, is_shown, *_ in others if not is_shown)
    return Setup(format_id, read_rulebook(rule_history), all_time_id, seasons, unseen, *state)


def read_pages(
    format_id: int, since: Moment, size: int | None = None, until: Moment = FOREVER
) -> Iterator[Page]:
    """The matches from `since` on, up to `until`. The last page ends there, and may be empty."""
    starts, size, last = (since, 0), size or PAGE_SIZE, (until, 0)
    while starts != last:
        matches = _read(
            f"""format_id = %s AND (ended_at, id) > (%s, %s) AND ended_at < %s
                ORDER BY ended_at, id LIMIT {size:d}""",
            format_id,
            *starts,
            until,
        )
        ends = position_of(matches[-1]) if len(matches) == size else last
        yield Page(starts, ends, matches)
        starts = ends


def read_matches(match_ids: Iterable[int]) -> list[Played]:
    """In order."""
    return _read(f"id {db.IN_NUMBERS}", db.listed(match_ids))


def next_matches(
    format_id: int, player_ids: Iterable[int], after: Position, limit: int
) -> list[db.Row]:
    """The end, key and player of each player's next few matches."""
    return db.query_each(
        f"""SELECT ended_at, match_id, player_id FROM ratings_participant
            WHERE player_id = %s AND format_id = %s AND (ended_at, match_id) > (%s, %s)
            ORDER BY ended_at, match_id LIMIT {limit:d}""",
        [(player_id, format_id, *after) for player_id in player_ids],
    )


def meetings_before(setup: Setup, match: Played) -> list[db.Row]:
    """The end, key, stored reasons and players of its first player's matches just before it."""
    rows = db.query(
        f"""SELECT p.ended_at, p.match_id, v.reasons, other.player_id
           FROM ratings_participant p CROSS JOIN ratings_participant other
           LEFT JOIN ratings_verdict v ON {is_verdict_on("p.ended_at", "other.match_id")}
           WHERE p.player_id = %s AND p.format_id = %s AND p.ended_at > %s
             AND (p.ended_at, p.match_id) < (%s, %s) AND other.match_id = p.match_id""",
        setup.all_time_id,
        match.players[0],
        setup.format_id,
        match.ended_at - setup.rulebook.pair_memory,
        *position_of(match),
    )
    by_match: dict[db.Row, list[int]] = defaultdict(list)
    for *key, player_id in rows:
        by_match[*key].append(player_id)
    return [(*key, players) for key, players in by_match.items()]


def count_matches(format_id: int, since: Moment) -> int:
    return Match.objects.filter(format=format_id, ended_at__gte=since).count()


def ends_within(format_id: int, since: Moment, size: int) -> bool:
    """Whether fewer than `size` matches follow. It is far cheaper than reading them."""
    return not Match.objects.filter(format=format_id, ended_at__gte=since)[size - 1 :].exists()


def end_of_last_but(format_id: int, count: int) -> Moment:
    """When the match that has so many after it ended, or the beginning if there is none."""
    matches = Match.objects.filter(format=format_id, ended_at__gte=BEGINNING).order_by("-ended_at")
    return next(
        iter(matches.values_list(as_moment("ended_at"), flat=True)[count : count + 1]), BEGINNING
    )


def best_start(format_id: int, since: Moment) -> Moment:
    """`since`, or the beginning where the few matches before it cost less than a rewind."""
    if (after := count_matches(format_id, since)) < PAGE_SIZE:
        return since
    earlier = Match.objects.filter(format=format_id, ended_at__lt=since)
    return since if earlier[after // 4 :].exists() else BEGINNING


def position_of(match: Played) -> Position:
    return match.ended_at, match.id


def _read(where: str, *params: object) -> list[Played]:
    rows = db.query(
        f"""SELECT m.id, m.ended_at, m.duration, m.kind, m.voided,
                   p.player_id, {", ".join(f"p.{column}" for column in Seat._fields)}
            FROM (SELECT id, ended_at, duration, kind, voided FROM ratings_match WHERE {where}) m
            JOIN ratings_participant p ON p.match_id = m.id
            ORDER BY m.ended_at, m.id, p.seat""",
        *params,
    )
    matches: list[Played] = []
    shared = Memo[tuple, Conditions](_conditions)
    for _, group in groupby(rows, _MATCH):
        seats = tuple(group)
        pk, ended_at, duration, kind, voided = seats[0][:5]
        conditions = shared[kind, voided, *map(_SEAT, seats)]
        matches.append(Played(pk, ended_at, duration, tuple(map(_PLAYER, seats)), conditions))
    return matches


def _conditions(columns: tuple) -> Conditions:
    kind, voided, *seats = columns
    return Conditions(kind, bool(voided), tuple(map(Seat._make, seats)))
