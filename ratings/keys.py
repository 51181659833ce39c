"""API keys: made once, shown once, stored hashed."""

import hashlib
import secrets
from datetime import datetime

from django.db.models import QuerySet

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
    return ApiKey.objects.filter(digest=digest_of(secret), revoked_at=None).first()


def revoke_api_keys(keys: QuerySet[ApiKey], *, now: datetime) -> int:
    return keys.filter(revoked_at=None).update(revoked_at=now)
