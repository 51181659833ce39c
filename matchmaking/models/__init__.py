"""Matchmaking's tables.

They refer to a match by its `external_id`, since a match gets a new primary key with its result.
"""

from matchmaking.models.challenges import Challenge
from matchmaking.models.conduct import Abandonment, Amnesty, Ban, Pardon, Restriction
from matchmaking.models.inboxes import Inbox
from matchmaking.models.queues import OpenMatch, Queue, QueueSettings
from matchmaking.models.reports import CallOff, PlayerReport, ReportedSeat
from matchmaking.models.tickets import Answer, EndReason, Mode, PartyMember, Ticket

__all__ = [
    "Abandonment",
    "Amnesty",
    "Answer",
    "Ban",
    "CallOff",
    "Challenge",
    "EndReason",
    "Inbox",
    "Mode",
    "OpenMatch",
    "Pardon",
    "PartyMember",
    "PlayerReport",
    "Queue",
    "QueueSettings",
    "ReportedSeat",
    "Restriction",
    "Ticket",
]
