"""What staff tell an import. Each field stands for one of the command's options."""

from typing import Any

from django import forms

from ratings.admin.fields import DateField
from ratings.engine.presets import PRESETS
from ratings.importing.admin_door import CHOICES, LABELS, AdminDoor
from ratings.importing.drafts import format_or_draft
from ratings.importing.headers import ROLES, SEVERAL, Columns
from ratings.importing.limits import FILE_TYPES, MAX_FILE_BYTES, MB
from ratings.importing.options import NO_COLUMN, Options, column_field
from ratings.messages.refusals import Refusal
from ratings.models import Format, Upload

_FORMATS = Format.objects.select_related("game")
_OF_RATINGS = ("player", "rating", "deviation")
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


class OptionsForm(forms.Form):
    date_order = forms.ChoiceField(
        choices={"": "As found", **CHOICES["date_order"]},
        help_text="For dates such as 01/02/2024.",
    )
    date = DateField(
        widget=forms.DateInput({"type": "date"}),
    )
    no_header = forms.BooleanField()
    sheet = forms.CharField(max_length=100, help_text="If not the first with results.")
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
    skip_bad_rows = forms.BooleanField(help_text="Import the rest.")
    changes = forms.ChoiceField(
        choices=_CHANGES,
        help_text="If this file was imported before.",
    )

    def __init__(self, upload: Upload, data: Any = None) -> None:
        options = Options(**upload.options)
        changes = "sync" if options.sync else "keep" if options.keep_missing else ""
        columns = {column_field(role): named for role, named in options.columns.items()}
        super().__init__(data, initial={**upload.options, **columns, "changes": changes})
        self._settings = list(self.fields)
        if layout := upload.report.get("table"):
            self._add_columns(layout["headers"], layout["columns"], options)
        for name, field in self.fields.items():
            field.label, field.required = LABELS[name], False

    def _add_columns(self, headers: list[str], found: Columns, options: Options) -> None:
        names = [f"{number}. {header[:40]}" for number, header in enumerate(headers[:200], 1)]
        for role in ROLES:
            if role not in _OF_RATINGS if options.holds_ratings else role in _OF_RATINGS[1:]:
                continue
            automatic = "Not found"
            if role in options.columns:
                automatic = "As found"
            elif role in found:
                automatic = f"As found: {' + '.join(headers[n] for n in found[role])[:40]}"
            numbered = [(str(number), name) for number, name in enumerate(names, 1)]
            choices = [("", automatic), (NO_COLUMN, "None"), *numbered]
            kind = forms.MultipleChoiceField if role in SEVERAL else forms.ChoiceField
            self.fields[column_field(role)] = kind(choices=choices)

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        columns = [field for field in self if field.name not in self._settings]
        return [("Columns", columns), ("Options", [self[name] for name in self._settings])]

    def options(self) -> Options:
        data = dict(self.cleaned_data)
        chosen = {role: data.pop(column_field(role), "") for role in ROLES}
        chosen |= {role: list(filter(None, chosen[role])) for role in SEVERAL}
        columns = {role: named for role, named in chosen.items() if named}
        changes, date = data.pop("changes"), data.pop("date")
        return Options(
            columns=columns,
            date=date.isoformat() if date else "",
            sync=changes == "sync",
            keep_missing=changes == "keep",
            **data,
        )
