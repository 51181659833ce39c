from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver

from matchmaking.models import Pardon, PlayerReport, Restriction, Ticket
from ratings.exporting.player import Records, in_format, listed, player_exported
from ratings.models import Format, Player


@receiver(player_exported)
def export_queueing(
    player: Player, identities: list[int], formats: list[Format], **_: Any
) -> Records:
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
            "mode pool avoid rating joined_at status reason ended_at match",
        ),
        "restrictions": (
            Restriction.objects.filter(**theirs),
            "match strikes starts_at ends_at status",
        ),
        "pardons": (of_their_seats(Pardon.objects.all()), "match"),
        "reports": (
            of_their_seats(PlayerReport.objects.all()),
            "match own_result opponent_result reported_at status",
        ),
    }
    return {kind: listed(rows, fields, **in_format()) for kind, (rows, fields) in kinds.items()}
