"""A site on which every part of every page has something to show."""

from django.urls import reverse
from django.utils import timezone

from ratings.corrections.rules import change_rules
from ratings.engine.presets import TIERED
from ratings.strengths.publishing import refit
from seasons.closing import amend_season, close_season
from tests.factories import make_format, record, report
from tests.matchmaking.tournaments.helpers import enter, make_tournament, pair
from tests.pages.helpers import ago, finish, season, staff_says, start_at, void

LONG_NAME = "W" * 200
NAMES = [LONG_NAME, "مرحبا بالعالم", "<script>alert(1)</script>", "山田 太郎 🏆"]


def build_club():
    """Teams and races under Glicko, with Ann in both. Returns the addresses of the pages."""
    shapes = {"sides": [2, 4], "team_size": [1, 2], "advantage": 30, "placement_matches": 2}
    format = make_format("darts/open", "club", **shapes)
    start_at(format, ann=1200, deviation=80)
    extra = {"ann": {"score": 10, "advantage": True}, "c": {"score": 7, "name": LONG_NAME}}
    details = {"extra": extra, "event": LONG_NAME, "score_text": "6-4 3-6 7-5"}
    teams, race = finish("ann b", "c d", id="teams", **details), ("c", "ann", "b", "e")
    record(format, teams, finish(*race, id="race", **details))
    within = ["", "last/", "rules/?sides=4", "matches/teams/", "matches/race/", "players/ann/"]
    within += ["lineups/", "tournaments/", "tournaments/open/?view=pairings"]
    within += ["tournaments/open/?view=standings", "tournaments/cup/?view=bracket"]
    for system, id in ("swiss", "open"), ("knockout", "cup"):
        tournament = make_tournament(format, system, size=0, id=id, name=LONG_NAME[:100])
        for player in "ann", "b", "c":
            enter(tournament, player)
        pair(tournament)
    return [format.get_absolute_url() + path for path in within]


def build_site(game="chess", size=4):
    """Ann plays `size` humans and owns `size` AIs. Returns the addresses of the pages."""
    tiers = [
        {"name": tier.name, "from_rating": 940 + 20 * n} for n, tier in enumerate(TIERED.tiers)
    ]
    format = make_format(
        f"{game}/blitz",
        "skill",
        tiers=tiers,
        placement_matches=3,
        decay_enabled=True,
        decay_floor=0,
    )
    others = [{"player": f"p{n}", "name": NAMES[n % len(NAMES)]} for n in range(size)]
    others += [{"player": f"ai{n}", "ai_level": 1, "owner": "ann"} for n in range(size)]
    reports = [
        report("ann", other, result, at=ago(days), id=f"{days}-{n}")
        for days, result in [(100, "win"), (50, "loss"), (20, "win")]
        for n, other in enumerate(others)
    ]
    reports.append(report("ann", "p0", at=ago(1), id="casual", kind="casual"))
    record(format, *reports)
    past = season(format, "past", ago(120), ago(60))
    season(format, "now", ago(60), ago(-30))
    close_season(past, **staff_says())
    void(format, "100-1")
    amend_season(past, **staff_says())
    change_rules(format=format, values={"floor": 100}, since=ago(-7), **staff_says())
    record(format, report("p0", "p1", id="latest"), now=timezone.now())

    refit(format.all_time_id, timezone.now())

    base = reverse("table", args=[game, "blitz"])
    within = [
        *("", "?season=current", "?season=past", "?season=past&revision=1", "?ai=1", "?q=w"),
        *(
            "last/?excluded=1",
            "strengths/",
            "strengths/ann/",
            "last/?season=current",
            "top/?excluded=1",
            "top/?season=current",
            "rules/",
        ),
        *("matches/20-0/", "matches/casual/"),
        *("players/ann/", "players/ann/?season=current", "players/ann/?season=past"),
        *("players/p0/", "players/ai0/"),
    ]
    return ["/", "/me/", "/ai/", "/players/p0/", "/accounts/", *(base + path for path in within)]
