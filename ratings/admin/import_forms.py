"""What staff tell an import. Each field stands for one of the command's options."""

from typing import Any

from django import forms

from ratings.admin.fields import DateField
from ratings.admin.import_table import TableForm
from ratings.engine.presets import PRESETS
from ratings.importing.admin_door import CHOICES, LABELS, AdminDoor
from ratings.importing.drafts import format_or_draft
from ratings.importing.limits import FILE_TYPES, MAX_FILE_BYTES, MB
from ratings.importing.options import Options
from ratings.messages.refusals import Refusal
from ratings.models import Format, Upload

_FORMATS = Format.objects.select_related("game")
_CHANGES = {"": "Stop and list them", "sync": "Void them", "keep": "Keep them: it is another file"}


class UploadForm(forms.Form):
    format = forms.ModelChoiceField(_FORMATS, required=False)
    new_format = forms.CharField(
        label="Or a new one",
        required=False,
        max_length=200,
        help_text="Such as chess/club. It takes its sides and teams from the file.",
    )
    preset = forms.ChoiceField(
        label=LABELS["preset"], required=False, choices={name: name for name in PRESETS}
    )
    file = forms.FileField(
        max_length=255,
        help_text=f"{FILE_TYPES}, up to {MAX_FILE_BYTES // MB} MB. "
        "You will see a preview before anything is stored.",
    )
    holds_ratings = forms.BooleanField(label=LABELS["holds_ratings"], required=False)

    def __init__(self, *args: Any, may_add_format: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not may_add_format:
            del self.fields["new_format"], self.fields["preset"]
            self.fields["format"].required = True

    def clean(self) -> None:
        data = self.cleaned_data
        if not self.errors and bool(data["format"]) == bool(data.get("new_format")):
            self.add_error("format", "Choose a format or name a new one, but not both.")
        elif data.get("new_format"):
            try:
                format_or_draft(data["new_format"], data.get("preset"))
            except Refusal as refusal:
                self.add_error("new_format", AdminDoor().word(refusal.message))


class OptionsForm(TableForm):
    date_order = forms.ChoiceField(
        choices={"": "As found", **CHOICES["date_order"]},
        help_text="For dates such as 01/02/2024.",
    )
    date = DateField(
        widget=forms.DateInput({"type": "date"}),
    )
    no_header = forms.BooleanField()
    sheet = forms.CharField(max_length=100, help_text="If several have results.")
    only = forms.CharField(max_length=200, help_text="If the file has several.")
    encoding = forms.CharField(max_length=40, help_text="If it is not Unicode.")
    split = forms.CharField(
        max_length=20,
        strip=False,
        help_text="If a cell has several, such as +.",
    )
    duration_clock = forms.ChoiceField(
        choices={"": "As found", **CHOICES["duration_clock"]},
        help_text="For durations such as 12:30.",
    )
    lowest_wins = forms.BooleanField()
    ai_level = forms.IntegerField(
        min_value=0, max_value=1000, help_text="Makes a table's players AIs."
    )
    starting_ratings = forms.BooleanField(help_text="From columns such as White Elo.")
    holds_ratings = forms.BooleanField()
    members = forms.ChoiceField(
        choices={"": "Stop and ask", "same": "Mean those members", "different": "Are other people"},
        help_text="If a member has chosen a name that is in the file.",
    )
    same_day = forms.ChoiceField(
        choices={
            "": "Stop and ask",
            "same": "Are the same: pass over",
            "different": "Are other games: import",
        },
        help_text="If a match entered here has a row's day, players and outcome, but another time.",
    )
    mirrored = forms.ChoiceField(
        choices={"": "Stop and ask", **CHOICES["mirrored"]},
        help_text="If each match is listed once for each side.",
    )
    skip_bad_rows = forms.BooleanField(help_text="Import the rest.")
    changes = forms.ChoiceField(
        choices=_CHANGES,
        help_text="If this file was imported before.",
    )

    def __init__(self, upload: Upload, data: Any = None) -> None:
        options = Options(**upload.options)
        changes = "sync" if options.sync else "keep" if options.keep_missing else ""
        initial = {**upload.options, "changes": changes}
        super().__init__(upload.report.get("table") or {}, options, data, initial)
        if sheets := upload.report.get("sheets"):
            self.fields["sheet"] = forms.ChoiceField(
                choices=[("", "As found"), *zip(sheets, sheets, strict=True)]
            )
        for name in self.base_fields:
            self.fields[name].label, self.fields[name].required = LABELS[name], False

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields]

    def options(self) -> Options:
        data = {name: self.cleaned_data[name] for name in self.base_fields}
        changes, date = data.pop("changes"), data.pop("date")
        return Options(
            # Another sheet has other columns.
            columns=self.columns() if data["sheet"] == self._options.sheet else {},
            words=self.words(),
            afresh=self._options.afresh,
            date=date.isoformat() if date else "",
            sync=changes == "sync",
            keep_missing=changes == "keep",
            **data,
        )
