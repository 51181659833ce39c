"""Pairing and reading large tournaments, on one database. Times are of this process's CPU."""

import os
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

import django

from tests.benchmarks.figures import figure
from tests.benchmarks.ladder import open_site
from tests.system.servers import Postgres

ROUNDS = 9
RESULTS, SHARES = ["win", "draw", "loss"], [40, 25, 35]


def milliseconds(work, *args, **kwargs):
    started = time.process_time()
    work(*args, **kwargs)
    return 1000 * (time.process_time() - started)


def measure(system, size):
    from matchmaking.tournaments.api.shapes import describe_tournament
    from matchmaking.tournaments.reading import appointments_of
    from matchmaking.tournaments.systems import fide
    from tests.factories import make_format, record, report
    from tests.matchmaking.tournaments import helpers

    name, dice = f"{system} of {size:,}", random.Random(1)
    format = make_format(f"chess/{system}-{size}")
    tournament = helpers.make_tournament(format, system, size, rounds=ROUNDS)
    pairing, results = [], []
    for round in range(ROUNDS):
        if not (round and tournament.is_knockout):
            pairing.append(milliseconds(helpers.pair, tournament))
        first, *rest = [
            report(*helpers.names(row).split(), dice.choices(RESULTS, SHARES)[0], id=row.match)
            for row in helpers.awaited(tournament)
        ]
        player = helpers.person(first.participants[0].player).pk
        finding = milliseconds(appointments_of, player)
        results.append(milliseconds(record, format, first))
        if rest:
            record(format, *rest)

    def read():
        describe_tournament(helpers.board(tournament))

    figure(f"{name}: pair a round, median", median(pairing), "ms")
    figure(f"{name}: pair a round, slowest", max(pairing), "ms")
    figure(f"{name}: store and rate a result", median(results), "ms")
    figure(f"{name}: a player's table", finding, "ms")
    fide.tie_breaks.cache_clear()
    figure(f"{name}: standings, first read of a round", milliseconds(read), "ms")
    figure(f"{name}: standings", median(milliseconds(read) for _ in range(9)), "ms")
    measure_pages(name, tournament)


def measure_pages(name, tournament):
    """Through all the middleware. An organiser's pages are the heaviest."""
    from django.test import Client

    from matchmaking.tournaments.systems import fide
    from tests.matchmaking.tournaments.helpers import organiser

    client, base = Client(headers={"host": "localhost"}), tournament.get_absolute_url()
    client.force_login(organiser())

    def get(path):
        assert client.get(urljoin(base, path)).status_code == 200, path

    views = ["pairings", "standings", "bracket" if tournament.is_knockout else "crosstable"]
    pages = {view: f"?view={view}" for view in views} | {"Organise": "organise/"}
    pages["an entrant"] = f"entrants/{tournament.entrants.first().pk}/"
    pages["wall screen"] = f"../../screen/?tournament={tournament.slug}"
    for page, path in pages.items():
        figure(f"{name}: page, {page}", median(milliseconds(get, path) for _ in range(9)), "ms")
    fide.tie_breaks.cache_clear()
    figure(f"{name}: page, first standings of a round", milliseconds(get, pages["standings"]), "ms")


def main(database):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if database == "postgres" else None
        site = open_site(stack, folder / "site", postgres)
        os.environ |= {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "config.settings"}
        os.environ |= site.environment
        django.setup()
        for system, size in ("swiss", 200), ("swiss", 500), ("double_knockout", 500):
            measure(system, size)


if __name__ == "__main__":
    main(sys.argv[1])
