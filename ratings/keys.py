"""API keys: made once, shown once, stored hashed."""

import hashlib
import secrets
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from ratings.audit import audit
from ratings.lookups import find_live_key
from ratings.models import ApiKey, Game


def digest_of(secret: str) -> str:
    # A secret holds 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_api_key(
    *, game: Game, name: str = "", can_sign_in_players: bool = False
) -> tuple[ApiKey, str]:
    """A new key, and its secret, which cannot be had again."""
    secret = f"lh_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        game=game,
        name=name,
        prefix=secret[:9],
        digest=digest_of(secret),
        can_sign_in_players=can_sign_in_players,
    )
    return key, secret


def find_api_key(secret: str) -> ApiKey | None:
    return find_live_key(digest_of(secret))


@transaction.atomic
def revoke_api_keys(keys: QuerySet[ApiKey], *, actor: str, reason: str, now: datetime) -> int:
    revoked = 0
    for key in keys.select_related("game"):
        if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=now):
            revoked += 1
            audit(
                "revoke key", actor=actor, reason=reason, now=now, game=key.game.slug, key=str(key)
            )
    return revoked
