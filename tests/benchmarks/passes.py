"""Whole passes of the queue with their writes, for today's code or the released version."""

import random
import sys
import time
from statistics import median

from tests.benchmarks import roles
from tests.benchmarks.figures import figure
from tests.benchmarks.queue import fill_queue, timed_pass
from tests.benchmarks.versus import ROUNDS, new_site

TICKETS, REQUESTS = 10_000, 500
# The site runs these, so the released version fills and times a plain queue with its own code.
PLAIN = "from tests.benchmarks.queue import pass_seconds; print(pass_seconds(format))"
WITH_ROLES = "from tests.benchmarks.passes import with_backfill; print(*with_backfill(format))"
PREAMBLE = "from ratings.models import Format; format = Format.objects.get(slug='q')"


def with_backfill(format, clock=time.perf_counter):
    """The seconds, the share of the placeable who are placed, and that of the requests filled."""
    from django.utils import timezone

    from matchmaking.models import BackfillRequest, Ticket
    from matchmaking.queue.configuring import configure_queue

    dice, now = random.Random(1), timezone.now()
    composition = ", ".join(f"{role}={seats}" for role, seats in roles.ROLES.items())
    configure_queue(format, roles=composition, actor="bench", reason="Roles.", now=now)
    _run_matches_that_lost_a_player(format, dice, now)
    drawn = [roles.draw_ticket(dice, roles.MIXES["enough of each role"]) for _ in range(TICKETS)]
    parties, wishes = zip(*drawn, strict=True)
    fill_queue(format, parties, lambda n, member: {"roles": wishes[n][member]}, dice, now)
    _, seconds = timed_pass(format, now, clock)
    players = sum(map(len, parties))
    placed = players - Ticket.objects.waiting().count()
    placeable = min(players, roles.most_placeable(wishes) + REQUESTS)
    return seconds, placed / placeable, 1 - BackfillRequest.objects.count() / REQUESTS


def _run_matches_that_lost_a_player(format, dice, now):
    from matchmaking.queue.backfill import ask_for_backfill
    from matchmaking.queue.passes import run_pass
    from matchmaking.queue.rosters import release_player

    side = [role for role, seats in roles.ROLES.items() for _ in range(seats)]
    levels = [round(dice.gauss(1500, 300)) for _ in range(REQUESTS)]
    teams = [[level] * len(side) for level in levels for _ in range(2)]
    fill_queue(format, teams, lambda _, member: {"roles": [side[member]]}, dice, now, "playing")
    assert run_pass(format, now) == REQUESTS
    for fixture in format.fixtures.all():
        leaver = dice.choice(fixture.seats.select_related("player"))
        about = {"format": format, "match_id": fixture.external_id, "now": now}
        release_player(player=leaver.player.external_id, **about)
        ask_for_backfill(team=leaver.team, seats=1, **about)


def measure(version, database, tuning, team_size, code):
    """The median of each figure that the code prints, on a new site each time."""
    rounds = []
    for _ in range(ROUNDS):
        with new_site(version, database, tuning) as site:
            site.run(
                "create_format", "bench/q", "--preset=tiered", "--set", f"team_size={team_size}"
            )
            printed = site.python(f"{PREAMBLE}; {code}")
            rounds.append(map(float, printed.split()))
    return map(median, zip(*rounds, strict=True))


def main(version, database, *tuning):
    for size in 1, 4:
        [seconds] = measure(version, database, tuning, size, PLAIN)
        figure(f"{size}v{size}", seconds, "s")
    if version == "today":
        seconds, placed, filled = measure(version, database, tuning, 5, WITH_ROLES)
        figure(f"5v5 with roles and {REQUESTS} backfill requests", seconds, "s")
        figure("  placed", 100 * placed, "%")
        figure("  requests filled", 100 * filled, "%")


if __name__ == "__main__":
    main(*sys.argv[1:])
