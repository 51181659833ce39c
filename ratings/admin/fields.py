"""Form fields that several admin pages share."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminSplitDateTime, AutocompleteSelect

from ratings.models import Participant, Player


class TimeField(forms.SplitDateTimeField):
    """A date, with a time that is midnight unless given."""

    widget = AdminSplitDateTime

    def clean(self, value: Any) -> datetime | None:
        day, clock = value or (None, None)
        return super().clean([day, clock or (time.min if day else None)])


class PlayerField(forms.ModelChoiceField):
    def __init__(self, label: str, **options: Any) -> None:
        widget = AutocompleteSelect(Participant._meta.get_field("player"), admin.site)
        super().__init__(
            Player.objects.filter(merged_into=None), label=label, widget=widget, **options
        )

    def label_from_instance(self, player: Any) -> str:
        return player.name_and_id
