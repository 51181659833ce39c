"""What staff tell an import. Each field stands for one of the command's options."""

from typing import Any

from django import forms

from ratings.admin.fields import DateField
from ratings.importing.columns import NO_COLUMN, ROLES
from ratings.importing.files import MAX_FILE_BYTES, MB
from ratings.importing.options import DATE_ORDERS, Options
from ratings.models import Format, Upload

_FORMATS = Format.objects.select_related("game")
_CHANGES = {"": "Stop and list them", "sync": "Void them", "keep": "Keep them: it is another file"}


class UploadForm(forms.Form):
    format = forms.ModelChoiceField(_FORMATS)
    file = forms.FileField(
        max_length=255,
        help_text=f"CSV, TSV, xlsx, ods, JSON or JSON Lines, up to {MAX_FILE_BYTES // MB} MB. "
        "You will see a preview before anything is stored.",
    )


class OptionsForm(forms.Form):
    date_order = forms.ChoiceField(
        choices=[
            ("", "As found"),
            *((k, f"{v.capitalize()} ({k})") for k, v in DATE_ORDERS.items()),
        ],
        help_text="For dates such as 01/02/2024.",
    )
    date = DateField(
        label="Date of every row",
        widget=forms.DateInput({"type": "date"}),
        help_text="For a file without dates.",
    )
    no_header = forms.BooleanField(label="The first row is a match")
    sheet = forms.CharField(max_length=100, help_text="If not the first with results.")
    encoding = forms.CharField(max_length=40, help_text="If accents look wrong.")
    skip_bad_rows = forms.BooleanField(help_text="Import the rest.")
    changes = forms.ChoiceField(
        label="Rows since edited or removed",
        choices=_CHANGES,
        help_text="If this file was imported before.",
    )

    def __init__(self, upload: Upload, data: Any = None) -> None:
        options = Options(**upload.options)
        changes = "sync" if options.sync else "keep" if options.keep_missing else ""
        columns = {f"column_{role}": column for role, column in options.columns.items()}
        super().__init__(data, initial={**upload.options, **columns, "changes": changes})
        self._settings = list(self.fields)
        if layout := upload.report.get("layout"):
            self._add_columns(layout["headers"], layout["columns"], options)
        for field in self.fields.values():
            field.required = False

    def _add_columns(self, headers: list[str], found: dict[str, int], options: Options) -> None:
        names = [f"{number}. {header[:40]}" for number, header in enumerate(headers[:200], 1)]
        for role, label in ROLES.items():
            automatic = "Not found"
            if role in options.columns:
                automatic = "As found"
            elif role in found:
                automatic = f"As found: {headers[found[role]][:40]}"
            numbered = [(str(number), name) for number, name in enumerate(names, 1)]
            choices = [("", automatic), (NO_COLUMN, "None"), *numbered]
            self.fields[f"column_{role}"] = forms.ChoiceField(label=label, choices=choices)

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        columns = [field for field in self if field.name not in self._settings]
        return [("Columns", columns), ("Options", [self[name] for name in self._settings])]

    def options(self) -> Options:
        data = dict(self.cleaned_data)
        columns = {role: column for role in ROLES if (column := data.pop(f"column_{role}", ""))}
        changes, date = data.pop("changes"), data.pop("date")
        return Options(
            columns=columns,
            date=date.isoformat() if date else "",
            sync=changes == "sync",
            keep_missing=changes == "keep",
            **data,
        )
