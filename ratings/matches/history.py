"""A format's matches, newest first, a page at a time at any depth."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.utils.translation import gettext as _

from ratings.engine.moments import BEGINNING, to_datetime, to_moment
from ratings.matches.reading import describe_matches
from ratings.matches.shapes import MatchView
from ratings.matches.verdicts import stored_reasons
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal
from ratings.models import Format, Participant, Player, Standing, Verdict

PAGE_SIZE = 50


class HistoryPage(NamedTuple):
    items: list[MatchView]
    next_cursor: str | None


def match_history(
    format: Format,
    *,
    player: Player | None = None,
    opponent: Player | None = None,
    kind: str | None = None,
    counted: bool | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    cursor: str | None = None,
    limit: int = PAGE_SIZE,
    with_metadata: bool = False,
) -> HistoryPage:
    """`since` is included and `until` is not. `cursor` is an earlier page's `next_cursor`."""
    # Each source has an index in this order for its own filter.
    rows: QuerySet
    if opponent and not player:
        raise Refusal(
            "opponent_needs_player", "Give {player} too.", player=Named("player"), field="opponent"
        )
    judged = {"reasons__lt": 1} if counted else {"reasons__gt": 0}
    if player:
        rows = _meetings(format, player, opponent) if opponent else _seats_of(format, player)
        if counted is not None:
            rows = rows.alias(reasons=stored_reasons("match", format.all_time_id)).filter(**judged)
        key, filters = "match_id", {"match__kind": kind}
    elif counted is not None:
        rows = Verdict.objects.filter(scope=format.all_time_id, **judged)
        key, filters = "match_id", {"match__kind": kind}
    else:
        rows, key, filters = format.matches.all(), "id", {"kind": kind}
    rows = rows.filter(**{k: v for k, v in filters.items() if v is not None})
    keys = rows.order_by("-ended_at", f"-{key}").values_list("ended_at", key)

    # Each seek gets one upper bound: given two, SQLite may scan from the looser.
    found: list[tuple[datetime, int]] = []
    if cursor:
        # Two seeks rather than one OR, which would scan every match that ended at that moment.
        ended_at, match_id = _read_cursor(cursor)
        if until is None or ended_at < until:
            until = ended_at
            if since is None or since <= ended_at:
                found += keys.filter(ended_at=ended_at, **{f"{key}__lt": match_id})[: limit + 1]
    bounds = {"ended_at__gte": since or BEGINNING, "ended_at__lt": until}
    found += keys.filter(**{k: v for k, v in bounds.items() if v is not None})[: limit + 1]

    page = list(dict.fromkeys(found[:limit]))  # a self-play names its player twice
    next_cursor = f"{to_moment(page[-1][0])}_{page[-1][1]}" if len(found) > limit else None
    return HistoryPage(
        describe_matches(
            format, [match_id for _end, match_id in page], with_metadata=with_metadata
        ),
        next_cursor,
    )


def _seats_of(format: Format, player: Player) -> QuerySet[Participant]:
    return Participant.objects.filter(player=player, format=format)


def _meetings(format: Format, *pair: Player) -> QuerySet[Participant]:
    """Their matches on different sides, sought in the shorter of their two histories."""
    standings = Standing.objects.filter(scope=format.all_time_id, player__in=pair)
    played = dict(standings.values_list("player", "played"))
    quieter, busier = sorted(pair, key=lambda player: played.get(player.pk, 0))
    theirs = _seats_of(format, busier).filter(
        ended_at=OuterRef("ended_at"), match=OuterRef("match")
    )
    others = theirs.exclude(seat=OuterRef("seat"))
    teammates = others.filter(team=OuterRef("team"))
    # As a `Case`, it cannot become a join that the planner starts from the busier side.
    are_opposed = Case(When(Exists(teammates), then=False), default=Exists(others))
    return _seats_of(format, quieter).filter(are_opposed)


def _read_cursor(cursor: str) -> tuple[datetime, int]:
    try:
        moment, match_id = map(int, cursor.split("_"))
        return to_datetime(moment), max(0, min(match_id, 2**63 - 1))
    except (ValueError, OverflowError):
        raise Refusal(
            "bad_history_cursor", _("This is not a cursor that a page gave out."), field="cursor"
        ) from None
