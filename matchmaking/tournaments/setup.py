"""Creating a tournament, changing its settings, and deleting it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from pydantic import Field

from matchmaking.tournaments.advancing import holding
from matchmaking.tournaments.arranging import drop_pairings
from matchmaking.tournaments.models import MAX_NAME_LENGTH, Status, System, Tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.systems import round_robin, swiss
from matchmaking.tournaments.systems.sheet import TieBreak
from ratings.journal.audit import audit
from ratings.matches.schema import Input, Text, Time
from ratings.messages.message import Named
from ratings.messages.refusals import Conflict, Refusal
from ratings.messages.validation import validated
from ratings.models import Format, Player
from ratings.predicting.predictions import shape_in_words

MAX_ENTRANTS, MAX_ROUNDS = 1000, 99
Name = Annotated[Text, Field(max_length=MAX_NAME_LENGTH)]
Slug = Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]+$", max_length=50)]
Worth = Annotated[float, Field(ge=0, le=99)]

_TIE_BREAKS: dict[str, tuple[TieBreak, ...]] = {
    System.SWISS: swiss.TIE_BREAKS,
    System.ROUND_ROBIN: round_robin.TIE_BREAKS,
}
_POINTS = ("win_points", "draw_points", "loss_points", "bye_points")
_FIXED_AT_THE_START = ("system", "cycles", "best_of", "third_place")


class Settings(Input):
    """A setting that its system has no use for has no effect."""

    name: Name
    system: System
    starts_at: Time | None = Field(None, description="Only shown. The organiser starts it.")
    rounds: int | None = Field(
        None,
        ge=1,
        le=MAX_ROUNDS,
        description="Of a Swiss, by default enough to find a winner, or of a club night, which "
        "otherwise goes on until it is ended. The other systems work out their own.",
    )
    team_size: int | None = Field(
        None, ge=1, le=100, description="The players on a side, where the format allows a choice."
    )
    courts: int | None = Field(None, ge=1, le=MAX_ENTRANTS, description="Of a club night.")
    cycles: int = Field(1, ge=1, le=2, description="How often a round robin goes round.")
    best_of: int = Field(1, ge=1, le=99, description="Of each series in a knockout.")
    third_place: bool = Field(False, description="A single knockout has a match for third.")
    sign_up: bool = Field(True, description="Members can enter themselves.")
    check_in: bool = Field(False, description="An entrant is absent until marked present.")
    win_points: Worth = 1
    draw_points: Worth | None = Field(None, description="By default, halfway from a loss to a win.")
    loss_points: Worth = 0
    bye_points: Worth | None = Field(None, description="For a requested bye: by default a draw's.")
    tie_breaks: list[TieBreak] | None = Field(
        None, max_length=len(TieBreak), description="In order."
    )


class NewTournament(Settings):
    id: Slug = Field(description="Your own, unique within the format.")


def create_tournament(
    *,
    format: Format,
    values: Mapping[str, Any],
    actor: str,
    now: datetime,
    organiser: Player | None = None,
) -> tuple[Tournament, bool]:
    """The tournament, and whether it is new. `values` are those of `NewTournament`."""
    asked = validated(NewTournament, values)
    fields = _as_stored(format, asked)
    try:
        with transaction.atomic():
            tournament = format.tournaments.create(
                slug=asked.id, organiser=organiser, created_at=now, **fields
            )
            log(tournament, "create tournament", actor, now)
    except IntegrityError:
        tournament = format.tournaments.get(slug=asked.id)
        if any(getattr(tournament, name) != value for name, value in fields.items()):
            raise Conflict(
                "tournament_id_taken",
                _("There is already a tournament {id!r}."),
                id=asked.id,
                field="id",
            ) from None
        return tournament, False
    return tournament, True


def change_settings(
    tournament: Tournament, changes: Mapping[str, Any], *, actor: str, now: datetime
) -> None:
    with holding(tournament, now):
        values = {name: getattr(tournament, name) for name in Settings.model_fields}
        if changes.get("system", tournament.system) != tournament.system:
            values["tie_breaks"] = None
        fields = _as_stored(tournament.format, validated(Settings, values | dict(changes)))
        changed = {name: new for name, new in fields.items() if new != getattr(tournament, name)}
        _check_changes(tournament, changed)
        for name, value in changed.items():
            setattr(tournament, name, value)
        if changed:
            tournament.save(update_fields=list(changed))
            log(tournament, "change tournament", actor, now, changed=sorted(changed))


def delete_tournament(tournament: Tournament, *, actor: str, now: datetime) -> None:
    with holding(tournament, now):
        if any(one.is_played for one in Scoreboard(tournament).pairings.values()):
            raise Conflict(
                "tournament_has_results", _("Games have been played in it, so end it instead.")
            )
        drop_pairings(tournament.pairings.all(), now)
        log(tournament, "delete tournament", actor, now)
        tournament.delete()


def log(tournament: Tournament, action: str, actor: str, now: datetime, **details: Any) -> None:
    reason, format = "As its organiser.", tournament.format
    audit(
        action,
        actor=actor,
        reason=reason,
        now=now,
        format=format,
        tournament=tournament.slug,
        **details,
    )


def check_team_size(format: Format, size: int, field: str) -> None:
    if not format.rules.allows_shape([size, size]):
        raise Refusal(
            "tournament_misfits_format",
            _("That would be {size} against {size}, but a game here has {shape}."),
            size=size,
            shape=shape_in_words(format.rules),
            field=field,
        )


def _as_stored(format: Format, settings: Settings) -> dict[str, Any]:
    """With every default filled in."""
    fields = settings.model_dump(include=set(Settings.model_fields))
    system, sizes = settings.system, format.rules.team_size
    check_team_size(format, settings.team_size or sizes.least, "team_size")
    # Otherwise the first entrant decides it.
    if system == System.SOCIAL or sizes.least == sizes.most:
        fields["team_size"] = settings.team_size or sizes.least
    if system not in (System.SWISS, System.SOCIAL):
        fields["rounds"] = None
    return fields | _points(settings) | {"tie_breaks": _tie_breaks(settings)}


def _points(settings: Settings) -> dict[str, float]:
    win, loss = settings.win_points, settings.loss_points
    draw = round((win + loss) / 2, 1) if settings.draw_points is None else settings.draw_points
    bye = draw if settings.bye_points is None else settings.bye_points
    values = (win, draw, loss, bye)
    if not (loss <= draw < win and bye <= win) or any(round(one, 1) != one for one in values):
        raise Refusal(
            "bad_points",
            _(
                "Give points in tenths, with a win above a draw and a loss no higher than a draw. "
                "A bye scores at most a win."
            ),
            field="win_points",
        )
    return dict(zip(_POINTS, values, strict=True))


def _tie_breaks(settings: Settings) -> list[str]:
    usual = _TIE_BREAKS.get(settings.system, ())
    order = usual if settings.tie_breaks is None or not usual else settings.tie_breaks
    if settings.system == System.ROUND_ROBIN and not set(order) <= set(usual):
        raise Refusal(
            "buchholz_in_round_robin",
            _("Buchholz cannot break a tie in a round robin, where all meet the same opponents."),
            field="tie_breaks",
        )
    return [one.value for one in dict.fromkeys(order)]


def _check_changes(tournament: Tournament, changed: Mapping[str, Any]) -> None:
    is_social = (tournament.system, changed.get("system")) == (System.SOCIAL, None)
    fixed: list[str] = []
    if tournament.status != Status.REGISTERING:
        fixed += _FIXED_AT_THE_START
    if not is_social and tournament.entrants.exists():
        fixed.append("team_size")
        if tournament.team_size != 1 and System.SOCIAL in (
            tournament.system,
            changed.get("system"),
        ):
            fixed.append("system")
    for name in fixed:
        if name in changed:
            raise Conflict(
                "setting_is_fixed",
                _("It is too late to change {setting}."),
                setting=Named(name),
                field=name,
            )
    rounds = changed.get("rounds", tournament.rounds)
    if (rounds or tournament.system == System.SWISS) and (rounds or 0) < tournament.round:
        raise already_paired(tournament.round, "rounds")


def already_paired(round: int, field: str) -> Conflict:
    return Conflict(
        "round_already_paired",
        _("Round {round} has been paired already."),
        round=round,
        field=field,
    )
