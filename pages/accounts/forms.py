"""The forms for signing up, and those of the account page."""

from collections import Counter
from typing import Any

from allauth.account.forms import SignupForm
from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ratings.accounts.claim_requests import ask_to_claim, find_unclaimed
from ratings.accounts.links import unclaimed_players
from ratings.accounts.names import is_taken, name_is_taken
from ratings.accounts.players import ensure_player
from ratings.formats.registry import MAX_NAME_LENGTH
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Player
from ratings.models.names import searchable
from ratings.models.players import MAX_ID_LENGTH

_MOST_LISTED = 200
_AWAITS_STAFF = _("You said that you are %(name)s. Their record becomes yours when staff approve.")
_CHOOSE_YOUR_NAME = _(
    "Played here before? Choose your name on the ladder. "
    "That record becomes yours when staff approve."
)
_TYPE_YOUR_NAME = _(
    "Played here before? Type your name on the ladder. "
    "That record becomes yours when staff approve."
)
_NAME_MAY_BE_THEIRS = _(
    "Another player has that name. Add an initial, or ask staff. "
    "If it is you, say so under “This is me”."
)


class UnclaimedPlayerField(forms.CharField):
    """A player without an account: chosen from a list in a club, and typed on a large ladder."""

    def __init__(self) -> None:
        players = list(unclaimed_players()[: _MOST_LISTED + 1])
        self.has_players = bool(players)
        is_listed = len(players) <= _MOST_LISTED
        super().__init__(
            label=_("This is me"),
            required=False,
            max_length=MAX_ID_LENGTH,
            widget=forms.Select(choices=_choices(players)) if is_listed else None,
            help_text=_CHOOSE_YOUR_NAME if is_listed else _TYPE_YOUR_NAME,
        )

    def clean(self, value: Any) -> Player | None:
        text = super().clean(value)
        try:
            return find_unclaimed(text) if text else None
        except Refusal as refusal:
            raise forms.ValidationError(FormDoor().word(refusal.message)) from None


def _choices(players: list[Player]) -> list[tuple[str, str]]:
    bearers = Counter(player.folded_name for player in players)
    return [("", str(_("I am new here")))] + [
        (p.external_id, p.name if bearers[p.folded_name] == 1 else p.name_and_id)
        for p in sorted(players, key=lambda p: p.folded_name)
    ]


class PlayerSignupForm(SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (field := UnclaimedPlayerField()).has_players:
            self.fields["record"] = field

    def clean(self) -> dict[str, Any]:
        """The username becomes their name, which may be in use only by the player they claim."""
        data = super().clean()
        name, claimed = data.get("username"), data.get("record")
        if name and is_taken(name) and not (claimed and claimed.folded_name == searchable(name)):
            can_claim = unclaimed_players().filter(folded_name=searchable(name)).exists()
            self.add_error("username", _NAME_MAY_BE_THEIRS if can_claim else str(name_is_taken()))
        return data

    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        """The account and its player, or neither."""
        user = super().save(request)
        ensure_player(user)
        if claimed := self.cleaned_data.get("record"):
            ask_to_claim(user=user, player=claimed, now=timezone.now())
            messages.info(request, _AWAITS_STAFF % {"name": claimed.name})
        return user


class ThisIsMeForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["record"] = UnclaimedPlayerField()


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("Every table shows it. Your username stays the same."),
    )


class EraseForm(forms.Form):
    understood = forms.BooleanField(
        label=_("I understand that this cannot be undone"), label_suffix=""
    )
