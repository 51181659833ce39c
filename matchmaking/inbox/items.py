"""What awaits a player, for every page to show and for mail to send."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet, Value

from matchmaking.challenges.reading import current_challenges, takes_challenges
from matchmaking.models import Challenge, Inbox, Ticket
from matchmaking.tournaments.models import Member, Note, Status
from ratings.models import Format, Notice, Player
from ratings.models.fixtures import Fixture, FixtureSeat, State

NEWS_STAYS = timedelta(days=30)
ROSTERS = Prefetch("fixture__seats", FixtureSeat.objects.select_related("player"))
_MOST_FIXTURES = 50
#: It stands for a player's key in a query that is built once and run for many.
_ANY_PLAYER = -1
_UNANSWERED = Q(is_awaited=True, fixture__state=State.REPORTED)


class Item(NamedTuple):
    """Something to answer, or news: a `decision` about a fixture, or an `answer` to a challenge."""

    kind: Literal["ready_check", "report", "challenge", "answer", "decision", "correction", "note"]
    format: Format
    due_at: datetime | None = None
    fixture: Fixture | None = None
    challenge: Challenge | None = None
    notice: Notice | None = None
    note: Note | None = None  # for a tournament's organiser

    @property
    def is_news(self) -> bool:
        return self.due_at is None


def sources(now: datetime) -> dict[str, QuerySet]:
    """By name, a query for each kind of row that may await someone, with its `recipient`."""
    news = Q(has_news=True, fixture__changed_at__gt=now - NEWS_STAYS)
    read = Inbox.objects.filter(
        user__player=OuterRef("player"), corrections_read_until__gte=OuterRef("created_at")
    )
    challenges = Challenge.objects.filter(expires_at__gt=now)
    rows: dict[str, QuerySet] = {
        "checks": Ticket.objects.proposed().filter(answer="", accept_by__gt=now),
        "seats": FixtureSeat.objects.filter(_UNANSWERED | news),
        "claim_answers": Inbox.objects.filter(claim_answered_at__isnull=False),
        "offers": challenges.filter(status=Challenge.Status.OFFERED),
        "answers": challenges.filter(has_news=True),
        "notices": Notice.objects.filter(~Exists(read), created_at__gt=now - NEWS_STAYS),
        "notes": Note.objects.filter(is_read=False, created_at__gt=now - NEWS_STAYS),
    }
    whose = {
        "offers": "challenged",
        "answers": "challenger",
        "claim_answers": "user__player",
        "notes": "tournament__organiser",
    }
    return {name: rows[name].alias(recipient=F(whose.get(name, "player"))) for name in rows}


def sources_awaiting(player: Player, now: datetime) -> dict[str, QuerySet]:
    """The player's rows of each source that may have any, found with one query."""
    sql, params = _search_of_sources(now.replace(second=0, microsecond=0))
    with connection.cursor() as cursor:
        cursor.execute(sql, [player.pk if value == _ANY_PLAYER else value for value in params])
        names = [name for (name,) in cursor.fetchall()]
    own = _sources_for_pages(now) if names else {}
    return {name: own[name].filter(recipient=player.pk) for name in names}


@lru_cache(maxsize=1)
def _search_of_sources(minute: datetime) -> tuple[str, tuple]:
    """Building this query takes far longer than running it, so all pages share it for a minute.

    Rows only expire with time, so an earlier time misses none.
    """
    first, *others = (
        rows.filter(recipient=_ANY_PLAYER).order_by().values_list(Value(name))
        for name, rows in _sources_for_pages(minute).items()
    )
    return first.union(*others).query.sql_with_params()


def _sources_for_pages(now: datetime) -> dict[str, QuerySet]:
    # This one is no item, and is never mailed. It tells a page to look for the player's table.
    playing = Member.objects.filter(entrant__tournament__status=Status.RUNNING)
    return sources(now) | {"tournaments": playing.alias(recipient=F("player"))}


def awaiting(player: Player, now: datetime, own: dict[str, QuerySet] | None = None) -> list[Item]:
    """What needs an answer, the most urgent first, and then news.

    With nothing, which is usual, it costs one query, and never more than seven.
    A caller who has their `own` sources already saves the first.
    """
    own = sources_awaiting(player, now) if own is None else own
    found = own.keys()
    items: list[Item] = []
    if "checks" in found:
        tickets = own["checks"].select_related("format__game")
        items += (Item("ready_check", ticket.format, ticket.accept_by) for ticket in tickets)
    if "seats" in found:
        items += _fixtures(own["seats"])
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
    return sorted(items, key=lambda i: (i.kind != "ready_check", i.is_news, i.due_at or now))


def _fixtures(seats: QuerySet[FixtureSeat]) -> Iterator[Item]:
    newest = seats.annotate(is_asked=_UNANSWERED).order_by("-is_asked", "-fixture__changed_at")
    newest = newest.select_related("fixture__report", "fixture__match", "fixture__format__game")
    for seat in newest.prefetch_related(ROSTERS)[:_MOST_FIXTURES]:
        fixture = seat.fixture
        if seat.is_asked:
            yield Item("report", fixture.format, fixture.report.stands_at, fixture)
        else:
            yield Item("decision", fixture.format, None, fixture)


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


def dismiss_corrections(*, user: User, until: datetime, now: datetime) -> None:
    """`until` is the time of the one that they saw, so that a newer one stays."""
    until = min(until, now)
    Inbox.objects.get_or_create(user=user)
    behind = Inbox.objects.filter(user=user).exclude(corrections_read_until__gte=until)
    behind.update(corrections_read_until=until)
