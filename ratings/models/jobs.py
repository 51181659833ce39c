from django.conf import settings
from django.db import models


class Job(models.Model):
    """One call of a named function, which runs outside any request. See `ratings.jobs`."""

    name = models.TextField(default="")
    arguments = models.JSONField(default=dict)
    actor = models.CharField("who", max_length=200, default="")  # as the audit log names them
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Those that the user must still have when it starts.
    permissions = models.JSONField(default=list)
    is_change = models.BooleanField()  # or else it only looks
    is_long = models.BooleanField(default=False)  # known to be, so it is left to a worker

    # These three are for the door that asked. A job without a title is not listed in admin.
    title = models.TextField()
    key = models.TextField(default="")  # by which the door finds it again
    page = models.JSONField(null=True)  # on which the door shows the outcome

    created_at = models.DateTimeField("asked")
    attempts = models.PositiveSmallIntegerField(default=0)
    # Set in the transaction that stores the change, so that no second attempt repeats it.
    has_acted = models.BooleanField(default=False)
    finished_at = models.DateTimeField("finished", null=True)
    outcome = models.JSONField(null=True)  # what the function returned
    error = models.TextField(default="")  # or else why it could not be finished

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.title or self.name
