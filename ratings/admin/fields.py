"""Form fields that several admin pages share."""

from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminSplitDateTime, AutocompleteSelect

from ratings.db.primary_keys import possible_keys
from ratings.matches.schema import YEARS
from ratings.models import Participant, Player

# Not Django's own, which takes 01/12/2026 for January, as half the world does not.
_DATE_FORMATS = ["%Y-%m-%d", "%Y/%m/%d"]
_DATE_FORMATS += [
    order.format(month) for month in ("%b", "%B") for order in ("%d {} %Y", "{} %d %Y", "{} %d, %Y")
]
_DATE_ADVICE = (
    "Write the date as 2026-12-01 or 1 Dec 2026, so that day and month cannot be confused."
)


class DateField(forms.DateField):
    input_formats = _DATE_FORMATS
    default_error_messages = {"invalid": _DATE_ADVICE}


class TimeField(forms.SplitDateTimeField):
    """A date, with a time that is midnight unless given."""

    widget = AdminSplitDateTime

    def __init__(self, **options: Any) -> None:
        advice = {"invalid_date": _DATE_ADVICE}
        super().__init__(input_date_formats=_DATE_FORMATS, error_messages=advice, **options)

    def clean(self, value: Any) -> datetime | None:
        day, clock = value or (None, None)
        when = super().clean([day, clock or (time.min if day else None)])
        try:
            if when and when.astimezone(UTC).year < YEARS.start:
                raise OverflowError
        except OverflowError:
            raise forms.ValidationError("The date must be in a year from 1000 to 9999.") from None
        return when


class Picker(AutocompleteSelect):
    """Django's own looks up whatever was sent, even when the form has refused it."""

    def optgroups(self, name: str, value: Any, attrs: Any = None) -> Any:
        keys = possible_keys(self.field.related_model, value)
        return super().optgroups(name, list(map(str, keys)), attrs)


class PlayerField(forms.ModelChoiceField):
    def __init__(self, label: str, *, may_be_erased: bool = False, **options: Any) -> None:
        """With `may_be_erased`, the change itself decides. An erased player is never offered."""
        self._may_be_erased = may_be_erased
        widget = Picker(Participant._meta.get_field("player"), admin.site)
        super().__init__(
            Player.objects.filter(merged_into=None), label=label, widget=widget, **options
        )

    def validate(self, player: Player | None) -> None:
        super().validate(player)
        if player and player.is_erased and not self._may_be_erased:
            raise forms.ValidationError("This player is erased. Choose another.")

    def label_from_instance(self, player: Any) -> str:
        return player.name_and_id
