"""API keys: made once, shown once, stored hashed."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ratings import db
from ratings.journal.audit import audit
from ratings.messages.refusals import Refusal
from ratings.models import ApiKey, Game
from ratings.models.games import PERMISSIONS, USUAL_PERMISSIONS
from ratings.models.lookups import find_live_key

_USE_NOTED_EVERY = timedelta(minutes=1)


def digest_of(secret: str) -> str:
    # A secret holds 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_api_key(
    *,
    game: Game,
    name: str = "",
    can: Collection[str] = USUAL_PERMISSIONS,
    can_sign_in_players: bool = False,
    is_trusted: bool = False,
    actor: str = "Python code",
) -> tuple[ApiKey, str]:
    """A new key, and its secret, which cannot be had again."""
    if unknown := sorted(set(can) - PERMISSIONS.keys()):
        raise Refusal(
            "no_such_permission",
            "{given!r} is not a permission. Choose from {known}.",
            given=unknown[0],
            known=", ".join(PERMISSIONS),
            field="can",
        )
    allowed = {*can, "sign-in"} if can_sign_in_players else can
    secret = f"lh_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        game=game,
        name=name,
        is_trusted=is_trusted,
        prefix=secret[:9],
        digest=digest_of(secret),
        **{column: permission in allowed for permission, column in PERMISSIONS.items()},
    )
    audit_key("make key", key, actor=actor)
    return key, secret


def audit_key(action: str, key: ApiKey, *, actor: str) -> None:
    """Put what a key may do from now on into the audit log."""
    audit(
        action,
        actor=actor,
        reason="For the game's servers.",
        now=timezone.now(),
        game=key.game.slug,
        key=str(key),
        can=key.permissions,
        trusted=key.is_trusted,
    )


def find_api_key(secret: str) -> ApiKey | None:
    """The live key with this secret. Finding it counts as a use."""
    if key := find_live_key(digest_of(secret)):
        _note_use(key, timezone.now())
    return key


def _note_use(key: ApiKey, now: datetime) -> None:
    if key.last_used_at is None or now - key.last_used_at >= _USE_NOTED_EVERY:
        # Of the requests that find it due together, only the first matches the row.
        due = ApiKey.objects.filter(pk=key.pk, last_used_at=key.last_used_at)
        # A read must not wait for a writer. If this is skipped, a later request notes the use.
        db.update_unless_busy(due, last_used_at=now)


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
