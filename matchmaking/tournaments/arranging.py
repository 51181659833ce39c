"""Storing and dropping pairings, with the fixtures on which they are played."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from matchmaking.models.reports import Decision
from matchmaking.tournaments.models import Pairing, System, Tournament, TournamentFixture
from matchmaking.tournaments.scoreboard import EntrantRow, Scoreboard
from matchmaking.tournaments.systems.sheet import Line, Outcome
from ratings.engine.vocabulary import Kind
from ratings.fixtures.opening import Seating, open_for_tournament
from ratings.fixtures.states import move
from ratings.models.fixtures import Cancellation, Fixture, FixtureQuerySet, FixtureSeat, State


def new_pairing(board: Scoreboard, line: Line, table: int | None) -> Pairing:
    return Pairing(
        tournament=board.tournament,
        round=line.round,
        table=table,
        series=line.series,
        first=[one.id for one in board.seeded(line.first)],
        second=[one.id for one in board.seeded(line.second)],
        outcome=line.outcome,
    )


def open_fixtures(
    tournament: Tournament,
    pairings: Sequence[Pairing],
    entrants: dict[int, EntrantRow],
    now: datetime,
) -> None:
    if not pairings:
        return
    rules, seatings = tournament.format.rules, []
    for pairing in pairings:
        players = [p.key for key in pairing.first + pairing.second for p in entrants[key].players]
        seatings.append(Seating(players, len(players) // 2))
    keys = open_for_tournament(
        format=tournament.format,
        kind=(Kind.RANKED if Kind.RANKED in rules.counted_kinds else rules.counted_kinds[0]).value,
        seatings=seatings,
        first_has_advantage=bool(rules.advantage) and tournament.system != System.SOCIAL,
        # Play may begin long after the pairing, so that is its start only where one is needed.
        started_at=now if rules.min_duration else None,
        now=now,
    )
    for pairing, key in zip(pairings, keys, strict=True):
        pairing.fixture_id = key
    Pairing.objects.bulk_update(pairings, ["fixture"])
    TournamentFixture.objects.bulk_create(
        TournamentFixture(fixture_id=key, tournament=tournament, pairing=one)
        for one, key in zip(pairings, keys, strict=True)
    )
    drop_old_news(tournament, [player for one in seatings for player in one.players])


def drop_old_news(tournament: Tournament, players: Collection[int]) -> None:
    """Plain results and changed tables would fill their inboxes. What they might dispute stays."""
    is_plain = Q(fixture__report=None) | Q(fixture__report__decision=Decision.CONFIRMED)
    is_dropped = Q(pairing=None, fixture__state=State.CANCELLED)
    old = tournament.fixtures.filter(is_plain, Q(fixture__match__voided=False) | is_dropped)
    news = FixtureSeat.objects.filter(has_news=True, player__among=players)
    news.filter(fixture__in=old.values("fixture")).update(has_news=False)


def award_forfeit(pairing: Pairing, outcome: Outcome, now: datetime) -> None:
    """Its fixture finishes with no match, so no late result can have it rated."""
    move(_without_a_match([pairing.pk]), State.FINISHED, now=now)
    Pairing.objects.filter(pk=pairing.pk).update(outcome=outcome, margin=None, fixture=None)


def cancel_fixtures(pairing_keys: Collection[int], now: datetime) -> None:
    unfinished = _without_a_match(pairing_keys).exclude(state=State.FINISHED)
    move(unfinished, State.CANCELLED, why=Cancellation.STAFF, now=now)


def drop_pairings(pairings: QuerySet[Pairing], now: datetime) -> None:
    """A match that was played for one of them stays in the log, and stays rated."""
    if keys := list(pairings.values_list("pk", flat=True)):
        cancel_fixtures(keys, now)
        Pairing.objects.filter(pk__among=keys).delete()


def _without_a_match(pairing_keys: Collection[int]) -> FixtureQuerySet:
    links = TournamentFixture.objects.filter(pairing__among=pairing_keys)
    return Fixture.objects.filter(pk__in=links.values("fixture"), match=None)
