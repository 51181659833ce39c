"""A match gets a new primary key with its result, so these refer to one by its `external_id`."""

from matchmaking.models.conduct import Abandonment, Amnesty, Pardon, Restriction
from matchmaking.models.queues import Ending, Mode, OpenMatch, Queue, QueueSettings, Ticket
from matchmaking.models.reports import PlayerReport

__all__ = [
    "Abandonment",
    "Amnesty",
    "Ending",
    "Mode",
    "OpenMatch",
    "Pardon",
    "PlayerReport",
    "Queue",
    "QueueSettings",
    "Restriction",
    "Ticket",
]
