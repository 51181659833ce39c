"""Months of generated results, stored and rated through the same functions as real ones."""

import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from heapq import nsmallest

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.utils import timezone

from config.demo import cast
from config.demo.cast import (
    AIS,
    ARENA,
    BOTS,
    HUMANS,
    Character,
    DemoFormat,
    play_out,
    play_out_sides,
)
from config.demo.tournaments import create_tournaments
from ratings.corrections.tagging import tag_newcomers
from ratings.engine.rules import Rules
from ratings.formats.registry import create_format
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Format, Game, Import, Player
from ratings.settling.settle import settle
from seasons.closing import close_season
from seasons.models import Season
from seasons.schedule import create_season

FORMATS = [*cast.FORMATS, ARENA]
_SEASON_MONTHS = 2
_SEASONS = 3
_TOURNAMENTS_IN = "chess/rapid"
_CANDIDATES = 4  # a player meets the closest of this many, as a queue would arrange
_CLUB = 48  # teams and races draw on fewer, so that partners meet again


def ensure_demo_history(say: Callable[[str], None]) -> None:
    now = timezone.now()
    if is_new := not Game.objects.exists():
        say("Generating the demo's history…")
        _create(now)
    for format in Format.objects.all():
        settle(format, now)
        if is_new and format.path == _TOURNAMENTS_IN:  # Their seeds need the ratings.
            create_tournaments(format, now)
            settle(format, now)
    for season in Season.objects.filter(ends_at__lte=now, closed_at=None, closes_itself=False):
        close_season(season, now=now, actor="demo", reason="The season is over.")


@transaction.atomic
def _create(now: datetime) -> None:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    # The last season is half over.
    began = today - relativedelta(months=_SEASON_MONTHS * _SEASONS - 1)
    for demo in FORMATS:
        # A visitor reports their own matches.
        rules = demo.ruleset if demo == ARENA else demo.ruleset.replace(run_by="members")
        format = create_format(game=demo.game, slug=demo.slug, name=demo.name, rules=rules, now=now)
        reports = list(_reports(demo, began, now))
        source = Import.objects.create(
            format=format, file_name="Generated history", added=len(reports)
        )
        store_results(format=format, reports=reports, now=now, imported_by=source)
    tag_newcomers(Player.objects.all(), cast.TAGS)
    for game in Game.objects.all():
        for n in range(1, _SEASONS + 1):
            create_season(
                game=game,
                slug=f"season-{n}",
                starts_at=began + relativedelta(months=_SEASON_MONTHS * (n - 1)),
                ends_at=began + relativedelta(months=_SEASON_MONTHS * n),
                repeat_months=_SEASON_MONTHS if n == _SEASONS else None,
                now=now,
            )


def _reports(demo: DemoFormat, began: datetime, now: datetime) -> Iterator[MatchReport]:
    dice = random.Random(f"{demo.game}/{demo.slug}")
    rules = demo.ruleset
    ended_at, number = began, 0
    while (ended_at := ended_at + timedelta(days=dice.expovariate(demo.matches_a_day))) < now:
        if demo == ARENA:
            participants = _bot_duel((ended_at - began) / (now - began), dice)
        elif rules.is_one_against_one:
            participants = _duel(demo, rules, dice)
        else:
            participants = _crowd(rules, dice)
        has_ai = any(participant.get("ai_level") for participant in participants)
        number += 1
        yield MatchReport.model_validate(
            {
                "id": f"{demo.slug}-{number}",
                "ended_at": ended_at.replace(microsecond=0),
                "kind": "bot" if has_ai else dice.choices(["ranked", "casual"], [12, 1])[0],
                "duration": round(dice.lognormvariate(6.5, 0.45)),
                "participants": participants,
            }
        )


def _duel(demo: DemoFormat, rules: Rules, dice: random.Random) -> list[dict]:
    first, *others = _turn_up(HUMANS + AIS if rules.rate_ai else HUMANS, _CANDIDATES + 1, dice)
    second = min(others, key=lambda other: abs(other.strength - first.strength))
    return play_out(first, second, demo.draw_rate, dice)


def _bot_duel(elapsed: float, dice: random.Random) -> list[dict]:
    """Each owner brings out a new version after every fifth of the history."""
    released = [bot for bot in BOTS if (bot.ai_level or 0) <= 1 + 5 * elapsed]
    first, second = dice.sample(released, 2)
    return play_out(first, second, ARENA.draw_rate, dice)


def _crowd(rules: Rules, dice: random.Random) -> list[dict]:
    sides, size = dice.randint(*rules.sides), dice.randint(*rules.team_size)
    present = _turn_up(HUMANS[:_CLUB], sides * size, dice)
    return play_out_sides([present[n::sides] for n in range(sides)], dice)


def _turn_up(among: list[Character], how_many: int, dice: random.Random) -> list[Character]:
    """Different characters, the keen ones more often."""
    return nsmallest(how_many, among, key=lambda character: dice.expovariate(character.keenness))
