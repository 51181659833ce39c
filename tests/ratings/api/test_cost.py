from ratings.corrections.voiding import void_matches
from ratings.settling.settle import settle
from tests.factories import day, play, record, report
from tests.ratings.api.helpers import F, G, holding
from tests.seasons.helpers import SIGNED, add_season
from tests.work import work_done_by

READS = [
    *(f"{F}/{rest}" for rest in ("players/ann", "players/ann?season=spring")),
    *(
        f"{F}/{rest}"
        for rest in ("standings?player=ann&player=bob", "matches?player=hero&opponent=ann")
    ),
    *(f"{G}/{rest}" for rest in ("players/ann", "player-exports/ann")),
    f"{G}/events/3/standings",
]


def test_a_games_reads_cost_the_same_on_a_ladder_ten_times_the_size(blitz):
    def costs_with(numbers):
        pairs = [(f"w{n}", f"l{n}") if n % 3 else ("hero", "rival") for n in numbers]
        record(blitz, *(report(*pair, at=day(12)) for pair in pairs))
        assert {server.get(url).status_code for url in READS} == {200}
        return {url: work_done_by(lambda url=url: server.get(url)) for url in READS}

    server = holding(blitz.game)
    add_season(blitz)
    play(blitz, "ann", "bob", at=day(11))
    play(blitz, "ann", "hero", at=day(11))
    void_matches(format=blitz, match_ids=[blitz.matches.latest("pk").pk], now=day(11), **SIGNED)
    settle(blitz, day(11))
    server.get(f"{G}/events")
    small, large = costs_with(range(150)), costs_with(range(150, 1500))
    assert {u: (small[u], large[u]) for u in READS if large[u] > 2 * small[u] + 50} == {}
