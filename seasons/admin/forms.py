"""Admin's forms for a season."""

from copy import copy
from typing import Any

from django import forms

from ratings.admin.confirm import ReasonForm
from ratings.admin.fields import TimeField
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Conflict, Refusal
from seasons.schedule import check_season, lock_schedule, lock_season


class DatesForm(ReasonForm):
    starts_at = TimeField()
    ends_at = TimeField()

    def clean(self) -> None:
        # The widget drops fractions of a second, which must not count as a new date.
        self.cleaned_data |= {k: v for k, v in self.initial.items() if k not in self.changed_data}


class SeasonForm(forms.ModelForm):
    """It stores only what was edited on the page, however long that has been open.

    Admin validates and saves in one transaction, so the locks taken here cover both.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items() if self.instance.pk else ():
            field.show_hidden_initial = not self.is_bound or self._was_shown(name)

    def clean(self) -> None:
        if self.errors:
            return
        try:
            if self.instance.pk:
                lock_season(self.instance)
                self.cleaned_data = {name: self._value_to_store(name) for name in self.fields}
            else:
                lock_schedule(self.cleaned_data["game"].pk)
            season = copy(self.instance)
            for name, value in self.cleaned_data.items():
                setattr(season, name, value)
            check_season(season)
        except Refusal as refusal:
            raise forms.ValidationError(FormDoor(self).word(refusal.message)) from None

    def _was_shown(self, name: str) -> bool:
        return self.add_initial_prefix(name) in self.data

    def _value_to_store(self, name: str) -> Any:
        stored, typed = getattr(self.instance, name), self.cleaned_data[name]
        if name not in self.changed_data:
            return stored
        shown = self.data.get(self.add_initial_prefix(name), stored)
        if self.fields[name].has_changed(stored, shown):
            if name == "repeat_months" and stored is None:
                self._check_repetition_has_not_moved()
            if typed != stored:
                raise Conflict(
                    "field_outdated",
                    "{label} was changed after you opened this page. Open it again.",
                    label=self.fields[name].label,
                )
        return typed

    def _check_repetition_has_not_moved(self) -> None:
        later = self.instance.game.seasons.filter(starts_at__gt=self.instance.starts_at)
        if heir := later.exclude(repeat_months=None).last():
            raise Conflict(
                "repetition_moved",
                "The repetition has passed on to {season}. Change it there.",
                season=heir.name,
            )
