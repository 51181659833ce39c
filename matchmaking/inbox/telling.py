"""Giving a fixture's players news of each change of its state, and taking it away once read."""

from typing import Any

from django.dispatch import receiver

from matchmaking.models import PlayerReport
from matchmaking.models.reports import Decision
from ratings.fixtures.origins import FOR_SERVERS
from ratings.fixtures.signals import fixture_cancelled, fixture_disputed, fixture_finished
from ratings.models import Format, Player
from ratings.models.fixtures import Fixture, State


@receiver([fixture_disputed, fixture_finished, fixture_cancelled])
def tell_players(fixture: Fixture, was: str, **_: Any) -> None:
    """All are told but an objector. A page dismisses the news of its own button."""
    if was == State.ARRANGED and fixture.match_id and fixture.origin in FOR_SERVERS:
        return  # They have just played it on the server, and Play shows how it ended.
    report = PlayerReport.objects.filter(fixture=fixture).first()
    if report and was == State.REPORTED and report.decision == Decision.STANDING:
        return  # It stands in the step that reported it, which has told them.
    seats = fixture.seats.all()
    if report and report.objector_seat is not None and fixture.state == State.DISPUTED:
        seats = seats.exclude(seat=report.objector_seat)
    seats.update(has_news=True)


def dismiss_news(*, format: Format, match_id: str, player: Player, state: str = "") -> None:
    """Given the `state` that they were shown, news of another stays."""
    fixtures = format.fixtures.filter(external_id=match_id, state__in=[state] if state else State)
    player.fixture_seats.filter(fixture__in=fixtures).update(has_news=False)


def dismiss_confirmations(*, format: Format, player: Player) -> None:
    """Whoever plays on should not have to dismiss a line for each game that went as reported."""
    confirmed = format.fixtures.filter(state=State.FINISHED, report__decision=Decision.CONFIRMED)
    player.fixture_seats.filter(has_news=True, fixture__in=confirmed).update(has_news=False)
