"""One ladder's whole life on one database, from its import to its season's snapshot."""

import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from tests.benchmarks.data import DAYS
from tests.benchmarks.figures import figure
from tests.system.servers import Postgres
from tests.system.site import Site


def open_site(stack, folder, postgres):
    url = {"DATABASE_URL": postgres.url(postgres.create_database())} if postgres else {}
    site = stack.enter_context(Site(folder, **url))
    site.run("migrate")
    return site


def main(database, size, shape):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if database == "postgres" else None
        site, empty_site = (open_site(stack, folder / name, postgres) for name in ("site", "empty"))
        os.environ |= {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "config.settings"}
        os.environ |= site.environment
        django.setup()
        {"usual": usual, "awkward": awkward}[shape](site, empty_site, size)


def usual(site, empty_site, size):
    from tests.benchmarks import baselines, jobs, reads, web

    jobs.import_log(site, empty_site, size, DAYS)
    jobs.queue_pass()  # before `serve` starts, whose own ticks would take the tickets
    jobs.vacuum()
    bench = web.Bench(site, size)
    jobs.void_under_load(bench, "void the first match", "m0")
    bench.api_reads()
    reads.game_reads(bench)
    bench.batches()
    bench.single_results()
    figure("  baseline: ORM loop without HTTP", baselines.orm_loop_per_second(), "/s")

    jobs.add_season(site)
    jobs.vacuum()
    jobs.void_under_load(bench, "void the second match, in a season", "m1")
    bench.batches(", in a season")
    bench.single_results(", in a season")
    bench.tickets()
    bench.pages()
    bench.admin_lists()
    jobs.other_commands(site)
    jobs.end_season()
    bench.snapshot_pages()


def awkward(site, empty_site, size):
    """Every match on one date, and on PostgreSQL no statistics for the planner."""
    from tests.benchmarks import jobs, web

    jobs.import_log(site, empty_site, size, days=0)
    jobs.forget_statistics()
    bench = web.Bench(site, size)
    bench.api_reads()
    bench.batches()
    bench.single_results()
    bench.pages()
    jobs.void_under_load(bench, "void the first match", "m0")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
