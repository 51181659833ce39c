"""What matchmaking adds to the export of a player's own data."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from matchmaking.models import (
    Ban,
    Pardon,
    PartyMember,
    PlayerReport,
    ReportedSeat,
    Restriction,
    Ticket,
)
from ratings.exporting.player import Sections, in_format, listed, player_exported
from ratings.models import Format, Player


@receiver(player_exported)
def export_queueing(
    player: Player, identities: list[int], formats: list[Format], **_: Any
) -> Sections:
    theirs = {"player__in": identities, "format__in": formats}
    seats = player.participations.filter(
        format=OuterRef("format"), match__external_id=OuterRef("match"), seat=OuterRef("seat")
    )
    played = player.participations.filter(format__in=formats).values("match__external_id")

    def of_their_seats(rows: QuerySet) -> QuerySet:
        return rows.filter(Exists(seats), format__in=formats, match__in=played)

    kinds: dict[str, tuple[QuerySet, str]] = {
        "tickets": (
            Ticket.objects.filter(**theirs),
            "mode pool avoid regions rating joined_at status reason ended_at match",
        ),
        "restrictions": (
            Restriction.objects.filter(**theirs),
            "match strikes starts_at ends_at status",
        ),
        "pardons": (of_their_seats(Pardon.objects.all()), "match"),
        "reports": (
            of_their_seats(PlayerReport.objects.all()),
            "match score_text reported_at ended_at status",
        ),
        "recorded_games": (
            PlayerReport.objects.filter(recorded_by__in=identities, format__in=formats),
            "match reported_at status",
        ),
        "parties": (PartyMember.objects.filter(**theirs), "seen_at"),
    }
    bans = Ban.objects.filter(player__in=identities)
    games = {format.game_id for format in formats}
    return {
        **{kind: listed(rows, fields, **in_format()) for kind, (rows, fields) in kinds.items()},
        "reported_results": listed(
            ReportedSeat.objects.filter(player__in=identities, report__format__in=formats),
            "result place score",
            match="report__match",
            **in_format("report__format"),
        ),
        "bans": listed(
            bans.filter(Q(game__in=games) | Q(game=None)),
            "created_at until lifted_at",
            game="game__slug",
        ),
    }
