"""A ladder's links for many people: its invitation, its screen and its embed."""

import re
import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from ratings.journal.audit import audit
from ratings.models import Format, SharedLink

Purpose = SharedLink.Purpose

INVITATION_LIFETIME = timedelta(days=30)


def live_links(now: datetime) -> QuerySet[SharedLink]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    return SharedLink.objects.filter(unexpired).select_related("format__game")


def find_shared_link(purpose: Purpose, token: str, now: datetime) -> SharedLink | None:
    if not re.fullmatch(r"[0-9a-f]{32}", token):
        return None
    return live_links(now).filter(purpose=purpose, token=token).first()


@transaction.atomic
def share(format: Format, purpose: Purpose, *, actor: str, now: datetime) -> SharedLink:
    """The ladder's link for this purpose, which is made if there is none."""
    SharedLink.objects.filter(expires_at__lte=now).delete()
    expires_at = now + INVITATION_LIFETIME if purpose == Purpose.INVITATION else None
    new = {"token": secrets.token_hex(16), "expires_at": expires_at}
    link, is_new = SharedLink.objects.get_or_create(format=format, purpose=purpose, defaults=new)
    if is_new:
        audit("make link", actor=actor, reason=f"For the {purpose}.", now=now, format=format)
    return link


@transaction.atomic
def revoke(link: SharedLink, *, actor: str, now: datetime) -> None:
    deleted, _ = link.delete()
    if deleted:
        reason = f"For the {link.purpose}."
        audit("revoke link", actor=actor, reason=reason, now=now, format=link.format)
