"""Where a player is to play next, for the top of every page."""

from matchmaking.inbox.entries import AccountItem
from matchmaking.inbox.items import Item
from matchmaking.tournaments.reading import Appointment, appointments_of
from ratings.engine.rules import Rules
from ratings.formats.registry import get_format
from ratings.models import Player
from ratings.models.fixtures import State

_MOST_SHOWN = 3


def next_appointments(player: Player) -> list[tuple[Appointment, Rules]]:
    """One for each tournament. A match to play comes before one that is only to be confirmed."""
    first: dict[tuple[str, str, str], Appointment] = {}
    for one in sorted(appointments_of(player.pk), key=lambda one: one.state != State.ARRANGED):
        first.setdefault((one.game, one.format, one.tournament), one)
    shown = list(first.values())[:_MOST_SHOWN]
    return [(one, get_format(one.game, one.format).rules) for one in shown]


def is_told_by(item: Item | AccountItem, appointments: list[tuple[Appointment, Rules]]) -> bool:
    """Whether an item of the inbox would only repeat what one of these shows."""
    if not (item.fixture and item.format):
        return False
    about = (item.format.game.slug, item.format.slug, item.fixture.external_id)
    return any((one.game, one.format, one.match) == about for one, _rules in appointments)
