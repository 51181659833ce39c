"""Locking the fixture that a server wants to change. Call these in a transaction."""

from ratings.fixtures.origins import FOR_SERVERS
from ratings.fixtures.states import no_longer_open
from ratings.matches.reading import no_such_match
from ratings.messages.refusals import Conflict
from ratings.models import Format
from ratings.models.fixtures import Fixture, State


def locked_fixture(format: Format, match_id: str) -> Fixture:
    if fixture := format.fixtures.filter(external_id=match_id).locked().first():
        return fixture
    if format.matches.filter(external_id=match_id).exists():
        raise no_longer_open()
    raise no_such_match(format, match_id)


def running_fixture(format: Format, match_id: str) -> Fixture:
    """One whose roster can still change."""
    fixture = locked_fixture(format, match_id)
    if fixture.state != State.ARRANGED:
        raise no_longer_open()
    if fixture.origin not in FOR_SERVERS:
        raise Conflict(
            "roster_is_fixed",
            "Only a match from the queue or from a server can change its players.",
            field="id",
        )
    return fixture
