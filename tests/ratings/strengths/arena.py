"""A small arena in which strengths and ratings disagree."""

from django.utils import timezone

from seasons.tasks import fit_strengths
from tests.factories import day, make_format, record, report

PAGES, API = "/games/bots/main/", "/api/v1/games/bots/formats/main"


def bot(name, **more):
    return {"player": name, "ai_level": 1, **more}


def games(format, first, second, results, on=1):
    """`results` are the first's, as in "wwld"."""
    words = {"w": "win", "l": "loss", "d": "draw"}
    sides = [bot(side) if isinstance(side, str) else side for side in (first, second)]
    reports = [report(*sides, words[r], at=day(on, minutes=n)) for n, r in enumerate(results)]
    record(format, *reports)
    return [one.id for one in reports]


def make_arena(**rules):
    """Ada leads Bix 7 to 5, but Bix won last and so has the higher rating."""
    format = make_format("bots/main", "arena", **{"placement_matches": 3, **rules})
    games(format, "ada", "cog", "wwl", on=11)
    games(format, "bix", "cog", "wwl", on=12)
    games(format, "ada", "bix", "wwwwwwwlllll", on=13)
    return format


def work():
    fit_strengths(timezone.now())
