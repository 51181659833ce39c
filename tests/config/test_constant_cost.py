"""No request reads more as the ladder grows. A query that lost its index fails here."""

from functools import partial
from unittest import mock

from django.utils import timezone

from ratings import db
from ratings.matches.verdicts import Career, changes_near, latest_changes
from ratings.players.identities import get_player
from seasons.schedule import create_season
from tests.factories import UserFactory, day, match_json, record, report
from tests.work import work_done_by

API = "/api/v1/games/chess/formats/blitz"
PAGES = "/games/chess/blitz"
READS = [
    *(f"{API}/standings?{query}" for query in ("", "page=3", "around=w7", "season=s&around=w7")),
    *(f"{API}/matches{rest}" for rest in ("/first", "", "?player=hero", "?counted=false")),
    *(f"{PAGES}/{rest}" for rest in ("", "?page=3", "?season=s", "last/", "top/?season=s")),
    *(f"{PAGES}/{rest}/" for rest in ("top", "rules", "play", "matches/first", "players/w7")),
    *("/", "/me/", "/ai/"),
]


def test_reads_and_live_results_cost_the_same_on_a_ladder_ten_times_the_size(blitz, server):
    def grow(numbers):
        pairs = [(f"w{n}", f"l{n}") if n % 3 else ("hero", "rival") for n in numbers]
        record(blitz, *(report(*pair, at=day(2)) for pair in pairs))

    def cost(request, status):
        answers = []
        work = work_done_by(lambda: answers.append(request()))
        assert answers[0].status_code == status, answers[0].request
        return work

    def costs():
        post = partial(server.post, f"{API}/matches", match_json("hero", "w7"), "application/json")
        reads = {url: cost(partial(server.get, url), 200) for url in READS}
        return reads | {"a live result": cost(post, 201)}

    create_season(
        game=blitz.game, slug="s", starts_at=day(0), ends_at=day(9999), now=timezone.now()
    )
    with (
        mock.patch("ratings.tables.live.TIE_BLOCK", 128),
        mock.patch("ratings.settling.comparison.TIE_BLOCK", 128),
    ):
        record(blitz, report(id="first", at=day(1)))
        grow(range(300))
        hero = get_player("hero")
        hero.user = UserFactory()
        hero.save()
        server.force_login(hero.user)
        small = costs()
        grow(range(300, 3000))
        large = costs()
    assert min(small.values()) > 0
    assert {
        url: (small[url], large[url]) for url in small if large[url] > 2 * small[url] + 150
    } == {}


def test_the_end_of_a_career_is_found_without_reading_the_rest(blitz):
    """With statistics, PostgreSQL takes a join to verdicts for one row, and would sort them all."""
    pairs = [(f"w{n}", f"l{n}") if n % 3 else ("hero", f"l{n}") for n in range(3000)]
    record(blitz, *(report(*pair, at=day(1 + n / 100)) for n, pair in enumerate(pairs)))
    if db.IS_POSTGRES:
        db.execute("ANALYZE ratings_participant, ratings_verdict")
        # A large table is offered a parallel plan, which makes reading it all look cheap.
        # These offer one here too, and leave its work to the process that is measured.
        for setting in (
            "min_parallel_table_scan_size",
            "parallel_setup_cost",
            "max_parallel_workers",
        ):
            db.execute(f"SET LOCAL {setting} = 0")
    career, found = Career.of(get_player("hero").pk, blitz.scopes.get()), []

    def read():
        found.extend(latest_changes([career], 10)[career])
        found.extend(changes_near(career, [(career.starts, 0)]))
        found.extend(changes_near(career, [(career.ends, 0)], looks_back=True))

    assert work_done_by(read) < 200
    assert [own.change.played for own in found] == [*range(991, 1001), 1, 1000]
