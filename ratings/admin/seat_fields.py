"""What the entry and Fix forms share: a table with a row per participant, and a match's details."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django import forms
from pydantic import TypeAdapter, ValidationError

from ratings.admin.slips import SlipCheck, question_about
from ratings.corrections.fixing import DETAIL_FIELDS, SEAT_FIELDS
from ratings.matches.json_input import NotJson, read_json
from ratings.matches.schema import MAX_DURATION_SECONDS, Metadata, Part, Place, Stats, Text
from ratings.messages.doors import FormDoor
from ratings.messages.validation import faults_in
from ratings.models.matches import RESULT_CHOICES


def _checked(kind: Any, value: Any) -> Any:
    """Validate the value as the API does."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problem = FormDoor().word(faults_in(error)[0].message)
        raise forms.ValidationError(f"This {problem}.") from None


def _text(**options: Any) -> forms.CharField:
    checks = [lambda text: _checked(Text, text)]
    return forms.CharField(required=False, empty_value=None, validators=checks, **options)


class _JsonField(forms.CharField):
    def __init__(self, kind: Any, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.kind = kind

    def clean(self, value: Any) -> dict[str, Any] | None:
        if not (text := super().clean(value)):
            return None
        try:
            return _checked(self.kind, read_json(text))
        except NotJson as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None


def duration_field() -> forms.FloatField:
    return forms.FloatField(
        required=False, min_value=0, max_value=MAX_DURATION_SECONDS, help_text="In seconds."
    )


def detail_fields() -> dict[str, forms.Field]:
    return {
        "score_text": _text(label="Score as text", help_text="Such as 6-4 3-6 7-5."),
        "event": _text(help_text="The tournament, league or evening."),
        "metadata": _JsonField(
            Metadata,
            widget=forms.Textarea({"rows": 2}),
            help_text="A JSON object of up to 4 kB, shown only to staff and the game's keys.",
        ),
    }


def seat_fields(seat: int, whose: str) -> dict[str, forms.Field]:
    fields = {
        "result": forms.ChoiceField(choices=[("", "–"), *RESULT_CHOICES], required=False),
        "team": _text(),
        "place": forms.IntegerField(required=False, validators=[lambda n: _checked(Place, n)]),
        "advantage": forms.BooleanField(required=False),
        "score": forms.FloatField(required=False),
        "substitute": forms.BooleanField(required=False),
        "part": forms.FloatField(required=False, validators=[lambda n: _checked(Part, n)]),
        "party": _text(),
        "stats": _JsonField(Stats),
    }
    for name, field in fields.items():
        field.label = field.widget.attrs["aria-label"] = f"{name.title()} of {whose}"
    return {f"{name}_{seat}": field for name, field in fields.items()}


class Row(NamedTuple):
    player: forms.BoundField
    cells: dict[str, forms.BoundField]  # by column


class MatchLayout(forms.Form):
    """Lays a form out as its rows of `seats`, its usual fields, and those that are `folded`."""

    staff_template = "admin/match_fields.html"
    columns = tuple(SEAT_FIELDS)
    folded: Sequence[str] = DETAIL_FIELDS
    seats: Sequence[Any] = ()  # whose each row is
    question: SlipCheck | None = None

    def ask_about(self, slips: list[str]) -> None:
        """Hold the form back until its sender has said that these are meant."""
        self.question = question_about(slips, self.data.get("is_meant"))
        if self.question and not self.question.is_answered:
            self.add_error(None, "Nothing is stored yet. Correct this, or tick that it is right.")

    def rows(self) -> Iterator[Row]:
        for seat in range(len(self.seats)):
            cells = {column: self[f"{column}_{seat}"] for column in self.columns}
            yield Row(self[f"player_{seat}"], cells)

    def wrong_cells(self) -> list[forms.BoundField]:
        return [field for field in self if field.errors and _is_cell(field)]

    def usual_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not _is_cell(field) and field.name not in self.folded]

    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.folded]

    def is_unfolded(self) -> bool:
        return any(field.errors or field.value() for field in self.folded_fields())


def _is_cell(field: forms.BoundField) -> bool:
    return field.name.rpartition("_")[2].isdecimal()
