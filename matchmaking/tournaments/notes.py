"""Telling the organiser what has happened from outside, and announcing rounds and winners."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Note, Tournament
from ratings.journal.outbox import emit
from ratings.models import Event

Kind = Note.Kind


def announce(tournament: Tournament, type: Event.Type, now: datetime, **data: Any) -> None:
    format = tournament.format
    emit(
        type,
        game_id=format.game_id,
        format_id=format.pk,
        now=now,
        tournament=tournament.slug,
        **data,
    )


def tell_organiser(
    tournament: Tournament,
    kind: Note.Kind,
    now: datetime,
    *,
    player_id: int | None = None,
    round: int | None = None,
    table: int | None = None,
) -> None:
    """What they have yet to read is not said twice."""
    about = {"kind": kind.value, "round": round, "table": table}
    if not tournament.notes.filter(is_read=False, player=player_id, **about).exists():
        tournament.notes.create(created_at=now, player_id=player_id, **about)
        announce(tournament, Event.Type.TOURNAMENT_NOTE, now, player_id=player_id, **about)


def unread_notes(tournament: Tournament) -> QuerySet[Note]:
    return tournament.notes.filter(is_read=False).select_related("player").order_by("pk")


def dismiss_notes(tournament: Tournament, *, through: int) -> None:
    """`through` is the key of the last that they saw, so that a newer one stays."""
    tournament.notes.filter(pk__lte=through).update(is_read=True)


def note_in_words(note: Note) -> str:
    """Plain text, which holds a player's name."""
    sentences: dict[str, str] = {
        Kind.BANNED: _("{name} was banned, and has been withdrawn."),
        Kind.ERASED: _("A player was erased, and has been withdrawn."),
        Kind.MERGED: _("Another player was merged with {name}, whose entry stands."),
        Kind.ENTERED_TWICE: _(
            "After a merge {name} was entered twice. The later entry is withdrawn."
        ),
        Kind.RESULT_LOST: _("The result of round {round}, table {table} was voided or removed."),
        Kind.RESULT_CHANGED: _("The result of round {round}, table {table} was corrected."),
        Kind.CANCELLED: _("The game of round {round}, table {table} was cancelled with no result."),
        Kind.DISPUTED: _("A player disputed the result of round {round}, table {table}."),
        Kind.BRACKET_HELD: _("A changed result does not lead to games that were played after it."),
        Kind.NOT_PAIRED: _("Round {round} could not be paired."),
    }
    return sentences[note.kind].format(name=note.player, round=note.round, table=note.table)
