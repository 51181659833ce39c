"""Where one visitor stands with a format's queue, for the Play page."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import PlayerReport, QueueSettings, Ticket
from matchmaking.queue.reading import describe_ticket
from matchmaking.queue.tickets import current_ticket
from pages.parts.calculator import Calculator
from ratings.engine.eligibility import Conditions, rule_on
from ratings.engine.sides import Seat
from ratings.engine.tiers import Badges
from ratings.engine.vocabulary import Kind, Result
from ratings.matches.reading import ParticipantView
from ratings.models import Format, Match, Player, Standing

#: How long the page goes on saying what became of a ticket that found no match.
_NEWS_FOR = timedelta(minutes=10)


class Lobby:
    """What the page shows one visitor. A poll reads only the little that it needs."""

    def __init__(self, format: Format, player: Player | None, now: datetime) -> None:
        self.format, self.player, self.now = format, player, now
        self.settings = QueueSettings.of(format)
        self.held = current_ticket(format, player) if player else None
        self.ticket = describe_ticket(self.held, now) if self.held else None
        self.match = self.ticket["match"] if self.ticket else None

    @cached_property
    def stage(self) -> str:
        if self.held and self.held.status == Ticket.Status.WAITING:
            return "waiting"
        if not self.match or self.match["status"] != Match.Status.OPEN:
            return "idle"
        if not self.report:
            return "playing"
        return "reported" if self.report.seat == self._seat else "answering"

    @cached_property
    def report(self) -> PlayerReport | None:
        reports = PlayerReport.objects.filter(format=self.format)
        return reports.filter(match=self.match["id"]).first() if self.match else None

    @property
    def own_side(self) -> ParticipantView | None:
        return self.match["participants"][self._seat] if self.match else None

    @property
    def other_side(self) -> ParticipantView | None:
        return self.match["participants"][1 - self._seat] if self.match else None

    @property
    def reported_result(self) -> str | None:
        return self.report.results[self._seat] if self.report else None

    @property
    def has_news(self) -> bool:
        return bool(self.held and self.held.ended_at and self.now - self.held.ended_at < _NEWS_FOR)

    @property
    def is_restricted(self) -> bool:
        conduct = self.player and conduct_in(self.format.game_id, self.player.pk, self.now)
        return bool(conduct and conduct.restricted_until)

    @property
    def counts_casual(self) -> bool:
        return Kind.CASUAL in self.format.rules.counted_kinds

    @property
    def waiting_count(self) -> int:
        return Ticket.objects.waiting().filter(format=self.format).count()

    @property
    def search_range(self) -> tuple[int, int] | None:
        if not self.ticket or self.ticket["overdue"]:
            return None
        rating, tolerance = self.ticket["rating"], self.ticket["tolerance"]
        return max(self.format.rules.floor, rating - tolerance), rating + tolerance

    @cached_property
    def own(self) -> dict[str, Any]:
        return self._standing(self.player.external_id if self.player else "")

    @cached_property
    def opponent(self) -> dict[str, Any]:
        return self._standing(self.other_side["player"] if self.other_side else "")

    @property
    def stakes(self) -> dict[str, Any] | None:
        """What each result would do to the all-time rating, if the match can count."""
        rules, match = self.format.rules, self.match
        if not match:
            return None
        levels = [participant["ai_level"] for participant in match["participants"]]
        handicap = 1 if rules.required_handicap is None else rules.required_handicap
        seats = tuple(map(Seat, (Result.WIN, Result.LOSS), (handicap, handicap), levels))
        if rule_on(Conditions(match["kind"], False, seats), rules).reasons:
            return None
        given = self.own | {"opponent": self.opponent["rating"], "level": levels[1 - self._seat]}
        return Calculator(given, rules).answer()

    @cached_property
    def _seat(self) -> int:
        second = self.match["participants"][1]["player"] if self.match else None
        return int(self.player is not None and self.player.external_id == second)

    def _standing(self, player: str) -> dict[str, Any]:
        rules = self.format.rules
        standing = Standing.objects.filter(
            scope=self.format.all_time_id, player__external_id=player
        ).first()
        if not standing:
            return {"rating": rules.start_rating, "played": 0}
        division = Badges(rules).earned(standing.rating, standing.played)
        return {"rating": standing.rating, "played": standing.played, "division": division}
