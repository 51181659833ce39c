"""Celery's worker and beat as threads, for a site that has no broker."""

import logging
from threading import Thread

from celery.beat import Service

from config.celery import app


def start_embedded_celery() -> None:
    """The threads end with the process. Every task is safe to drop at any point."""
    # The in-memory transport is polled, by default only once a second.
    app.conf.broker_transport_options = {"polling_interval": 0.05}
    app.conf.worker_prefetch_multiplier = 0  # Otherwise a slot is freed only every 2 s.
    logging.getLogger("celery.beat").setLevel(logging.WARNING)  # Otherwise it logs every tick.
    app.loader.import_default_modules()
    worker = app.WorkController(
        pool_cls="threads", without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    Thread(target=worker.start, name="Worker", daemon=True).start()
    beat = Service(app, scheduler_cls=app.conf.beat_scheduler)  # It would ignore that setting.
    Thread(target=beat.start, name="Beat", daemon=True).start()
