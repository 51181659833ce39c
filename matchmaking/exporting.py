"""What matchmaking adds to the export of a player's own data."""

from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.dispatch import receiver

from matchmaking.models import (
    Ban,
    Pardon,
    PartyMember,
    PlayerReport,
    Restriction,
    Ticket,
)
from matchmaking.models.reports import STATUSES
from ratings.exporting.player import Sections, in_format, listed, player_exported
from ratings.models import Format, Player
from ratings.models.fixtures import FixtureSeat

_OF_FIXTURE = {"match": "fixture__external_id", **in_format("fixture__format")}


@receiver(player_exported)
def export_queueing(
    player: Player, identities: list[int], formats: list[Format], **_: Any
) -> Sections:
    theirs = {"player__in": identities, "format__in": formats}
    seats = player.participations.filter(
        format=OuterRef("format"), match__external_id=OuterRef("match"), seat=OuterRef("seat")
    )
    played = player.participations.filter(format__in=formats).values("match__external_id")
    absences = FixtureSeat.objects.filter(player__in=identities, no_show_at__isnull=False)
    missed = absences.filter(
        fixture__format=OuterRef("format"),
        fixture__external_id=OuterRef("match"),
        seat=OuterRef("seat"),
    )
    pardons = Pardon.objects.filter(format__in=formats)

    kinds: dict[str, tuple[QuerySet, str]] = {
        "restrictions": (
            Restriction.objects.filter(**theirs),
            "match strikes starts_at ends_at status",
        ),
        "pardons": (
            pardons.filter(Q(Exists(seats), match__in=played) | Exists(missed)),
            "match",
        ),
        "parties": (PartyMember.objects.filter(**theirs), "roles seen_at"),
    }
    reports = PlayerReport.objects.filter(fixture__format__in=formats).order_by("pk")
    rosters = FixtureSeat.objects.filter(player__in=identities, fixture__format__in=formats)
    rosters = rosters.order_by("fixture", "seat")
    bans = Ban.objects.filter(player__in=identities)
    games = {format.game_id for format in formats}
    return {
        **{kind: listed(rows, fields, **in_format()) for kind, (rows, fields) in kinds.items()},
        "tickets": listed(
            Ticket.objects.filter(**theirs),
            "mode pool avoid regions roles attributes takes_backfill rating joined_at status "
            "reason ended_at",
            match=Coalesce("fixture__external_id", Value("")),
            **in_format(),
        ),
        "reports": _listed_reports(
            reports.filter(
                Exists(rosters.filter(fixture=OuterRef("fixture"), seat=OuterRef("seat")))
            ),
            "score_text reported_at ended_at",
        ),
        "recorded_games": _listed_reports(
            reports.filter(recorded_by__in=identities), "reported_at"
        ),
        "reported_results": listed(
            rosters.filter(fixture__report__isnull=False), "result place score", **_OF_FIXTURE
        ),
        "no_shows": listed(rosters.filter(no_show_at__isnull=False), "no_show_at", **_OF_FIXTURE),
        "releases": listed(rosters.filter(released_at__isnull=False), "released_at", **_OF_FIXTURE),
        "bans": listed(
            bans.filter(Q(game__in=games) | Q(game=None)),
            "created_at until lifted_at",
            game="game__slug",
        ),
    }


def _listed_reports(reports: QuerySet[PlayerReport], fields: str) -> list[dict[str, Any]]:
    status = Case(*(When(has_it, then=Value(word)) for word, has_it in STATUSES.items()))
    return listed(reports, fields, status=status, **_OF_FIXTURE)
