"""Run a command with `DATABASE_URL` and `CELERY_BROKER_URL` set to servers of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.system.servers import Postgres, Redis

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres("fsync=off") as postgres,  # These tests never crash it.
        Redis(Path(folder)) as redis,
    ):
        urls = {
            "DATABASE_URL": postgres.url(postgres.create_database()),
            "CELERY_BROKER_URL": redis.url,
        }
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
