"""The forms with which staff enter and fix results."""

import secrets
from typing import Any

from django import forms
from pydantic import ValidationError

from ratings.admin.confirm import ReasonForm
from ratings.admin.fields import PlayerField, TimeField
from ratings.admin.seat_fields import MatchLayout, detail_fields, duration_field, seat_fields
from ratings.corrections.fixing import DETAIL_FIELDS, SEAT_FIELDS, Fix
from ratings.errors import Fault, faults_in
from ratings.matches.schema import MatchReport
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

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields |= detail_fields()

    def add_report(self, participants: list[dict[str, Any]]) -> None:
        data = self.cleaned_data
        match = {key: data[key] for key in ("kind", "ended_at", "duration", *DETAIL_FIELDS)}
        try:
            data["report"] = MatchReport.model_validate(
                match | {"id": data["match_id"], "participants": participants}
            )
        except ValidationError as error:
            raise forms.ValidationError(list(map(_in_words, faults_in(error)))) from None


def _in_words(fault: Fault) -> str:
    """A fault in a participant's field names them, so their index would only confuse."""
    match fault.path:
        case ("participants", int(), field):
            return f"The {field} {fault.message}."
        case ("participants",):
            return f"{fault.message[0].upper()}{fault.message[1:]}."
    return str(fault)


def _participant(player: Player, **values: Any) -> dict[str, Any]:
    return {"player": player.external_id, "ai_level": player.ai_level, **values}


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
                _participant(
                    data[who],
                    result=result,
                    score=data[f"{who}_score"],
                    advantage=data["advantage"] == who,
                )
                for who, result in zip(("first", "second"), data["ending"].split(), strict=True)
            ]
        )


class SidesForm(_EntryForm):
    """A match of any shape. Rows that are left empty are ignored."""

    def __init__(self, data: Any, *, rows: int) -> None:
        super().__init__(data)
        self.seats = [f"player {seat + 1}" for seat in range(rows)]
        for seat, whose in enumerate(self.seats):
            player = self.fields[f"player_{seat}"] = PlayerField(whose.title(), required=False)
            player.widget.attrs["aria-label"] = player.label
            self.fields |= seat_fields(seat, whose)

    def clean(self) -> None:
        data, participants = self.cleaned_data, []
        for seat in range(len(self.seats)):
            values = {field: data.get(f"{field}_{seat}") for field in SEAT_FIELDS}
            if player := data.get(f"player_{seat}"):
                participants.append(
                    _participant(player, **values | {"result": values["result"] or None})
                )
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
        seats = match.participants.all()
        self.seats = [seat.player.name_and_id for seat in seats]
        for seat, whose in zip(seats, self.seats, strict=True):
            self.fields |= seat_fields(seat.seat, whose)
            self.initial.update({f"{f}_{seat.seat}": getattr(seat, f) for f in SEAT_FIELDS})

    def clean(self) -> None:
        if self.errors.keys() - {"reason"}:
            return
        data = self.cleaned_data
        # Only what was edited: the widget drops fractions of a second, and others may fix it too.
        edited = {name: data[name] for name in self.changed_data if name in data}
        data["fix"] = Fix(
            ended_at=edited.get("ended_at"),
            duration=edited.get("duration"),
            seats={
                seat: {f: edited[f"{f}_{seat}"] for f in SEAT_FIELDS if f"{f}_{seat}" in edited}
                for seat in range(len(self.seats))
            },
            details={name: edited[name] for name in DETAIL_FIELDS if name in edited},
        )
