"""What an erasure takes from jobs. A title, arguments, a page or an outcome may name anyone."""

from typing import Any

from django.dispatch import receiver

from ratings.corrections.redaction import Redaction
from ratings.journal.signals import player_anonymised
from ratings.models import Job


@receiver(player_anonymised)
def forget_player(redaction: Redaction, **_: Any) -> None:
    Job.objects.filter(finished_at__isnull=False).delete()
    for field in "title", "actor":
        redaction.apply(Job.objects.all(), field)
    for pk, arguments in Job.objects.values_list("pk", "arguments"):
        # A page is HTML, in which a name may be escaped, so it goes whole.
        Job.objects.filter(pk=pk).update(arguments=_redacted(arguments, redaction), page=None)


def _redacted(value: Any, redaction: Redaction) -> Any:
    """Only text can name a player. Keys name arguments, and numbers may be the keys of rows."""
    match value:
        case dict():
            return {key: _redacted(item, redaction) for key, item in value.items()}
        case list():
            return [_redacted(item, redaction) for item in value]
        case str():
            return redaction.of_json(value)
    return value
