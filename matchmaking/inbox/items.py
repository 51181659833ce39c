"""What awaits a player, for every page to show and for mail to send."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value

from matchmaking.challenges.reading import current_challenges, takes_challenges
from matchmaking.models import Challenge, Inbox, PlayerReport, Ticket
from matchmaking.tournaments.models import Note
from ratings.models import Format, Notice, Player
from ratings.models.fixtures import FixtureSeat, State

CORRECTIONS_STAY = timedelta(days=30)
_MOST_REPORTS = 50


class Item(NamedTuple):
    """Something to answer, or news: a `decision` on a report, or an `answer` to a challenge."""

    kind: Literal["ready_check", "report", "challenge", "answer", "decision", "correction", "note"]
    format: Format
    due_at: datetime | None = None
    report: PlayerReport | None = None
    challenge: Challenge | None = None
    notice: Notice | None = None
    note: Note | None = None  # for a tournament's organiser

    @property
    def is_news(self) -> bool:
        return self.due_at is None


def sources(now: datetime) -> dict[str, QuerySet]:
    """By name, a query for each kind of row that may await someone, with its `recipient`."""
    unanswered = Q(is_awaited=True, fixture__state=State.REPORTED)
    read = Inbox.objects.filter(
        user__player=OuterRef("player"), corrections_read_until__gte=OuterRef("created_at")
    )
    challenges = Challenge.objects.filter(expires_at__gt=now)
    rows: dict[str, QuerySet] = {
        "checks": Ticket.objects.proposed().filter(answer="", accept_by__gt=now),
        "seats": FixtureSeat.objects.filter(unanswered | Q(has_news=True)),
        "offers": challenges.filter(status=Challenge.Status.OFFERED),
        "answers": challenges.filter(has_news=True),
        "notices": Notice.objects.filter(~Exists(read), created_at__gt=now - CORRECTIONS_STAY),
        "notes": Note.objects.filter(is_read=False, created_at__gt=now - CORRECTIONS_STAY),
    }
    whose = {"offers": "challenged", "answers": "challenger", "notes": "tournament__organiser"}
    return {name: rows[name].alias(recipient=F(whose.get(name, "player"))) for name in rows}


def awaiting(player: Player, now: datetime) -> list[Item]:
    """What needs an answer, the most urgent first, and then news.

    With nothing, which is usual, it costs one query, and never more than six.
    """
    own = {name: rows.filter(recipient=player.pk) for name, rows in sources(now).items()}
    first, *others = (rows.order_by().values_list(Value(name)) for name, rows in own.items())
    found = {name for (name,) in first.union(*others)}
    items: list[Item] = []
    if "checks" in found:
        tickets = own["checks"].select_related("format__game")
        items += (Item("ready_check", ticket.format, ticket.accept_by) for ticket in tickets)
    if "seats" in found:
        items += _reports(own["seats"])
    if found & {"offers", "answers"}:
        items += _challenges(player, now)
    if "notices" in found:
        # The latest stands for them all, as one late result can move a rating many times a day.
        notices = own["notices"].select_related("scope__format__game")
        latest = notices.order_by("-created_at", "scope__slug", "pk")[:1]
        items += (Item("correction", notice.scope.format, notice=notice) for notice in latest)
    if "notes" in found:
        notes = own["notes"].select_related("tournament__format__game", "player").order_by("-pk")
        items += (Item("note", note.tournament.format, note=note) for note in notes[:1])
    return sorted(items, key=lambda item: (item.is_news, item.due_at or now))


def _reports(seats: QuerySet[FixtureSeat]) -> Iterator[Item]:
    newest = seats.order_by("has_news", "-fixture__report")
    newest = newest.select_related("fixture__report", "fixture__format__game")
    for seat in newest[:_MOST_REPORTS]:
        report, format = seat.fixture.report, seat.fixture.format
        if seat.has_news:
            yield Item("decision", format, None, report)
        else:
            yield Item("report", format, report.stands_at, report)


def _challenges(player: Player, now: datetime) -> Iterator[Item]:
    offered = Q(challenged=player, status=Challenge.Status.OFFERED)
    theirs = current_challenges(now).filter(offered | Q(challenger=player, has_news=True))
    for one in theirs.select_related("format__game", "challenger", "challenged").order_by("pk"):
        if not takes_challenges(one.format):
            continue
        if one.has_news:
            yield Item("answer", one.format, challenge=one)
        else:
            yield Item("challenge", one.format, one.expires_at, challenge=one)


def dismiss_news(*, format: Format, match_id: str, player: Player) -> None:
    fixtures = format.fixtures.filter(external_id=match_id)
    player.fixture_seats.filter(fixture__in=fixtures).update(has_news=False)


def dismiss_corrections(*, user: User, until: datetime, now: datetime) -> None:
    """`until` is the time of the one that they saw, so that a newer one stays."""
    until = min(until, now)
    Inbox.objects.get_or_create(user=user)
    behind = Inbox.objects.filter(user=user).exclude(corrections_read_until__gte=until)
    behind.update(corrections_read_until=until)
