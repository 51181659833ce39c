"""Bringing a tournament up to date with whatever has happened, under its lock.

Every change only states a fact, such as a result or a withdrawal. `_advance` then works out what
follows: forfeits, fixtures to open, a knockout's next series, and the end. It can run at any time.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.conduct.bans import bans_in_force
from matchmaking.tournaments.arranging import (
    award_forfeit,
    drop_pairings,
    new_pairing,
    open_fixtures,
)
from matchmaking.tournaments.following import follow_log
from matchmaking.tournaments.models import (
    Entrant,
    Member,
    Note,
    Pairing,
    Status,
    System,
    Tournament,
)
from matchmaking.tournaments.notes import announce, tell_organiser
from matchmaking.tournaments.scoreboard import Scoreboard, entrants_of
from matchmaking.tournaments.systems.sheet import Outcome
from ratings.messages.refusals import Conflict, NotFound
from ratings.models import Event
from ratings.models.fixtures import State
from ratings.models.players import ANONYMOUS_ID

#: The tournament that this thread holds. Its own changes to fixtures must not advance it again.
_held: ContextVar[int | None] = ContextVar("tournament", default=None)
#: By whether each side has withdrawn.
_FORFEITS = {
    (False, True): Outcome.FIRST_BY_FORFEIT,
    (True, False): Outcome.SECOND_BY_FORFEIT,
    (True, True): Outcome.DOUBLE_FORFEIT,
}


@contextmanager
def holding(tournament: Tournament, now: datetime) -> Iterator[None]:
    """A transaction in which the tournament is locked and fresh. It advances at the end."""
    with transaction.atomic(), _as_holder(tournament.pk):
        format = tournament.format
        try:
            tournament.refresh_from_db(
                from_queryset=Tournament.objects.select_for_update(no_key=True)
            )
        except Tournament.DoesNotExist:
            raise NotFound("tournament_deleted", _("This tournament has been deleted.")) from None
        tournament.format = format
        if tournament.fixtures.filter(has_news=True).exists():
            _advance(tournament, now)
        yield
        if tournament.pk:
            _advance(tournament, now, is_organisers_doing=True)


def advance_soon(key: int, now: datetime, *, only_for_results: bool = False) -> None:
    """For a transaction that holds a match, a fixture or a player.

    Whoever holds the tournament may be waiting for that very row. So this never waits for the
    tournament: if it is taken, it advances after the commit.
    """
    if _held.get() == key:
        return
    free = Tournament.objects.select_for_update(no_key=True, skip_locked=True, of=["self"])
    with transaction.atomic(savepoint=False):
        if not (tournament := free.select_related("format").filter(pk=key).first()):
            transaction.on_commit(lambda: advance(key, timezone.now()), robust=True)
            return
        with _as_holder(key):
            _advance(tournament, now, only_for_results=only_for_results)


def advance(key: int, now: datetime) -> None:
    with transaction.atomic(), _as_holder(key):
        if tournament := Tournament.objects.select_for_update(no_key=True).filter(pk=key).first():
            _advance(tournament, now)


def check_not_finished(tournament: Tournament) -> None:
    if tournament.status == Status.FINISHED:
        raise Conflict("tournament_finished", _("This tournament is over."))


@contextmanager
def _as_holder(key: int) -> Iterator[None]:
    token = _held.set(key)
    try:
        yield
    finally:
        _held.reset(token)


def _advance(
    tournament: Tournament,
    now: datetime,
    *,
    is_organisers_doing: bool = False,
    only_for_results: bool = False,
) -> None:
    changes = list(follow_log(tournament, now))
    if only_for_results and not changes:
        return
    for pairing, note in changes:
        if note and not is_organisers_doing:
            tell_organiser(tournament, note, now, round=pairing.round, table=pairing.table)
    if tournament.status != Status.FINISHED or not _is_over(tournament):
        _withdraw_the_barred(tournament, now)
    if tournament.status == Status.REGISTERING:
        return
    is_held = False
    while not tournament.was_ended:
        if tournament.is_knockout:
            is_held = _move_bracket_on(tournament, now)
        # In a knockout, a forfeit sends someone on to another series.
        if not (_open_or_forfeit(tournament, now) and tournament.is_knockout):
            break
    if tournament.is_knockout:
        _follow_round(tournament, now)
        if not is_held:
            tournament.notes.filter(kind=Note.Kind.BRACKET_HELD, is_read=False).update(is_read=True)
        elif changes:
            tell_organiser(tournament, Note.Kind.BRACKET_HELD, now)
    _conclude(tournament, now)


def _withdraw_the_barred(tournament: Tournament, now: datetime) -> None:
    """Those who are banned or erased, or whom a merge has entered a second time."""
    members = Member.objects.filter(entrant__tournament=tournament, entrant__is_withdrawn=False)
    bans = bans_in_force(now).filter(player__in=members.values("player"))
    games = (None, tournament.format.game_id)
    banned = {player for player, game in bans.values_list("player", "game") if game in games}
    seen = set()
    barred: dict[int, tuple[Note.Kind, int | None]] = {}
    rows = members.order_by("pk").values_list("entrant", "player", "player__external_id")
    for entrant, player, external_id in rows:
        if player in banned:
            barred[entrant] = (Note.Kind.BANNED, player)
        elif external_id.startswith(ANONYMOUS_ID):
            barred[entrant] = (Note.Kind.ERASED, None)
        elif player in seen:
            barred[entrant] = (Note.Kind.ENTERED_TWICE, player)
        seen.add(player)
    for kind, whom in barred.values():
        tell_organiser(tournament, kind, now, player_id=whom)
    if barred:
        take_out(tournament, barred.keys())


def take_out(tournament: Tournament, entrant_keys: Collection[int]) -> None:
    """Withdraw them. One who never joined the field leaves no trace."""
    theirs = tournament.entrants.filter(pk__among=entrant_keys)
    (theirs if tournament.status == Status.REGISTERING else theirs.filter(seed=None)).delete()
    theirs.update(is_withdrawn=True)


def _move_bracket_on(tournament: Tournament, now: datetime) -> bool:
    """Returns whether part of it waits for the organiser."""
    board = Scoreboard(tournament)
    progress, waiting = board.progress, set()
    spare = [line.key for line in progress.needless if not board.pairings[line.key].is_played]
    if board.to_undo():
        # All that the change touches stays as it is until the organiser agrees to undo it.
        waiting = {seed for line in progress.displaced for seed in line.first + line.second}
    else:
        spare += [line.key for line in progress.displaced]
    drop_pairings(tournament.pairings.filter(pk__among=spare), now)
    held = {line.series for line in progress.displaced} if waiting else set()
    new = [
        new_pairing(board, line, series.slot.table)
        for series in progress.series
        if (line := series.next_line())
        and line.series not in held
        and waiting.isdisjoint(series.entrants)
    ]
    Pairing.objects.bulk_create(new)
    return bool(waiting)


def _follow_round(tournament: Tournament, now: datetime) -> None:
    """A knockout's round is the earliest that is still being played."""
    rounds = tournament.pairings.aggregate(
        awaited=Min("round", filter=Q(outcome=None)), last=Max("round")
    )
    if (round := rounds["awaited"] or rounds["last"] or 1) == tournament.round:
        return
    if round > tournament.round and rounds["awaited"]:
        announce(tournament, Event.Type.TOURNAMENT_ROUND, now, round=round)
    tournament.round = round
    tournament.save(update_fields=["round"])


def _open_or_forfeit(tournament: Tournament, now: datetime) -> bool:
    """See to each pairing that has no result. Returns whether any was forfeited."""
    gone = set(tournament.entrants.filter(is_withdrawn=True).values_list("pk", flat=True))
    awaited = tournament.pairings.filter(outcome=None).order_by("pk")
    awaited = awaited.exclude(fixture__state__in=[State.REPORTED, State.DISPUTED])
    to_open, has_forfeited = [], False
    for pairing in awaited if gone else awaited.filter(fixture=None):
        left = (not gone.isdisjoint(pairing.first), not gone.isdisjoint(pairing.second))
        if any(left) and tournament.system == System.SOCIAL:
            # A forfeit would count against a partner who was ready to play.
            drop_pairings(tournament.pairings.filter(pk=pairing.pk), now)
        elif any(left):
            award_forfeit(pairing, _FORFEITS[left], now)
            has_forfeited = True
        elif not pairing.fixture_id:
            to_open.append(pairing)
    if to_open:
        open_fixtures(tournament, to_open, entrants_of(tournament), now)
    return has_forfeited


def _is_over(tournament: Tournament) -> bool:
    if tournament.was_ended:
        return True
    if tournament.pairings.filter(outcome=None).exists():
        return False
    board = Scoreboard(tournament)
    if tournament.is_knockout:
        return board.progress.is_over and not board.to_undo()
    return board.is_all_paired


def _conclude(tournament: Tournament, now: datetime) -> None:
    """Finish it, or take it up again if a result has been lost since."""
    was_finished, is_over = tournament.status == Status.FINISHED, _is_over(tournament)
    if not (was_finished or is_over):
        return
    tournament.status = Status.FINISHED if is_over else Status.RUNNING
    tournament.finished_at = (tournament.finished_at or now) if is_over else None
    tournament.save(update_fields=["status", "finished_at"])
    before = dict(tournament.entrants.exclude(finish=None).values_list("pk", "finish"))
    standings = Scoreboard(tournament).standings if is_over else []
    ranks = {row.entrant.id: row.rank for row in standings}
    changed = [key for key in before | ranks if before.get(key) != ranks.get(key)]
    Entrant.objects.bulk_update([Entrant(pk=k, finish=ranks.get(k)) for k in changed], ["finish"])
    has_new_winner = any(1 in (before.get(key), ranks.get(key)) for key in changed)
    if is_over and (has_new_winner or not was_finished):
        winners = [key for key, rank in ranks.items() if rank == 1]
        is_undecided = len(winners) > 1 and (tournament.is_knockout or not tournament.round)
        announce(
            tournament, Event.Type.TOURNAMENT_FINISHED, now, winners=[] if is_undecided else winners
        )
