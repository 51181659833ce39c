"""A tournament as FIDE's TRF, and what tournaments add to the export of a player's own data."""

from typing import Any

from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Member, System, Tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.systems import trf
from matchmaking.tournaments.systems.sheet import TieBreak
from ratings.exporting.player import Sections, in_format, listed, player_exported
from ratings.messages.refusals import Conflict
from ratings.models import Format


def as_trf(tournament: Tournament) -> str:
    if tournament.system not in (System.SWISS, System.ROUND_ROBIN):
        raise Conflict("trf_wrong_system", _("TRF holds only a Swiss or a round robin."))
    if not tournament.started_at:
        raise Conflict("trf_before_start", _("There is nothing to export until it has begun."))
    board = Scoreboard(tournament)
    heading = trf.Heading(
        name=tournament.name,
        started=timezone.localdate(tournament.started_at),
        ended=timezone.localdate(tournament.finished_at) if tournament.finished_at else None,
        rounds=max(tournament.rounds or 0, tournament.round),
        cycles=tournament.cycles if tournament.system == System.ROUND_ROBIN else 0,
        tie_breaks=tuple(map(TieBreak, tournament.tie_breaks)),
        apart={
            int(round): [[board.seeds[key] for key in group] for group in groups]
            for round, groups in tournament.apart_by_round.items()
        },
    )
    try:
        return trf.write(board.sheet, heading, [(one.name, one.rating) for one in board.field])
    except trf.UnwritablePointsError:
        raise Conflict(
            "trf_cannot_hold_points",
            _("TRF needs totals of four characters, and byes worth a win, a draw or nothing."),
        ) from None


@receiver(player_exported)
def export_entries(identities: list[int], formats: list[Format], **_: Any) -> Sections:
    entries = Member.objects.filter(player__in=identities, entrant__tournament__format__in=formats)
    own = ("rating", "seed", "is_present", "is_withdrawn", "byes", "finish")
    organised = Tournament.objects.filter(organiser__in=identities, format__in=formats)
    return {
        "tournaments": listed(
            entries.order_by("pk"),
            "",
            **in_format("entrant__tournament__format"),
            tournament="entrant__tournament__slug",
            team="entrant__name",
            **{name: f"entrant__{name}" for name in own},
        ),
        "organised_tournaments": listed(organised, "created_at", tournament="slug", **in_format()),
    }
