import pytest

from tests.matchmaking.helpers import NOW


@pytest.fixture
def clock(time_machine):
    """Stopped at `NOW`, until the test shifts it."""
    time_machine.move_to(NOW, tick=False)
    return time_machine
