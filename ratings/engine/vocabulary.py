"""The closed sets of words that describe a match."""

from enum import StrEnum


class Kind(StrEnum):
    RANKED = "ranked"
    CASUAL = "casual"
    CUSTOM = "custom"
    BOT = "bot"
    PRACTICE = "practice"
    LOCAL = "local"
    TRAINING = "training"


class Result(StrEnum):
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    ABANDONED = "abandoned"


# Scores are counted in half points, so that they stay whole numbers.
LOST, DREW, WON = 0, 1, 2
HALF_POINTS: dict[str, int] = {
    Result.WIN: WON,
    Result.DRAW: DREW,
    Result.LOSS: LOST,
    Result.ABANDONED: LOST,
}

_DUEL_ENDINGS = [
    {Result.WIN, Result.LOSS},
    {Result.DRAW},
    {Result.WIN, Result.ABANDONED},
    {Result.ABANDONED},
]


def is_duel_ending(first: str, second: str) -> bool:
    return {first, second} in _DUEL_ENDINGS
