from decimal import Decimal

import pytest

from ratings.engine.rounding import round_half_away
from ratings.engine.rules import carried_rating
from ratings.engine.systems.elo import expected_score, rating_change
from ratings.engine.vocabulary import DREW, LOST, WON


@pytest.mark.parametrize(
    ("k", "score", "own", "opponent", "change"),
    [
        (40, WON, 1000, 1000, 20),
        (40, LOST, 1000, 1000, -20),
        (40, DREW, 1000, 1000, 0),
        (40, WON, 1000, 1200, 30),
        (40, LOST, 1000, 1200, -10),
        (40, DREW, 1000, 1200, 10),
        (24, WON, 1400, 1000, 2),
        # Exact halves go away from zero. As floats, 11 * (1/2 - 10/11) is -4.4999…
        (25, WON, 1000, 1000, 13),
        (25, LOST, 1000, 1000, -13),
        (11, DREW, 1400, 1000, -5),
        (11, DREW, 1000, 1400, 5),
        (40, WON, 0, 10**9, 40),
        (40, WON, 10**9, 0, 0),
    ],
)
def test_a_change_is_k_times_the_surprise(k, score, own, opponent, change):
    assert rating_change(k, score, opponent - own, 400) == change


@pytest.mark.parametrize(("deficit", "percent"), [(0, 50), (200, 24), (-400, 91)])
def test_expected_scores(deficit, percent):
    assert round(100 * expected_score(deficit, 400)) == percent


@pytest.mark.parametrize(
    ("numerator", "denominator", "nearest"),
    [(5, 2, 3), (-5, 2, -3), (1, 2, 1), (7, 3, 2), (-7, 3, -2), (8, 3, 3), (0, 9, 0)],
)
def test_halves_round_away_from_zero(numerator, denominator, nearest):
    assert round_half_away(numerator, denominator) == nearest


@pytest.mark.parametrize(
    ("rating", "carry", "entry"),
    [
        (1301, "1", 1301),
        (1301, "0", 1000),
        (1301, "0.5", 1151),
        (899, "0.5", 950),
        (1045, "0.7", 1032),
    ],
)
def test_a_season_carries_part_of_the_distance_from_the_start(rating, carry, entry):
    assert carried_rating(rating, 1000, Decimal(carry)) == entry
