"""The forms with which staff enter and fix results."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import capfirst
from pydantic import ValidationError

from ratings.admin.confirm import ReasonForm
from ratings.admin.fields import PlayerField, TimeField
from ratings.admin.seat_fields import MatchLayout, detail_fields, duration_field, seat_fields
from ratings.admin.slips import slips_in
from ratings.corrections.fixing import DETAIL_FIELDS, SEAT_FIELDS, Fix
from ratings.engine.moments import to_moment
from ratings.matches.schema import MatchReport, read_time
from ratings.messages.doors import FormDoor
from ratings.messages.message import Fault
from ratings.messages.validation import faults_in
from ratings.models import Format, Match, Player
from ratings.models.matches import KIND_CHOICES

_ENDINGS = {
    "win loss": "The first player won",
    "loss win": "The second player won",
    "draw draw": "A draw",
    "abandoned win": "The first player left",
    "win abandoned": "The second player left",
    "abandoned abandoned": "Both left",
}


class _EntryForm(MatchLayout):
    """Its cleaned data also holds the `report`."""

    format = forms.ModelChoiceField(Format.objects.select_related("game"))
    kind = forms.ChoiceField(choices=KIND_CHOICES)
    ended_at = TimeField(required=False, help_text="Empty for now.")
    duration = duration_field()
    # Chosen when the form is shown, so that a double click stores one match.
    match_id = forms.CharField(
        label="Match ID", initial=lambda: f"staff:{secrets.token_hex(6)}", max_length=200
    )

    def __init__(self, data: Any, *, query: Mapping[str, str]) -> None:
        """The page's `query` may hold what `carried_over` gave."""
        super().__init__(data, initial={"format": query.get("format")})
        with suppress(ValueError):
            self.initial["ended_at"] = read_time(query.get("ended_at"))
        self.fields |= detail_fields()

    def add_report(self, seats: list[tuple[Player, dict[str, Any]]]) -> None:
        data = self.cleaned_data
        participants = [
            {"player": player.external_id, "ai_level": player.ai_level, **values}
            for player, values in seats
        ]
        match = {key: data[key] for key in ("kind", "ended_at", "duration", *DETAIL_FIELDS)}
        try:
            data["report"] = MatchReport.model_validate(
                match | {"id": data["match_id"], "participants": participants}
            )
        except ValidationError as error:
            door = FormDoor(self, {"id": "Match ID"})
            raise forms.ValidationError(
                [_in_words(fault, door) for fault in faults_in(error)]
            ) from None
        rules = data["format"].rulebook.at(to_moment(data["ended_at"] or timezone.now()))
        self.ask_about(slips_in(seats, rules))


def carried_over(data: dict[str, Any]) -> dict[str, str]:
    """The query that opens the next entry form on this one's format and date."""
    when = data["ended_at"]
    return {"format": str(data["format"].pk), "ended_at": when.isoformat() if when else ""}


def _in_words(fault: Fault, door: FormDoor) -> str:
    """A fault in a participant's field names them, so their index would only confuse."""
    match fault.path:
        case ("participants", int(), field):
            return f"The {field} {door.word(fault.message)}."
        case ("participants",):
            return f"{capfirst(door.word(fault.message))}."
    return door.word(fault)


class ResultForm(_EntryForm):
    """One against one, in as few fields as that takes."""

    first = PlayerField("First player", help_text="Add someone new under Players first.")
    second = PlayerField("Second player")
    ending = forms.ChoiceField(label="Result", choices=_ENDINGS)
    first_score = forms.FloatField(required=False, help_text="Shown, and never rated.")
    second_score = forms.FloatField(required=False)
    advantage = forms.ChoiceField(
        required=False,
        choices=[("", "Neither"), ("first", "The first"), ("second", "The second")],
        help_text="Who played at home, or moved first.",
    )

    field_order = ["format", "first", "second", "ending"]
    folded = ("first_score", "second_score", "advantage", *DETAIL_FIELDS)

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.add_report(
            [
                (
                    data[who],
                    {
                        "result": result,
                        "score": data[f"{who}_score"],
                        "advantage": data["advantage"] == who,
                    },
                )
                for who, result in zip(("first", "second"), data["ending"].split(), strict=True)
            ]
        )


def _player_field(seat: int, may_be_erased: bool = False) -> PlayerField:
    field = PlayerField(f"Player {seat + 1}", required=False, may_be_erased=may_be_erased)
    field.widget.attrs["aria-label"] = field.label
    return field


class SidesForm(_EntryForm):
    """A match of any shape. Rows that are left empty are ignored."""

    def __init__(self, data: Any, *, query: Mapping[str, str], rows: int) -> None:
        super().__init__(data, query=query)
        self.seats = [f"player {seat + 1}" for seat in range(rows)]
        for seat, whose in enumerate(self.seats):
            self.fields[f"player_{seat}"] = _player_field(seat)
            self.fields |= seat_fields(seat, whose)

    def clean(self) -> None:
        data, participants = self.cleaned_data, []
        for seat in range(len(self.seats)):
            values = {field: data.get(f"{field}_{seat}") for field in SEAT_FIELDS}
            if player := data.get(f"player_{seat}"):
                participants.append((player, values | {"result": values["result"] or None}))
                for field in SEAT_FIELDS:  # so that an error in this row names them
                    self[f"{field}_{seat}"].label = f"{field.title()} of {player.name_and_id}"
            elif any(values.values()) and not self.has_error(f"player_{seat}"):
                self.add_error(f"player_{seat}", "Choose a player, or empty this row.")
        if self.errors:
            return
        if len(participants) < 2:
            raise forms.ValidationError("Choose at least two players.")
        self.add_report(participants)


class FixForm(MatchLayout, ReasonForm):
    """Its cleaned data also holds the `fix`."""

    ended_at = TimeField()
    duration = duration_field()

    def __init__(self, data: Any, *, match: Match) -> None:
        initial = {name: getattr(match, name) for name in ("ended_at", "duration", *DETAIL_FIELDS)}
        super().__init__(data, initial=initial)
        self.fields |= detail_fields()
        self.match, seats = match, match.participants.all()
        self.seats = [seat.player.name_and_id for seat in seats]
        for seat, whose in zip(seats, self.seats, strict=True):
            self.fields[f"player_{seat.seat}"] = _player_field(seat.seat, seat.player.is_erased)
            self.initial[f"player_{seat.seat}"] = seat.player_id
            self.fields |= seat_fields(seat.seat, whose)
            self.initial.update({f"{f}_{seat.seat}": getattr(seat, f) for f in SEAT_FIELDS})

    def clean(self) -> None:
        if self.errors.keys() - {"reason"}:
            return
        data = self.cleaned_data
        # Only what was edited: the widget drops fractions of a second, and others may fix it too.
        edited = {name: data[name] for name in self.changed_data if name in data}
        data["fix"] = Fix(
            ended_at=edited["ended_at"].astimezone(UTC) if "ended_at" in edited else None,
            duration=edited.get("duration"),
            clears_duration="duration" in edited and edited["duration"] is None,
            players={
                seat: player.external_id
                for seat in range(len(self.seats))
                if (player := edited.get(f"player_{seat}"))
            },
            seats={
                seat: {f: edited[f"{f}_{seat}"] for f in SEAT_FIELDS if f"{f}_{seat}" in edited}
                for seat in range(len(self.seats))
            },
            details={name: edited[name] for name in DETAIL_FIELDS if name in edited},
        )
        self._ask_about_new_slips()

    def _ask_about_new_slips(self) -> None:
        data, seats = self.cleaned_data, self.match.participants.all()
        rules = self.match.format.rulebook.at(to_moment(data["ended_at"]))
        stored = [(seat.player, {f: getattr(seat, f) for f in SEAT_FIELDS}) for seat in seats]
        # The players are left as they were, since a fix refuses to seat anyone twice.
        typed = [(s.player, {f: data[f"{f}_{s.seat}"] for f in SEAT_FIELDS}) for s in seats]
        known, slips = slips_in(stored, rules), slips_in(typed, rules)
        self.ask_about([slip for slip in slips if slip not in known])
