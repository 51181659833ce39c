"""What players do to their own records."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.db import transaction

from ratings.audit import audit
from ratings.corrections.anonymising import ANONYMOUS_NAME
from ratings.corrections.players import formats_played_by
from ratings.errors import Conflict, Refusal
from ratings.formats import check_name
from ratings.matches.history import match_history
from ratings.models import Player
from ratings.models.names import searchable

#: The audit log's actor. A name here would outlive its erasure.
THEMSELVES = "the player"


@transaction.atomic
def rename_self(*, player: Player, name: str, now: datetime) -> None:
    """They cannot take another's name, and no later result changes theirs back."""
    name = " ".join(name.split())
    check_name(name)
    if not any(character.isalnum() for character in name):
        raise Refusal("A name needs a letter or a digit.", field="name")
    player, folded = (
        Player.objects.select_for_update(no_key=True).get(pk=player.pk),
        searchable(name),
    )
    if player.user_id is None:
        raise Conflict("This record is no longer yours.")
    others = Player.objects.filter(folded_name=folded, merged_into=None)
    if folded != player.folded_name and (folded == searchable(ANONYMOUS_NAME) or others.exists()):
        raise Conflict("Another player has that name. Add an initial, or ask staff.", field="name")
    if name != player.name:
        audit("rename player", actor=THEMSELVES, reason="Their own choice.", now=now, player=player)
    player.name, player.keeps_name = name, True
    player.save(update_fields=["name", "folded_name", "keeps_name"])


def own_data(user: User) -> Iterator[bytes]:
    """One JSON document, in pieces: their account, their player, and every match they played."""
    player = Player.objects.filter(user=user).first()
    account = {
        "username": user.username,
        "joined_at": user.date_joined,
        "last_signed_in_at": user.last_login,
        "emails": [address.email for address in user.emailaddress_set.all()],  # type: ignore[attr-defined]
        "connections": list(user.socialaccount_set.values("provider", "uid", "extra_data")),  # type: ignore[attr-defined]
    }
    who = player and {"id": player.external_id, "name": player.name}
    yield b'{"account": %b,\n"player": %b,\n"matches": [' % (_json(account), _json(who))
    for number, match in enumerate(_matches_of(player) if player else ()):
        yield (b",\n" if number else b"\n") + _json(match)
    yield b"\n]}\n"


def _matches_of(player: Player) -> Iterator[dict[str, Any]]:
    for format in formats_played_by(player):
        cursor: str | None = ""
        while cursor is not None:
            matches, cursor = match_history(format, player=player, cursor=cursor, limit=200)
            yield from ({"format": format.path, **match} for match in matches)


def _json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)
