"""Asking whether a match that is being recorded is one that the site already knows."""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from django.db.models import Max
from django.utils.translation import gettext as _

from matchmaking.models import PlayerReport
from matchmaking.reporting.steps import report_of
from ratings.matches.meetings import Meeting, meetings_of
from ratings.messages.refusals import Conflict
from ratings.models import Format, Match, Player


class PerhapsRecorded(Conflict):
    """Any of the `meetings` may be the same match. Ask, then send it again with the answer."""

    def __init__(self, meetings: Sequence[Meeting]) -> None:
        super().__init__("perhaps_recorded", _("These players already have a recent game."))
        self.meetings = meetings


class Seen(NamedTuple):
    """The keys of the newest report and match when an **Again** link was made.

    Following the link says that this is none of those. A later one may be this very match:
    the opponent pressed Again too, or the form is being sent a second time.
    """

    report: int
    match: int

    @classmethod
    def so_far(cls) -> Self:
        models = PlayerReport, Match
        return cls(*(model.objects.aggregate(key=Max("pk"))["key"] or 0 for model in models))

    @classmethod
    def read(cls, text: str) -> Self | None:
        keys = text.split("-")
        is_ours = len(keys) == 2 and all(key.isdecimal() and len(key) < 20 for key in keys)
        return cls(*map(int, keys)) if is_ours else None

    def __str__(self) -> str:
        return f"{self.report}-{self.match}"

    def covers(self, meeting: Meeting) -> bool:
        if report := meeting.fixture and report_of(meeting.fixture):
            return report.pk <= self.report
        return not meeting.match or meeting.match.pk <= self.match


def recent_meetings(format: Format, players: Sequence[Player], at: datetime) -> list[Meeting]:
    """Those of just these players from about that time, in any state. The newest is first."""
    keys = sorted(player.pk for player in players)
    return [one for one in meetings_of(players[0], format, at) if sorted(one.players) == keys][::-1]


def ask_about(meetings: Sequence[Meeting], other_than: Container[str], seen: Seen | None) -> None:
    unknown = [one for one in meetings if not (seen and seen.covers(one))]
    if unasked := [one for one in unknown if one.external_id not in other_than]:
        raise PerhapsRecorded(unasked)
