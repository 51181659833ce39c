import pytest

from ratings.matches.history import match_history
from tests.factories import day, record, report


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [(1, 4, ["2a", "1b", "1a"]), (2, 4, ["2a"]), (3, 4, []), (1, 2, ["1b", "1a"]), (0, 1, [])],
)
def test_a_cursor_keeps_within_the_times_asked_for(blitz, since, until, expected):
    record(blitz, *(report(at=day(d), id=f"{d}{tie}") for d in (1, 2, 3) for tie in "ab"))
    cursor = match_history(blitz, limit=3).next_cursor
    page = match_history(blitz, since=day(since), until=day(until), cursor=cursor)
    assert [match["id"] for match in page.items] == expected
