"""The queue's speed and the quality of its pairs."""

import gc
import random
import time
from datetime import timedelta
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from config.operations.garbage_collection import collect_garbage_rarely
from matchmaking.queue.pairing import Policy, Seeker, pair_up
from tests.benchmarks.figures import figure

POLICY = Policy(base_tolerance=50, tolerance_per_second=10, overdue_seconds=120, rematch_seconds=20)
#: Arrivals a second, and for how many seconds each rate is simulated.
RATES = {0.2: 40_000, 2: 5_000, 20: 500, 200: 100}


def _rating(dice):
    return round(dice.gauss(1500, 300))


def pairing_seconds(tickets, longest_wait=30, runs=5):
    """The best of a few runs of the pure pairing."""
    dice = random.Random(1)
    seekers = [Seeker(n, _rating(dice), dice.uniform(0, longest_wait)) for n in range(tickets)]
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        pairs = pair_up(seekers, POLICY)
        times.append(time.perf_counter() - started)
        assert len(pairs) > 0.49 * tickets
        del pairs
    return min(times)


def pass_seconds(format, tickets=10_000, with_regions=False, clock=time.perf_counter):
    """One whole pass with its writes. It adds rated players to the format, so use a scratch one."""
    from django.utils import timezone

    from tests.benchmarks.teams import draw_latencies, draw_party

    dice, now, is_duel = random.Random(1), timezone.now(), format.rules.is_one_against_one
    parties = [[_rating(dice)] if is_duel else draw_party(dice) for _ in range(tickets)]

    def terms(_party, member):
        return {"regions": draw_latencies(dice)} if with_regions and not member else {}

    fill_queue(format, parties, terms, dice, now)
    made, seconds = timed_pass(format, now, clock)
    assert made * 2 * format.rules.team_size.most > 0.98 * sum(map(len, parties))
    return seconds


def timed_pass(format, now, clock):
    from matchmaking.queue.passes import run_pass

    usual = gc.get_threshold()
    collect_garbage_rarely()  # as the worker that runs a pass does
    started = clock()
    made = run_pass(format, now)
    seconds = clock() - started
    gc.set_threshold(*usual)
    return made, seconds


def fill_queue(format, parties, terms, dice, now, prefix="queue"):
    """A party is its members' ratings. `terms` gives a row's other fields, by those two numbers."""
    from django.db import transaction

    from matchmaking.models import Ticket
    from ratings import db
    from ratings.models import Player, Standing
    from ratings.players.identities import Newcomer, find_or_create_players

    scope = format.scopes.get(slug="")
    zeros = "change peak streak best_streak wins losses opponent_total board"
    with transaction.atomic():
        drawn = [rating for party in parties for rating in party]
        ids = [f"{prefix}:{format.pk}:{n}" for n in range(len(drawn))]
        players = find_or_create_players({id: Newcomer(id) for id in ids})
        ratings = {players[id].id: rating for id, rating in zip(ids, drawn, strict=True)}
        Standing.objects.bulk_create(
            Standing(
                scope=scope,
                player_id=player_id,
                rating=rating,
                undecayed_rating=rating,
                last_played_at=now,
                played=1,  # every real standing has a match, and the home page shows these
                draws=1,
                **dict.fromkeys(zeros.split(), 0),
            )
            for player_id, rating in ratings.items()
        )
        seats = zip(db.Bulk(Ticket, "id").new_ids(len(drawn)), ratings.items(), strict=True)
        rows = []
        for number, party in enumerate(parties):
            leader, since = None, now - timedelta(seconds=dice.uniform(0, 30))
            for member, (pk, (player_id, rating)) in enumerate(islice(seats, len(party))):
                own = terms(number, member)
                row = Ticket(pk, game_id=format.game_id, format=format, mode="ranked", **own)
                row.player_id, row.leader_id, row.rating = player_id, leader, rating
                row.joined_at, row.waiting_since = now, since
                rows.append(row)
                leader = leader or pk
        Ticket.objects.bulk_create(rows)
        db.refresh_statistics(Player, Standing, Ticket)


def first_fit(seekers, policy):
    """The usual way: the oldest ticket takes the first that both tolerances allow."""
    line, pairs = list(range(len(seekers))), []
    while line:
        one = line.pop(0)
        for other in line:
            shorter = min(seekers[one].waited_seconds, seekers[other].waited_seconds)
            if abs(seekers[one].rating - seekers[other].rating) <= policy.tolerance(shorter):
                line.remove(other)
                pairs.append((one, other))
                break
    return pairs


class Quality(NamedTuple):
    mean_gap: float
    mean_wait_seconds: float
    longest_wait_in_company_seconds: float  # of a ticket that a pass left with another present


def simulate(pairing, rate, seconds, seed=1):
    """A pass each second over Poisson arrivals, which depend on the seed alone."""
    dice = random.Random(seed)
    waiting, gaps, waits, longest = {}, [], [], 0
    arrives_at, number = dice.expovariate(rate), 0
    for now in range(1, seconds + 1):
        while arrives_at <= now:
            waiting[number] = (_rating(dice), arrives_at)
            arrives_at, number = arrives_at + dice.expovariate(rate), number + 1
        if len(waiting) < 2:
            continue
        seekers = [Seeker(n, rating, now - since) for n, (rating, since) in waiting.items()]
        for pair in pairing(seekers, POLICY):
            one, other = (seekers[index] for index in pair)
            gaps.append(abs(one.rating - other.rating))
            waits += one.waited_seconds, other.waited_seconds
            del waiting[one.player], waiting[other.player]
        longest = max([longest, *(now - since for _, since in waiting.values())])
    return Quality(fmean(gaps), fmean(waits), longest)


def against_first_fit(share=1.0):
    """For each rate, our quality and first-fit's. `share` shortens the runs."""
    return {
        rate: [simulate(pairing, rate, round(seconds * share)) for pairing in (pair_up, first_fit)]
        for rate, seconds in RATES.items()
    }


def main():
    small, large = pairing_seconds(10_000), pairing_seconds(100_000)
    figure("pairing 10,000 tickets", 1000 * small, "ms")
    figure("pairing 10,000, half overdue", 1000 * pairing_seconds(10_000, 240), "ms")
    figure("pairing 100,000, against 10,000", large / small, "times")
    for rate, qualities in against_first_fit().items():
        for who, quality in zip(("", ", first-fit"), qualities, strict=True):
            figure(f"{rate} a second: mean gap{who}", quality.mean_gap, "points")
            figure(f"{rate} a second: mean wait{who}", quality.mean_wait_seconds, "s")
            longest = quality.longest_wait_in_company_seconds
            figure(f"{rate} a second: longest wait in company{who}", longest, "s")
    from tests.benchmarks import roles, teams

    teams.main()
    roles.main()


if __name__ == "__main__":
    main()
