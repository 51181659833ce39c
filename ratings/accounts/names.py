"""The names that people choose for themselves."""

import re
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ratings.corrections.redaction import ANONYMOUS_NAME
from ratings.messages.message import Message
from ratings.models import Player
from ratings.models.names import searchable

USERNAME_RULE = gettext_lazy("Letters, digits, single spaces and @ . + - _ ' only.")

_USERNAME = re.compile(r"[\w.@+'’-]+( [\w.@+'’-]+)*")
# How the audit log names those who act without an account.
_AUDIT_ACTOR = re.compile(r"the player|claim link|\w+ sign-in|API .*")


def allow_spaces_in_usernames() -> None:
    """Sign-up, admin and `createsuperuser` all take their rule from the model's field."""
    rules: Any = User._meta.get_field("username").validators
    rules[:] = [_validate if isinstance(r, UnicodeUsernameValidator) else r for r in rules]


def _validate(username: str) -> None:
    if not _USERNAME.fullmatch(username):
        raise ValidationError(USERNAME_RULE, code="invalid")
    if _AUDIT_ACTOR.fullmatch(username):
        raise ValidationError(_("That name is reserved."), code="invalid")


def is_taken(name: str) -> bool:
    folded = searchable(name)
    bearers = Player.objects.filter(folded_name=folded, merged_into=None)
    return folded == searchable(ANONYMOUS_NAME) or bearers.exists()


def name_is_taken() -> Message:
    return Message(
        "name_is_taken", _("Another player has that name. Add an initial, or ask staff.")
    )


def free_name(name: str) -> str:
    """The name, with a number after it if it is another's."""
    if not is_taken(name):
        return name
    return next(one for n in count(2) if not is_taken(one := f"{name} {n}"))
