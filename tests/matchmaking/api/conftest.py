import pytest

from tests.matchmaking.api.studio import Studio


@pytest.fixture
def studio(db, clock):
    """The server of a 2v2."""
    return Studio()
