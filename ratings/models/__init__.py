from ratings.models.accounts import (
    AccountLanguage,
    ClaimRequest,
    LinkAccount,
    PlayerLink,
    SharedLink,
    SiteSettings,
)
from ratings.models.audit import AuditEntry
from ratings.models.derived import Board, RatingCount, Standing, TieCount, Verdict
from ratings.models.events import AnnouncedBadges, Delivery, Event, Feed, MovedPlayers, Webhook
from ratings.models.games import ApiKey, Format, Game, Scope
from ratings.models.heartbeat import Heartbeat
from ratings.models.imports import Import, TwinRow, Upload
from ratings.models.jobs import Job
from ratings.models.matches import Match, Participant, StartingRating
from ratings.models.players import Player, PlayerName
from ratings.models.settling import Cause, DirtyMark, Notice, Settlement
from ratings.models.stats import StatTotal, SummedStats
from ratings.models.strengths import Fit, Strength
from ratings.models.tags import TagLevelCount, TagLine, TagTieCount, TagTotal

__all__ = [
    "AccountLanguage",
    "AnnouncedBadges",
    "ApiKey",
    "AuditEntry",
    "Board",
    "Cause",
    "ClaimRequest",
    "Delivery",
    "DirtyMark",
    "Event",
    "Feed",
    "Fit",
    "Format",
    "Game",
    "Heartbeat",
    "Import",
    "Job",
    "LinkAccount",
    "Match",
    "MovedPlayers",
    "Notice",
    "Participant",
    "Player",
    "PlayerLink",
    "PlayerName",
    "RatingCount",
    "Scope",
    "Settlement",
    "SharedLink",
    "SiteSettings",
    "Standing",
    "StartingRating",
    "StatTotal",
    "Strength",
    "SummedStats",
    "TagLevelCount",
    "TagLine",
    "TagTieCount",
    "TagTotal",
    "TieCount",
    "TwinRow",
    "Upload",
    "Verdict",
    "Webhook",
]
