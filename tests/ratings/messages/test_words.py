import pytest

from ratings.engine.vocabulary import Kind, Result
from ratings.messages.words import duration, grouped, kind_name, listing, result_name


@pytest.mark.parametrize(
    ("items", "shown"), [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")]
)
def test_a_list_ends_with_and(items, shown):
    assert listing(list(items)) == shown


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0, "0 s"), (59.9, "59 s"), (3605, "1 h 5 s"), (3660, "1 h 1 min")]
)
def test_a_duration_leaves_out_empty_units(seconds, shown):
    assert duration(seconds) == shown


def test_thousands_are_marked():
    assert grouped(1234567) == "1,234,567"


def test_every_kind_and_result_has_a_name():
    assert list(map(kind_name, Kind)) == list(Kind)
    assert list(map(result_name, Result)) == list(Result)
