"""The rules' arithmetic as tables that fill themselves."""

from functools import lru_cache, partial

from ratings.engine.elo import rating_change
from ratings.engine.memo import Memo
from ratings.engine.rules import Rules
from ratings.engine.vocabulary import DREW, LOST, WON


@lru_cache(maxsize=16)
def change_table(divisor: int) -> Memo[int, list[Memo[int, int]]]:
    """`rating_change` by K, half points and deficit."""
    change = partial(rating_change, divisor=divisor)
    return Memo(lambda k: [Memo(partial(change, k, score)) for score in (LOST, DREW, WON)])


def k_table(rules: Rules) -> Memo[int, int | None]:
    """K by the matches played, or None where it depends on the rating too."""

    def k_for(played: int) -> int | None:
        step = rules.k_step(played, rating=0)
        return step.k if step.under_rating is None else None

    return Memo(k_for)
