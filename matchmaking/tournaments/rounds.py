"""Pairing a round, by the system or by hand, taking it back, and ending the tournament."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

from django.db.models import Max
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from matchmaking.tournaments.advancing import check_not_finished, holding
from matchmaking.tournaments.arranging import drop_old_news, drop_pairings, new_pairing
from matchmaking.tournaments.entering import ladder_ratings, store_seeds
from matchmaking.tournaments.models import Entrant, Pairing, Status, System, Tournament
from matchmaking.tournaments.notes import announce
from matchmaking.tournaments.scoreboard import PairingRow, Scoreboard, entrants_of
from matchmaking.tournaments.setup import already_paired, log
from matchmaking.tournaments.systems import round_robin, social, swiss
from matchmaking.tournaments.systems.sheet import Line, NoPairingError, Outcome, Sheet
from ratings import db
from ratings.jobs.sweeps import isolated
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Event
from ratings.models.fixtures import State

_RATINGS = db.Bulk(Entrant, "id rating")
_ATTEMPTS = 3
_FORGOTTEN_AFTER = timedelta(days=2)
#: The entrants' keys on the first side and on the second.
Table = tuple[Sequence[int], Sequence[int]]


class Request(NamedTuple):
    round: int  # named, so that a form sent twice pairs one round
    again: bool = False  # in place of the latest round, which has no result yet
    allow_rematches: bool = False  # where a Swiss has no legal pairing
    leave_open: bool = False  # a round robin goes on though earlier matches have no result


class _Draw(NamedTuple):
    """All that a round's pairing depends on."""

    system: str
    round: int
    field: list[int]
    sheet: Sheet
    present: dict[int, int]  # by seed, their ratings if the system uses those
    apart: list[list[int]]
    rounds: int
    starters: int
    cycles: int
    team_size: int
    courts: int | None

    def lines(self, allow_rematches: bool) -> list[Line]:
        """A knockout has none: it needs only to be started."""
        sheet, round, present, apart = self.sheet, self.round, self.present, self.apart
        if self.system == System.SWISS:
            return swiss.pair(
                sheet,
                round=round,
                rounds=self.rounds,
                present=present,
                apart=apart,
                allow_rematches=allow_rematches,
            )
        if self.system == System.ROUND_ROBIN:
            return round_robin.pair(
                sheet, round=round, starters=self.starters, cycles=self.cycles, present=present
            )
        if self.system == System.SOCIAL:
            return social.pair(
                sheet,
                round=round,
                ratings=present,
                team_size=self.team_size,
                courts=self.courts,
                apart=apart,
            )
        return []


def pair_round(tournament: Tournament, request: Request, *, actor: str, now: datetime) -> None:
    """Start the tournament, or pair a round. It may take seconds, so doors use `ask_for_round`.

    The search holds no lock. Its answer is stored only if nothing that it used has changed.
    """
    for _attempt in range(_ATTEMPTS):
        draw = check_request(tournament, request, now)
        try:
            lines = draw.lines(request.allow_rematches)
        except NoPairingError:
            raise no_pairing(tournament, request) from None
        with holding(tournament, now):
            board = _board_for(tournament, request)
            if _draw_of(board, request.round) == draw:
                _store_round(board, draw, lines, now)
                log(tournament, "pair round", actor, now, round=request.round)
                return
    raise Conflict(
        "entries_keep_changing", _("The entries changed while it was pairing. Try again.")
    )


def check_request(tournament: Tournament, request: Request, now: datetime) -> _Draw:
    with holding(tournament, now):
        return _draw_of(_board_for(tournament, request), request.round)


def no_pairing(tournament: Tournament, request: Request) -> Conflict:
    if tournament.system == System.SWISS and not request.allow_rematches:
        return Conflict(
            "no_legal_pairing",
            _("The rules allow no pairing. End the tournament, or allow the fewest rematches."),
        )
    return Conflict(
        "cannot_be_kept_apart", _("No pairing keeps apart everyone who is to be kept apart.")
    )


def pair_by_hand(
    tournament: Tournament, round: int, tables: Sequence[Table], *, actor: str, now: datetime
) -> None:
    """Set every table of the next round, or of the latest. One that has a result must stay.

    Whoever is present and not named has the bye of a Swiss, or else a rest.
    """
    with holding(tournament, now):
        _pair_by_hand(tournament, round, tables, actor, now)


def exchange(
    tournament: Tournament, round: int, one: int, other: int, *, actor: str, now: datetime
) -> None:
    """Two entrants take each other's places in the latest round, or colours if they meet."""
    with holding(tournament, now):
        board = Scoreboard(tournament)
        places = {board.entrant(one).id: other, board.entrant(other).id: one}
        tables = [
            (
                [places.get(e.id, e.id) for e in row.first],
                [places.get(e.id, e.id) for e in row.second],
            )
            for row in board.in_round(round)
            if row.second
        ]
        _pair_by_hand(tournament, round, tables, actor, now)


def take_back_round(tournament: Tournament, round: int, *, actor: str, now: datetime) -> None:
    """Undo the latest pairing. Without its first round, a tournament takes entries again."""
    with holding(tournament, now):
        check_not_finished(tournament)
        if not round or round != tournament.round:
            raise _not_the_round(tournament)
        first = 1 if tournament.is_knockout else round
        _check_unplayed(
            [one for one in Scoreboard(tournament).pairings.values() if one.round >= first]
        )
        drop_pairings(tournament.pairings.filter(round__gte=first), now)
        tournament.round = first - 1
        tournament.apart_by_round.pop(str(round), None)
        if first == 1:
            _reopen_entries(tournament)
        tournament.save()
        log(tournament, "take back round", actor, now, round=round)


def end_tournament(tournament: Tournament, *, actor: str, now: datetime) -> None:
    """The standings become final. Matches that nobody has reported are dropped."""
    with holding(tournament, now):
        if tournament.status == Status.REGISTERING:
            raise Conflict("tournament_not_begun", _("It has not begun, so delete it instead."))
        if tournament.status == Status.FINISHED:
            return
        _end(tournament, now)
        log(tournament, "end tournament", actor, now)


def end_forgotten_nights(now: datetime) -> None:
    """A club night with no set number of rounds is over once its games have long been still."""
    nights = Tournament.objects.filter(system=System.SOCIAL, status=Status.RUNNING, rounds=None)
    latest = Coalesce(Max("fixtures__fixture__changed_at"), "started_at")
    forgotten = nights.annotate(latest=latest).filter(latest__lt=now - _FORGOTTEN_AFTER)
    for night in forgotten:
        with isolated(night), holding(night, now):
            if still := forgotten.filter(pk=night.pk).first():
                night.finished_at = still.latest
                _end(night, now)


def _end(tournament: Tournament, now: datetime) -> None:
    latest = Scoreboard(tournament).in_round(tournament.round)
    if not tournament.is_knockout and not any(one.has_result for one in latest):
        # A round that nobody played gives nobody a bye.
        drop_pairings(tournament.pairings.filter(round=tournament.round), now)
        tournament.round -= 1
    awaited = tournament.pairings.filter(outcome=None)
    drop_pairings(awaited.exclude(fixture__state__in=[State.REPORTED, State.DISPUTED]), now)
    if tournament.system == System.SOCIAL:
        # Most nights end with a round unplayed, which is no news to those who went home.
        entrants = entrants_of(tournament).values()
        drop_old_news(tournament, [player.key for one in entrants for player in one.players])
    tournament.was_ended = True
    tournament.save()


def _board_for(tournament: Tournament, request: Request) -> Scoreboard:
    """Refuses unless the round can be paired now."""
    board = _board_to_change(tournament, request.round, request.again, request.leave_open)
    if request.again:
        _check_unplayed(board.in_round(request.round))
    return board


def _board_to_change(
    tournament: Tournament, round: int, again: bool, leave_open: bool
) -> Scoreboard:
    check_not_finished(tournament)
    if tournament.is_knockout and tournament.round:
        raise Conflict(
            "knockout_pairs_itself", _("A knockout's pairings follow from its seeds and results.")
        )
    if not again and 0 < round <= tournament.round:
        raise already_paired(round, "round")
    if not round or round != tournament.round + (not again):
        raise _not_the_round(tournament)
    if tournament.status == Status.REGISTERING:
        entrants = entrants_of(tournament).values()
        ratings = ladder_ratings(tournament.format, [[p.key for p in e.players] for e in entrants])
        _RATINGS.update([(one.id, rating) for one, rating in zip(entrants, ratings, strict=True)])
    board = Scoreboard(tournament)
    may_wait = tournament.system == System.ROUND_ROBIN and (leave_open or again)
    if not may_wait and any(not it.outcome and it.round < round for it in board.sheet.lines):
        raise Conflict("results_missing", _("Some games have no result yet."))
    if not again and board.is_all_paired:
        raise Conflict("all_rounds_paired", _("Every round has been paired."))
    return board


def _draw_of(board: Scoreboard, round: int) -> _Draw:
    tournament, system, size = board.tournament, board.tournament.system, len(board.field)
    # A round robin goes on pairing those who have withdrawn, so that all get the same forfeits.
    present = [
        one
        for one in board.field
        if (
            system == System.ROUND_ROBIN
            if one.is_withdrawn
            else one.is_present and round not in one.byes
        )
    ]
    team_size = tournament.team_size or 1
    if len(present) < (least := 2 * team_size if system == System.SOCIAL else 2):
        raise Conflict(
            "too_few_present", _("At least {count} entrants must be present."), count=least
        )
    ratings = [0] * len(present)
    if system == System.SOCIAL:
        ratings = ladder_ratings(tournament.format, [[one.players[0].key] for one in present])
    groups = [
        [board.seeds[key] for key in group if key in board.seeds] for group in tournament.apart
    ]
    return _Draw(
        system=system,
        round=round,
        field=[one.id for one in board.field],
        sheet=board.sheet._replace(lines=tuple(it for it in board.sheet.lines if it.round < round)),
        present={board.seeds[one.id]: rating for one, rating in zip(present, ratings, strict=True)},
        apart=[group for group in groups if len(group) > 1],
        rounds=tournament.rounds or (size - 1).bit_length(),
        starters=size if round == 1 else tournament.starters,
        cycles=tournament.cycles,
        team_size=team_size,
        courts=tournament.courts,
    )


def _pair_by_hand(
    tournament: Tournament, round: int, tables: Sequence[Table], actor: str, now: datetime
) -> None:
    if tournament.is_knockout:
        raise Conflict("knockout_is_seeded", _("Change a knockout by changing its seeds."))
    board = _board_to_change(tournament, round, round == tournament.round, leave_open=True)
    draw = _draw_of(board, round)
    lines = [Line(round, _side(board, first), _side(board, second)) for first, second in tables]
    named = Counter(seed for line in lines for seed in line.first + line.second)
    if not named or max(named.values()) > 1:
        raise Refusal(
            "tables_repeat_entrant",
            _("Give at least one table, and nobody two seats."),
            field="tables",
        )
    others = [seed for seed in draw.present if seed not in named]
    if tournament.system == System.SWISS and len(others) > 1:
        raise Refusal(
            "entrants_left_out",
            _("Only one can have the bye. Pair {name}, or mark them absent."),
            name=board.field[others[0] - 1].who,
            field="tables",
        )
    if tournament.system == System.ROUND_ROBIN:
        met = round_robin.meetings(draw.sheet)
        if any(met[frozenset(line.first + line.second)] >= draw.cycles for line in lines):
            raise Refusal("have_met_already", _("Two of them have met already."), field="tables")
    unpaired = Outcome.BYE if tournament.system == System.SWISS else Outcome.REST
    _store_round(
        board, draw, lines + [Line(round, (one,), outcome=unpaired) for one in others], now
    )
    log(tournament, "pair round by hand", actor, now, round=round)


def _side(board: Scoreboard, keys: Sequence[int]) -> tuple[int, ...]:
    tournament = board.tournament
    size = tournament.team_size if tournament.system == System.SOCIAL else 1
    if len(keys) != size:
        raise Refusal(
            "wrong_side_size", _("A side has the wrong number of entrants."), field="tables"
        )
    for one in map(board.entrant, keys):
        if one.id not in board.seeds:
            raise Conflict(
                "entrant_not_present",
                _("{name} has not checked in."),
                name=one.who,
                field="tables",
            )
    return tuple(sorted(board.seeds[key] for key in keys))


def _store_round(board: Scoreboard, draw: _Draw, lines: Sequence[Line], now: datetime) -> None:
    """A table that the round already has is kept, with its fixture and any result."""
    tournament, round = board.tournament, draw.round
    if tournament.system == System.SWISS:
        seated = {seed for line in lines for seed in line.first + line.second}
        away = [board.seeds[e.id] for e in board.field if round in e.byes and not e.is_withdrawn]
        lines = [
            *lines,
            *(Line(round, (n,), outcome=Outcome.REQUESTED_BYE) for n in away if n not in seated),
        ]
    stored = {it[1:3]: board.pairings[it.key] for it in board.sheet.lines if it.round == round}
    kept = {it[1:3]: stored[it[1:3]] for it in lines if it.second and it[1:3] in stored}
    replaced = [row for sides, row in stored.items() if sides not in kept]
    _check_unplayed(replaced)
    drop_pairings(tournament.pairings.filter(pk__among=[row.id for row in replaced]), now)
    taken = {row.table for row in kept.values()}
    tables = (table for table in count(1) if table not in taken)
    Pairing.objects.bulk_create(
        new_pairing(board, line, next(tables) if line.second else None)
        for line in lines
        if line[1:3] not in kept
    )
    if tournament.status == Status.REGISTERING:
        tournament.entrants.update(seed=None)
        store_seeds(draw.field)
        tournament.status, tournament.started_at = Status.RUNNING, now
    if tournament.system == System.SWISS:
        tournament.rounds = draw.rounds
        apart = [[one.id for one in board.seeded(group)] for group in draw.apart]
        tournament.apart_by_round[str(round)] = apart
    tournament.round, tournament.starters = round, draw.starters
    tournament.save()
    announce(tournament, Event.Type.TOURNAMENT_ROUND, now, round=round)


def _reopen_entries(tournament: Tournament) -> None:
    tournament.status, tournament.started_at = Status.REGISTERING, None
    tournament.entrants.filter(is_withdrawn=True).delete()
    ratings = [one.rating for one in entrants_of(tournament).values() if one.seed]
    if ratings == sorted(ratings, reverse=True):  # They were not set by hand.
        tournament.entrants.update(seed=None)


def _check_unplayed(pairings: Sequence[PairingRow]) -> None:
    for pairing in pairings:
        if pairing.has_result:
            raise Conflict(
                "table_has_result",
                _("Round {round}, table {table} has a result already."),
                round=pairing.round,
                table=pairing.table,
            )


def _not_the_round(tournament: Tournament) -> Conflict:
    return Conflict(
        "not_the_round", _("The latest round is {round}."), round=tournament.round, field="round"
    )
