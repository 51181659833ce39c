from django.conf import settings
from django.db import models


class Job(models.Model):
    """A request of staff's that was too long to answer, kept for a worker to make again."""

    title = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    path = models.TextField()
    query = models.TextField()
    form = models.TextField(null=True)  # URL-encoded; none for a GET
    is_change = models.BooleanField()  # or else it only looks
    created_at = models.DateTimeField("asked")
    attempts = models.PositiveSmallIntegerField(default=0)
    # Set in the transaction that stores the change, so that no second attempt repeats it.
    has_acted = models.BooleanField(default=False)
    finished_at = models.DateTimeField("finished", null=True)
    outcome = models.JSONField(null=True)  # none if it came to nothing
    messages = models.JSONField(default=list)  # levels and HTML

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.title
