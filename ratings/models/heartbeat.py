from django.db import models


class Heartbeat(models.Model):
    """One row: when a worker last ran a task that beat had sent."""

    ticked_at = models.DateTimeField()
