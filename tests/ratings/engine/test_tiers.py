import pytest

from ratings.engine.presets import SKILL, TIERED
from ratings.engine.tiers import Badges

BADGES = Badges(TIERED)
TIERS = ["Bronze", "Silver", "Gold", "Platinum", "Diamond", "Master", "Grandmaster"]
NAMES = [f"{tier} {number}" for tier in TIERS for number in (3, 2, 1)]
EDGES = [400, 800, 1200, 1334, 1467, 1600, 1734, 1867, 2000, 2134, 2267, 2400, 2534, 2667]
EDGES += [2800, 2934, 3067, 3200, 3334, 3467]


@pytest.mark.parametrize(
    ("edge", "below", "above"), list(zip(EDGES, NAMES[:-1], NAMES[1:], strict=True))
)
def test_both_sides_of_every_division_edge(edge, below, above):
    assert str(BADGES.earned(edge - 1, 10)) == below
    assert str(BADGES.earned(edge, 10)) == above
    assert BADGES.next_above(edge - 1).from_rating == edge


def test_the_ends_of_the_scale():
    assert str(BADGES.earned(0, 10)) == "Bronze 3"
    assert str(BADGES.earned(9000, 10)) == "Grandmaster 1"
    assert BADGES.next_above(3467) is None


def test_a_badge_comes_with_the_tenth_match():
    assert BADGES.earned(1300, 9) is None
    assert str(BADGES.earned(1300, 10)) == "Silver 3"


def test_rules_without_tiers_give_no_badge():
    assert Badges(SKILL).earned(1300, 100) is None
    assert Badges(SKILL).next_above(1300) is None
