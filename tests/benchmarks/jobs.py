"""Commands and tasks: the bulk work."""

import os
import subprocess
import time
from datetime import timedelta
from itertools import takewhile

from django.utils import timezone

from ratings import db
from ratings.engine.presets import TIERED
from ratings.formats.registry import create_format
from ratings.models import DirtyMark, Standing
from ratings.settling.tasks import charge_decay
from seasons.closing import close_season
from seasons.models import Season
from tests.benchmarks import data, load
from tests.benchmarks.baselines import bare_load_seconds
from tests.benchmarks.figures import figure, timed
from tests.benchmarks.queue import pass_seconds
from tests.benchmarks.web import API, LADDER


def _start(site, *arguments):
    command = [*map(str, (*site.program, *arguments))]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=site.environment, cwd=site.folder, **quiet)


def command(site, name, *arguments):
    """Time a command from outside, start-up included, and return its peak memory in MB."""
    with timed(name):
        _, status, usage = os.wait4(_start(site, *arguments).pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / 1024


def import_log(site, empty_site, size, days):
    log = site.folder / "log.jsonl"
    data.write_log(log, size, timezone.now() - timedelta(hours=1), days)
    site.run("create_format", LADDER, "--preset", "tiered", "--set", "decay_enabled=true")
    with timed("import_matches, as a rate", size):
        megabytes = command(site, "import_matches", "import_matches", LADDER, log)
    figure("import_matches, peak memory", megabytes, "MB")
    figure(
        "  baseline: bare load of the same rows", size / bare_load_seconds(empty_site), "matches/s"
    )


def void_under_load(bench, name, match_id):
    """Void an early match while a server keeps reporting, ten results a second."""

    def paced(match):
        time.sleep(0.1)
        return bench.request(f"{API}/matches", match)

    matches = data.fresh_matches(f"during-{match_id}-", 10_000, bench.size)
    with timed(name):
        void = _start(bench.site, "void_matches", LADDER, "--match", match_id, "--reason", "x")
        while_voiding = takewhile(lambda _: void.poll() is None, matches)
        run = load.send(bench.port, map(paced, while_voiding), seconds=1000)
    assert void.wait() == 0
    figure("  slowest result accepted meanwhile", 1000 * max(run.waits), "ms")
    wait_until_settled()


def wait_until_settled():
    while DirtyMark.objects.exists():
        time.sleep(0.02)


def add_season(site):
    today = timezone.now().date()
    dates = ["--start", today - timedelta(data.DAYS + 2), "--end", today + timedelta(30)]
    command(site, "create_season over the whole history", "create_season", "bench", "s1", *dates)


def other_commands(site):
    command(site, "standings (top 50)", "standings", LADDER)
    command(site, "standings --csv", "standings", LADDER, "--csv")
    command(site, "export_matches", "export_matches", LADDER)
    command(site, "verify_ratings", "verify_ratings", LADDER)
    void = ["void_matches", LADDER, "--match", "m41", "--reason", "x", "--dry-run"]
    command(site, "void_matches --dry-run, first match", *void)
    command(site, "backup", "backup", site.folder / "backup")


def end_season():
    tomorrow = timezone.now() + timedelta(days=1)
    figure(
        "players whose decay is due",
        Standing.objects.filter(decay_due_at__lte=tomorrow).count(),
        "",
    )
    with timed("a day's decay"):
        charge_decay(tomorrow)
    with timed("close the season"):
        close_season(Season.objects.get(), now=tomorrow, actor="bench", reason="x")


def vacuum():
    """Do now what autovacuum would otherwise do in the middle of the next measurement."""
    if db.IS_POSTGRES:
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")


def forget_statistics():
    """Leave PostgreSQL's planner as blind as it is just after a migration or a restore."""
    if db.IS_POSTGRES:
        db.execute("ALTER SYSTEM SET autovacuum = off")
        db.execute("SELECT pg_reload_conf()")
        db.execute("DELETE FROM pg_statistic")
        db.execute(
            "UPDATE pg_class SET reltuples = -1, relpages = 0 WHERE relname LIKE 'ratings%%'"
        )


def queue_pass():
    format = create_format(game="queue", slug="duel", rules=TIERED, now=timezone.now())
    figure("queue pass, 10,000 tickets", pass_seconds(format), "s")
    for slug, with_regions in ("4v4", False), ("4v4-regions", True):
        rules = TIERED.replace(team_size=4)
        format = create_format(game="queue", slug=slug, rules=rules, now=timezone.now())
        figure(
            f"queue pass, 10,000 tickets, {slug}", pass_seconds(format, 10_000, with_regions), "s"
        )
