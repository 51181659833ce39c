"""The run itself. The seed fixes the results and the order of faults; the timing is real."""

import random
import time
from collections import Counter, defaultdict
from itertools import cycle, islice

from tests.receiver import Receiver
from tests.system.faults.games import BLITZ, PLAYERS
from tests.system.faults.load import Load
from tests.system.processes import Process, wait_for
from tests.system.site import game_server
from tests.system.stalls import stalled_clients

_IMPORT_ROWS = 6000  # enough to be stored in pieces

# Short seasons, which fall due for closing one after another during the run, then a long one.
_SET_UP = """
from datetime import timedelta
from django.utils import timezone
from matchmaking.models import QueueSettings
from ratings.events.webhooks import add_webhook
from ratings.site.api_keys import create_api_key
from ratings.models import Webhook
from seasons.closing import CLOSING_DELAY
from seasons.schedule import create_season
from tests.factories import make_format

game, now = make_format().game, timezone.now()
for slug, ready_seconds in ("doubles", 10), ("squads", 0):
    QueueSettings.objects.create(
        format=make_format(f"chess/{{slug}}", team_size=2),
        ready_seconds=ready_seconds,
        decline_wait_seconds=1,
        rematch_seconds=0,
        backfill_seconds=3600,
    )
add_webhook(Webhook(game=game, name="Fault run", url={url!r}), now=now)
dates = [now - CLOSING_DELAY + timedelta(seconds=6 * n) for n in range({seasons} + 1)]
dates.append(now + timedelta(days=1))
for n, (start, end) in enumerate(zip(dates, dates[1:])):
    create_season(game=game, slug=f"s{{n}}", starts_at=start, ends_at=end, now=dates[0])
print(create_api_key(game=game, can=["read", "report", "queue", "correct", "tournaments"])[1])
"""


def kill_one_of(processes):
    def fault(chance):
        victim = chance.choice(processes)
        victim.kill()
        victim.start().wait_until_ready()

    return fault


def stall_clients_of(webs):
    def fault(chance):
        web = chance.choice(webs)
        with stalled_clients(web.port):
            assert game_server().get(f"{web.url}{BLITZ}/standings", timeout=30).ok

    return fault


def kill_an_import_into(site):
    """The file shares its players with the live results. Then it is imported again, to its end."""

    def fault(chance):
        before = _imported(site)
        file = site.folder / "archive.csv"
        rows = (
            "archive{},2024-01-01,{},{}".format(before + n, *chance.sample(PLAYERS, 2))
            for n in range(_IMPORT_ROWS)
        )
        file.write_text("\n".join(["id,date,winner,loser", *rows]))
        arguments = ["import_matches", "chess/blitz", file]
        options = {"env": site.environment, "cwd": site.folder}
        first = Process([*site.program, *arguments], site.folder / "import.log", **options).start()
        wait_for(lambda: _imported(site) > before or not first.is_running, "the import's rows")
        first.kill()
        site.run(*arguments)
        assert _imported(site) == before + _IMPORT_ROWS

    return fault


def _imported(site):
    return site.query("SELECT count(*) FROM ratings_match WHERE external_id LIKE 'archive%'")[0][0]


def run_with_faults(site, faults, *, webs, workers, result_count, fault_count, seed):
    """Inject `faults`, a function for each name, under load. Check the outcome and describe it."""
    chance, seasons = random.Random(seed), max(1, fault_count // 3)
    schedule = list(islice(cycle(faults), fault_count))
    chance.shuffle(schedule)
    with Receiver() as receiver:
        site.run("migrate")
        key = site.python(_SET_UP.format(url=receiver.url, seasons=seasons))
        site.start(webs, workers)
        started = time.monotonic()
        with Load(site, key, seed) as load:
            for name in schedule:
                jobs = load.send(-(-result_count // fault_count))
                chance.choice(jobs[: len(jobs) // 2]).result()  # the rest are then in flight
                receiver.status = chance.choice([204] * 4 + [500])
                faults[name](chance)
                receiver.status = 204
            load.wait_for_more_than(load.played())
        wait_for(load.tournaments.finish_the_last, "the last tournament")
        load.leave_and_queue_again()
        _wait_for_the_workers(site, seasons)
        while load.read_feed():
            pass
        wait_for(lambda: _ids(receiver) >= {id for id, *_ in load.feed}, "every webhook")
        seconds = time.monotonic() - started

    _check_results(site, load, result_count)
    _check_fixtures(site, load)
    load.tournaments.check()
    _check_seasons(site, seasons)
    _check_events(load, seasons)
    return {
        "seconds": round(seconds),
        "results": len(load.acknowledged),
        **load.played(),
        "faults": dict(Counter(schedule)),
        "answers": dict(load.answers),
        "events": dict(Counter(type for _, type, _ in load.feed)),
        "events delivered again": len(receiver.accepted) - len(_ids(receiver)),
    }


def _ids(receiver):
    return {event["id"] for event in receiver.accepted}


def _wait_for_the_workers(site, seasons):
    """Nobody restarts or prompts anything from here on: the site has to recover by itself."""
    for what, sql in {
        "ratings": "SELECT count(*) = 0 FROM ratings_dirtymark",
        "seasons": f"SELECT count(closed_at) = {seasons} FROM seasons_season",
    }.items():
        wait_for(lambda sql=sql: site.query(sql)[0][0], what)
    wait_for(lambda: game_server().get(f"{site.url}/healthz").ok, "health")


def _check_results(site, load, result_count):
    stored = site.query(
        """SELECT m.external_id, p.result, m.voided FROM ratings_match m
           JOIN ratings_participant p ON p.match_id = m.id AND p.seat = 0
           JOIN ratings_scope s ON s.format_id = m.format_id AND s.slug = ''
           JOIN ratings_verdict v
             ON (v.scope_id, v.ended_at, v.match_id) = (s.id, m.ended_at, m.id)"""
    )
    assert sum(match_id.startswith("archive") for match_id, *_ in stored) == _imported(site)
    stored = [row for row in stored if not row[0].startswith("archive")]
    assert len(stored) == len(load.acknowledged) >= result_count
    assert {match_id: result for match_id, result, _ in stored} == load.acknowledged
    assert {match_id for match_id, _, voided in stored if voided} == load.voided
    site.run("verify_ratings")


def _check_fixtures(site, load):
    """Each seat of the queue came from one ticket, and each fixture has come to its end."""
    seats = site.query(
        """SELECT s.fixture_id, s.player_id FROM ratings_fixtureseat s
           JOIN ratings_fixture f ON f.id = s.fixture_id WHERE f.origin = 'queue'"""
    )
    tickets = "SELECT fixture_id, player_id FROM matchmaking_ticket WHERE status = 'matched'"
    assert sorted(site.query(tickets)) == sorted(set(seats)) == sorted(seats)
    fixtures = site.query(
        """SELECT f.external_id, f.state, m.external_id FROM ratings_fixture f
           LEFT JOIN ratings_match m ON m.id = f.match_id"""
    )
    for id, state, match_id in fixtures:
        is_reported = id in load.acknowledged
        assert (state, match_id) == (("finished", id) if is_reported else ("cancelled", None))
    made = [match_id for _, type, match_id in load.feed if type == "match.made"]
    assert sorted(made) == sorted(id for id, *_ in fixtures)


def _check_seasons(site, seasons):
    snapshots = site.query("SELECT count(*) FROM seasons_snapshot GROUP BY season_id")
    assert snapshots == [(3,)] * seasons  # one for each format


def _check_events(load, seasons):
    ids = [id for id, *_ in load.feed]
    assert ids == list(range(1, len(ids) + 1))
    heard = defaultdict(list)
    for _, type, match_id in load.feed:
        heard[type].append(match_id)
    assert sorted(heard["match.rated"]) == sorted(load.acknowledged)
    assert len(heard["tournament.finished"]) == len(load.tournaments.finished)
    assert len(heard["season.closed"]) == seasons
    assert heard["ratings.corrected"]
