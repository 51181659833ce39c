"""Months of generated results, stored and rated through the same functions as real ones."""

import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.utils import timezone

from config.demo.cast import AIS, FORMATS, HUMANS, DemoFormat, play_out
from ratings.engine.presets import PRESETS
from ratings.formats import create_format
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Format, Game, Import
from ratings.settling.settle import settle
from seasons.closing import close_season
from seasons.models import Season
from seasons.schedule import create_season

_SEASON_MONTHS = 2
_SEASONS = 3
_CANDIDATES = 4  # a player meets the closest of this many, as a queue would arrange


def ensure_demo_history(say: Callable[[str], None]) -> None:
    now = timezone.now()
    if not Game.objects.exists():
        say("Generating the demo's history…")
        _create(now)
    for format in Format.objects.all():
        settle(format, now)
    for season in Season.objects.filter(ends_at__lte=now, closed_at=None, closes_itself=False):
        close_season(season, now=now, actor="demo", reason="The season is over.")


@transaction.atomic
def _create(now: datetime) -> None:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    # The last season is half over.
    began = today - relativedelta(months=_SEASON_MONTHS * _SEASONS - 1)
    for demo in FORMATS:
        rules = PRESETS[demo.preset].replace(**demo.rules)
        rules = rules.replace(run_by="members")  # a visitor reports their own matches
        format = create_format(game=demo.game, slug=demo.slug, name=demo.name, rules=rules, now=now)
        reports = list(_reports(demo, began, now))
        source = Import.objects.create(
            format=format, file_name="Generated history", added=len(reports)
        )
        store_results(format=format, reports=reports, now=now, imported_by=source)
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
    cast = HUMANS + AIS if PRESETS[demo.preset].rate_ai else HUMANS
    keenness = [character.keenness for character in cast]
    ended_at, number = began, 0
    while (ended_at := ended_at + timedelta(days=dice.expovariate(demo.matches_a_day))) < now:
        first, *others = dice.choices(cast, keenness, k=_CANDIDATES + 1)
        if not (others := [other for other in others if other != first]):
            continue
        second = min(others, key=lambda other: abs(other.strength - first.strength))
        has_ai = first.ai_level or second.ai_level
        number += 1
        yield MatchReport.model_validate(
            {
                "id": f"{demo.slug}-{number}",
                "ended_at": ended_at.replace(microsecond=0),
                "kind": "bot" if has_ai else dice.choices(["ranked", "casual"], [12, 1])[0],
                "duration": round(dice.lognormvariate(6.5, 0.45)),
                "participants": play_out(first, second, demo.draw_rate, dice),
            }
        )
