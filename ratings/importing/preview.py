"""The ratings that a plan would lead to, worked out by the engine with nothing stored."""

from collections import Counter
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from ratings.corrections.careers import first_match_of
from ratings.engine.eligibility import Conditions
from ratings.engine.fold import Ladder, Outcome
from ratings.engine.memo import Memo
from ratings.engine.moments import to_moment
from ratings.engine.records import Played, Record, VerdictFields, fields_of
from ratings.importing.entries import in_chunks
from ratings.importing.plan import Plan
from ratings.journal.dirty_marks import NO_MATCHES
from ratings.models import Board, Player, Standing
from ratings.settling.log import position_of
from ratings.settling.preview import WhatIf, play_both_ways
from ratings.tables.ranks import with_ranks

LEADERS = 10

#: Matches and players that are not stored are numbered from here, after every real one.
_UNSTORED = 2**60
_OF_HUMANS = (Board.HUMANS, Board.PLACING_HUMANS)
_judgement = fields_of(VerdictFields, "match_id", "reasons")


class Leader(NamedTuple):
    rank: int
    name: str
    rating: int


class Forecast(NamedTuple):
    verdicts: Counter[int]  # how many new matches get each set of reasons
    leaders: list[Leader]


def preview_plan(plan: Plan, now: datetime) -> Forecast:
    matches, newcomers, numbers = _as_played(plan, now)
    starts = {
        numbers[s.entrant.player]: s.start for s in plan.starts if s.entrant.player in numbers
    }
    verdicts: Counter[int] = Counter()

    def count(outcome: Outcome) -> None:
        judged = map(_judgement, outcome[plan.format.all_time_id if plan.format.pk else 0])
        verdicts.update(reasons for pk, reasons in judged if pk >= _UNSTORED)

    if not plan.format.pk:
        ladder = Ladder(plan.format.rulebook, 0, [])
        ladder.starts = starts
        for chunk in in_chunks(sorted(matches, key=position_of)):
            count(ladder.play(chunk))
        return Forecast(verdicts, _leaders(ladder.records[0], {}, newcomers))

    moments = [match.ended_at for match in matches] + [match.ended_at for match in plan.outdated]
    removed = frozenset(match.pk for match in plan.outdated)
    since = min([*moments, first_match_of(plan.format, starts) if starts else NO_MATCHES])
    what_if = WhatIf(plan.format.pk, since, matches, removed, starts=starts)
    replay = play_both_ways(what_if, count)[1].replay
    scope_id = replay.setup.all_time_id
    records = replay.records[scope_id]
    replayed = records.keys() | replay.rewound[scope_id]
    standings = Standing.objects.filter(scope=scope_id, board__in=_OF_HUMANS).order_by("-rating")
    top = standings.values_list("player", "rating")[: len(replayed) + LEADERS]
    untouched = {} if replay.is_from_nothing else {p: r for p, r in top if p not in replayed}
    return Forecast(verdicts, _leaders(records, untouched, newcomers))


def _as_played(plan: Plan, now: datetime) -> tuple[list[Played], dict[int, str], dict[str, int]]:
    """The new matches in the engine's terms, the new humans' names, and everyone's numbers."""
    numbers = {key: player.id for key, player in plan.players.items()}
    levels = {key: player.ai_level for key, player in plan.players.items()}
    humans: dict[int, str] = {}
    conditions = Memo[tuple, Conditions](Conditions._make)
    matches: list[Played] = []
    for pk, entry in enumerate(plan.new, _UNSTORED):
        for entrant in entry.entrants:
            if entrant.player not in numbers:
                numbers[entrant.player], levels[entrant.player] = _UNSTORED + len(numbers), None
                if entrant.ai_level is None and entrant.player not in plan.reading.hidden:
                    humans[numbers[entrant.player]] = entrant.name or entrant.player
            if entrant.ai_level is not None:
                levels[entrant.player] = entrant.ai_level
        players = tuple(numbers[entrant.player] for entrant in entry.entrants)
        seats = tuple(e.seat(levels[e.player]) for e in entry.whole().entrants)
        ended_at = to_moment(now) if entry.ended_at is None else entry.ended_at
        shared = conditions[entry.kind, entry.voided, seats]
        matches.append(Played(pk, ended_at, entry.duration, players, shared))
    return matches, humans, numbers


def _leaders(
    records: dict[int, Record], untouched: dict[int, int], newcomers: dict[int, str]
) -> list[Leader]:
    ratings = untouched | {player: record.rating for player, record in records.items()}
    listed: list[tuple[str, int]] = []
    for chunk in in_chunks(sorted(ratings, key=ratings.__getitem__, reverse=True), 500):
        humans = Player.objects.filter(pk__in=chunk, ai_level=None, hidden=False)
        stored = dict(humans.values_list("pk", "name"))
        listed += ((name, ratings[p]) for p in chunk if (name := newcomers.get(p) or stored.get(p)))
        if len(listed) >= LEADERS:
            break
    return [Leader(rank, *row) for rank, row in with_ranks(listed[:LEADERS], itemgetter(1))]
