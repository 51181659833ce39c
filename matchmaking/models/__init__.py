"""Matchmaking's tables."""

from matchmaking.models.backfill import BackfillRequest
from matchmaking.models.challenges import Challenge
from matchmaking.models.conduct import Abandonment, Amnesty, Ban, NoShow, Pardon, Restriction
from matchmaking.models.inboxes import Inbox
from matchmaking.models.queues import OpenMatch, Queue, QueueSettings
from matchmaking.models.reports import PlayerReport
from matchmaking.models.tickets import Answer, EndReason, Mode, PartyMember, Ticket

__all__ = [
    "Abandonment",
    "Amnesty",
    "Answer",
    "BackfillRequest",
    "Ban",
    "Challenge",
    "EndReason",
    "Inbox",
    "Mode",
    "NoShow",
    "OpenMatch",
    "Pardon",
    "PartyMember",
    "PlayerReport",
    "Queue",
    "QueueSettings",
    "Restriction",
    "Ticket",
]
