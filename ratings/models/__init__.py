from ratings.models.audit import AuditEntry
from ratings.models.derived import Board, RatingChange, RatingCount, Standing, TieCount, Verdict
from ratings.models.events import Event
from ratings.models.games import ApiKey, Format, Game, Scope
from ratings.models.imports import Import
from ratings.models.matches import Match, Participant
from ratings.models.players import Player
from ratings.models.settling import Cause, DirtyMark, Notice, Settlement

__all__ = [
    "ApiKey",
    "AuditEntry",
    "Board",
    "Cause",
    "DirtyMark",
    "Event",
    "Format",
    "Game",
    "Import",
    "Match",
    "Notice",
    "Participant",
    "Player",
    "RatingChange",
    "RatingCount",
    "Scope",
    "Settlement",
    "Standing",
    "TieCount",
    "Verdict",
]
