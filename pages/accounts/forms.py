from collections import Counter
from typing import Any

from allauth.account.forms import SignupForm
from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from ratings.accounts.links import unclaimed_players
from ratings.accounts.names import NAME_IS_TAKEN, is_taken
from ratings.accounts.players import ensure_player
from ratings.accounts.record_requests import ask_for_record, find_unclaimed
from ratings.formats.registry import MAX_NAME_LENGTH
from ratings.messages.refusals import Refusal
from ratings.models import Player
from ratings.models.names import searchable
from ratings.models.players import MAX_ID_LENGTH

_MOST_LISTED = 200


class RecordField(forms.CharField):
    """A player without an account: chosen from a list in a club, and typed on a large ladder."""

    def __init__(self) -> None:
        players = list(unclaimed_players()[: _MOST_LISTED + 1])
        self.has_players = bool(players)
        is_listed = len(players) <= _MOST_LISTED
        super().__init__(
            label="This is me",
            required=False,
            max_length=MAX_ID_LENGTH,
            widget=forms.Select(choices=_choices(players)) if is_listed else None,
            help_text=f"Played here before? {'Choose' if is_listed else 'Type'} your name on the "
            "ladder. That record becomes yours when staff approve.",
        )

    def clean(self, value: Any) -> Player | None:
        text = super().clean(value)
        try:
            return find_unclaimed(text) if text else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


def _choices(players: list[Player]) -> list[tuple[str, str]]:
    bearers = Counter(player.folded_name for player in players)
    return [("", "I am new here")] + [
        (p.external_id, p.name if bearers[p.folded_name] == 1 else p.name_and_id)
        for p in sorted(players, key=lambda p: p.folded_name)
    ]


class PlayerSignupForm(SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (record := RecordField()).has_players:
            self.fields["record"] = record

    def clean(self) -> dict[str, Any]:
        """The username becomes their name, which may be in use only by the record they ask for."""
        data = super().clean()
        name, record = data.get("username"), data.get("record")
        if name and is_taken(name) and not (record and record.folded_name == searchable(name)):
            advice = " If it is you, say so under “This is me”." if "record" in self.fields else ""
            self.add_error("username", NAME_IS_TAKEN + advice)
        return data

    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        """The account and its player, or neither."""
        user = super().save(request)
        ensure_player(user)
        if record := self.cleaned_data.get("record"):
            ask_for_record(user=user, player=record, now=timezone.now())
        return user


class RecordForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["record"] = RecordField()


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, help_text="Every table shows it. Your username stays the same."
    )


class EraseForm(forms.Form):
    understood = forms.BooleanField(
        label="I understand that this cannot be undone", label_suffix=""
    )
