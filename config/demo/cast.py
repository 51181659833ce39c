"""The demo's games and people. All of them are made up."""

import random
from collections.abc import Mapping, Sequence
from itertools import cycle, product
from statistics import fmean
from typing import Any, NamedTuple

from ratings.engine.presets import PRESETS, TIERED
from ratings.engine.rules import Rules


class DemoFormat(NamedTuple):
    game: str
    slug: str
    preset: str
    matches_a_day: int
    draw_rate: float
    name: str = ""
    rules: Mapping[str, Any] = {}  # where it differs from the preset

    @property
    def ruleset(self) -> Rules:
        return PRESETS[self.preset].replace(**self.rules)


# The preset's tiers suit a crowd. These put all seven within reach of a small club.
_CLUB_TIERS = [
    {"name": tier.name, "from_rating": rating}
    for tier, rating in zip(TIERED.tiers, (600, 850, 970, 1090, 1210, 1300, 1390), strict=True)
]

FORMATS = [
    DemoFormat("chess", "blitz", "tiered", 90, 0.08, rules={"tiers": _CLUB_TIERS}),
    DemoFormat("chess", "rapid", "tiered", 25, 0.14),
    DemoFormat("connect-four", "classic", "skill", 45, 0.04),
    DemoFormat(
        "iron-harbor", "duel", "community", 30, 0.02, name="1v1 Duel", rules={"decay_enabled": True}
    ),
    DemoFormat("table-football", "doubles", "club", 14, 0, rules={"team_size": 2}),
    DemoFormat("kart-rally", "race", "club", 5, 0, rules={"sides": [4, 8]}),
]
#: Only bots play here, so the simulated humans of `FORMATS` keep out of its queue.
ARENA = DemoFormat("bot-arena", "main", "arena", 25, 0.06)


class Character(NamedTuple):
    id: str
    name: str
    strength: float  # the rating that they would reach in the end
    keenness: float  # how often they play, relative to the others
    ai_level: int | None = None
    owner: str | None = None


_FIRST = "Amber Brisk Cobalt Dusk Ember Frost Gilded Hollow Iron Jade Lunar Neon Onyx Quiet Rogue"
_LAST = "Badger Comet Falcon Gambit Heron Lynx Mantis Otter Raven Rook Tempo Viper"


def _humans() -> list[Character]:
    dice = random.Random(1)
    names = dice.sample(list(map("".join, product(_FIRST.split(), _LAST.split()))), 140)
    others = [
        Character(f"demo:{n}", name, dice.gauss(1150, 430), dice.lognormvariate(0, 0.9))
        for n, name in enumerate(names, start=2)
    ]
    return [Character("demo:1", "SampleRook", 1500, 3), *others]


HUMANS = _humans()
#: The player whom a visitor can be.
SAMPLE_PLAYER = HUMANS[0]
_COUNTRIES = ("Brazil", "Canada", "India", "Japan", "Kenya", "Norway", "Poland")
_CLUBS = ("Harbour", "Hilltop", "Old Town")
#: By the player's ID. Every other player is in a club.
TAGS = {
    human.id: {"country": _COUNTRIES[n % len(_COUNTRIES)]}
    | ({} if n % 2 else {"club": _CLUBS[n % len(_CLUBS)]})
    for n, human in enumerate(HUMANS)
}
AIS = [
    Character("demo:ai:1", "Sprout", 650, 6, ai_level=1),
    Character("demo:ai:2", "Apprentice", 850, 5, ai_level=2),
    Character("demo:ai:3", "Tactician", 1250, 4, ai_level=4),
    Character("demo:ai:4", "Oracle", 1800, 3, ai_level=8),
    Character("demo:ai:5", "Sparring Partner", 1100, 3, ai_level=3, owner=SAMPLE_PLAYER.id),
    Character("demo:ai:6", "Night Shift", 1400, 3, ai_level=5, owner=HUMANS[1].id),
]


def _bots() -> list[Character]:
    """Each owner's versions mostly improve."""
    dice, bots = random.Random(2), []
    for owner, family in zip(HUMANS[2:], _FAMILIES.split(), strict=False):
        strength = dice.gauss(900, 170)
        for version in range(1, dice.randint(3, 5)):
            id = f"demo:bot:{family.lower()}-{version}"
            bots.append(Character(id, f"{family} {version}", strength, 1, version, owner.id))
            strength += dice.gauss(80, 70)
    return bots


_FAMILIES = "Kestrel Marlin Nimbus Quartz Sorrel Tundra"
BOTS = _bots()

_ABANDON_RATE = 0.04


def play_out(
    first: Character, second: Character, draw_rate: float, dice: random.Random
) -> list[dict]:
    """The participants of a match between two characters, as a game's server reports them."""
    if dice.random() < draw_rate:
        results = ["draw", "draw"]
    else:
        results = ["win", "abandoned" if dice.random() < _ABANDON_RATE else "loss"]
        if dice.random() > 1 / (1 + 10 ** ((second.strength - first.strength) / 400)):
            results.reverse()
    return [
        {"player": c.id, "name": c.name, "ai_level": c.ai_level, "owner": c.owner, "result": result}
        for c, result in zip((first, second), results, strict=True)
    ]


def play_out_sides(sides: Sequence[Sequence[Character]], dice: random.Random) -> list[dict]:
    """The same for two teams, who play to ten, or for a race."""
    on_the_day = sorted(sides, key=lambda side: -dice.gauss(fmean(c.strength for c in side), 220))
    participants = []
    for side, team in zip(sides, cycle(["Red", "Blue"])):
        place = on_the_day.index(side) + 1
        ending: dict[str, Any] = {"place": place}
        if len(sides) == 2:
            result, score = ("win", 10) if place == 1 else ("loss", dice.randint(2, 9))
            ending = {"team": team, "result": result, "score": score}
        stats = _football_stats(ending["score"], dice) if "score" in ending else [None] * len(side)
        participants += [
            {"player": c.id, "name": c.name, **ending, "stats": own}
            for c, own in zip(side, stats, strict=True)
        ]
    return participants


def _football_stats(goals: int, dice: random.Random) -> list[Any]:
    """A forward's and a defender's."""
    from_the_back = dice.randint(0, goals // 2)
    return [
        {"goals": goals - from_the_back, "shots": goals + dice.randint(3, 14)},
        {"goals": from_the_back, "shots": from_the_back + 3, "saves": dice.randint(4, 19)},
    ]
