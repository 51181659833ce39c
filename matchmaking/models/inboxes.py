from django.conf import settings
from django.db import models

from ratings.models.fields import MomentField


class Inbox(models.Model):
    """What an inbox remembers. It is the account's, so it follows the person through a merge."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="inbox"
    )
    corrections_read_until = MomentField(null=True)
    # Staff's answer to a claim request, until it is dismissed.
    claim_answered_at = MomentField(null=True)
    claim_was_approved = models.BooleanField(default=False)
    wants_mail = models.BooleanField(default=False)
    mailed = models.JSONField(default=list)  # the keys of the latest items sent

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Inbox {self.pk}"
