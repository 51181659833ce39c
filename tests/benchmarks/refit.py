"""A refit of strengths from the database. Another process imports, so the memory is the fit's."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import django
from django.utils import timezone

from tests.benchmarks.data import write_log
from tests.benchmarks.figures import figure
from tests.benchmarks.ladder import open_site
from tests.system.servers import Postgres


def main(database, size, players):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if database == "postgres" else None
        site = open_site(stack, folder / "site", postgres)
        os.environ |= {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "config.settings"}
        os.environ |= site.environment
        django.setup()
        write_log(folder / "log.jsonl", size, timezone.now(), players=players)
        command = ["import_matches", "bots/main", folder / "log.jsonl", "--preset=arena"]
        subprocess.run([sys.executable, "manage.py", *command], check=True, capture_output=True)
        measure()


def measure():
    import ratings.strengths.scopes  # noqa: F401  A worker has loaded NumPy already.
    from ratings.formats.registry import get_format
    from ratings.strengths.publishing import refit

    began, cpu = time.perf_counter(), time.process_time()
    refit(get_format("bots", "main").all_time_id, timezone.now())
    figure("refit", time.perf_counter() - began, "s")
    figure("  of which in this process", time.process_time() - cpu, "s of CPU")
    figure("  peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
