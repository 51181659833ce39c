import pytest

from ratings.engine.sides import Seat, sides_of
from ratings.matches.wording import ending_in_words, result_in_words, seats_in_words

NAMES = ["Ann", "{Bob}", "Cy", "Dee"]


def placed(*places):
    return [Seat("", place=place) for place in places]


@pytest.mark.parametrize(
    ("seats", "words"),
    [
        ([Seat("loss"), Seat("win")], "{Bob} won"),
        ([Seat("draw"), Seat("draw")], "it was a draw"),
        ([Seat("abandoned"), Seat("abandoned")], "Ann left the match, {Bob} left the match"),
        (placed(2, 1, 2), "1. {Bob}, 2. Ann, 2. Cy"),
        ([Seat("win", team="a")] * 2 + [Seat("loss", team="b")] * 2, "Ann & {Bob} won"),
        (
            [Seat("abandoned", team="a"), Seat("win", team="a"), *[Seat("loss", team="b")] * 2],
            "{Bob} won, Ann left the match",
        ),
    ],
)
def test_an_ending_names_the_winners_and_then_whoever_left(seats, words):
    assert ending_in_words(NAMES[: len(seats)], seats) == words


@pytest.mark.parametrize(
    ("places", "words"),
    [
        ((1, 2), "Ann beat {Bob}"),
        ((1, 1), "Ann drew with {Bob}"),
        ((1, 1, 3), "1. Ann, 1. {Bob}, 3. Cy"),
        ((1, 2, 3, 4), "1. Ann, 2. {Bob}, 3. Cy, and 1 more"),
    ],
)
def test_a_result_names_the_best_sides(places, words):
    sides = list(zip(sides_of(placed(*places)), NAMES, strict=False))
    assert result_in_words(sides, most=3) == words


def test_staff_see_each_seat_where_teammates_differ():
    seats = [Seat("win", team="a"), Seat("abandoned", team="a"), *[Seat("loss", team="b")] * 2]
    assert seats_in_words(NAMES, seats) == "Ann (win) & {Bob} (abandoned) vs Cy & Dee (loss)"
