"""Beat's scheduler, which waits for the workers instead of filling the broker."""

from typing import Any

from celery.beat import ScheduleEntry, Scheduler

#: About ten seconds' worth of ticks.
_MAX_WAITING = 50
_RECHECK_SECONDS = 1


class PatientScheduler(Scheduler):
    """Holds ticks back while many are waiting in the broker.

    Letting them expire would not do: it needs two machines' clocks to agree, and only a running
    worker discards an expired message.
    """

    def is_due(self, entry: ScheduleEntry) -> Any:
        is_due, next_seconds = super().is_due(entry)
        if is_due and self._waiting() >= _MAX_WAITING:
            return False, _RECHECK_SECONDS  # It is put off, not skipped, since some run daily.
        return is_due, next_seconds

    def _waiting(self) -> int:
        channel: Any = self.producer.channel
        if channel.connection is None:
            # A send that failed for good has closed it. The next producer waits for the broker.
            del self.producer
        queue: Any = self.app.amqp.queues[self.app.conf.task_default_queue]
        try:
            return queue.queue_declare(channel=self.producer.channel).message_count
        except self.connection.connection_errors + self.connection.channel_errors:
            return 0  # sending will reconnect, or log why it cannot
