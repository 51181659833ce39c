"""The forms with which staff enter and fix results."""

import secrets
from typing import Any

from django import forms
from pydantic import ValidationError

from ratings.admin.confirm import ReasonForm
from ratings.admin.fields import PlayerField, TimeField
from ratings.corrections.fixing import Fix
from ratings.errors import faults_in
from ratings.matches.schema import MAX_DURATION_SECONDS, MatchReport
from ratings.models import Format, Match
from ratings.models.matches import KIND_CHOICES, RESULT_CHOICES

_ENDINGS = {
    "win loss": "The first player won",
    "loss win": "The second player won",
    "draw draw": "A draw",
    "abandoned win": "The first player left",
    "win abandoned": "The second player left",
    "abandoned abandoned": "Both left",
}


def _duration() -> forms.FloatField:
    return forms.FloatField(
        required=False, min_value=0, max_value=MAX_DURATION_SECONDS, help_text="In seconds."
    )


class ResultForm(forms.Form):
    """Its cleaned data also holds the `report`."""

    format = forms.ModelChoiceField(Format.objects.select_related("game"))
    first = PlayerField("First player", help_text="Add someone new under Players first.")
    second = PlayerField("Second player")
    ending = forms.ChoiceField(label="Result", choices=_ENDINGS)
    kind = forms.ChoiceField(choices=KIND_CHOICES)
    ended_at = TimeField(required=False, help_text="Empty for now.")
    duration = _duration()
    # Chosen when the form is shown, so that a double click stores one match.
    match_id = forms.CharField(
        label="Match ID", initial=lambda: f"staff:{secrets.token_hex(6)}", max_length=200
    )

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        sides = zip((data["first"], data["second"]), data["ending"].split(), strict=True)
        match = {key: data[key] for key in ("kind", "ended_at", "duration")} | {
            "id": data["match_id"],
            "participants": [
                {"player": p.external_id, "result": result, "ai_level": p.ai_level}
                for p, result in sides
            ],
        }
        try:
            data["report"] = MatchReport.model_validate(match)
        except ValidationError as error:
            raise forms.ValidationError(list(map(str, faults_in(error)))) from None


class FixForm(ReasonForm):
    """Its cleaned data also holds the `fix`."""

    ended_at = TimeField()
    duration = _duration()

    def __init__(self, data: Any, *, match: Match) -> None:
        super().__init__(data, initial={"ended_at": match.ended_at, "duration": match.duration})
        self.seats = []
        for seat in match.participants.all():
            self.seats.append(name := f"result_{seat.seat}")
            self.fields[name] = forms.ChoiceField(
                label=seat.player.name, choices=RESULT_CHOICES, initial=seat.result
            )
        self.order_fields(self.seats)

    def clean(self) -> None:
        if self.errors.keys() - {"reason"}:
            return
        data = self.cleaned_data
        # Only what was edited: the widget drops fractions of a second, and others may fix it too.
        edited = {name: data[name] for name in self.changed_data if name in data}
        results = [edited.get(name) for name in self.seats]
        data["fix"] = Fix(results, edited.get("ended_at"), edited.get("duration"))
