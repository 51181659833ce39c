import pytest

from ratings.models import Player
from tests.factories import play, ratings_of

HEADER = "Date,White,Black,Result\n"


@pytest.mark.parametrize("name", ["BYE", "(bye)", "TBD", "-", "—", "???", "n/a"])
def test_rows_against_nobody_are_skipped_and_counted(blitz, load, name):
    rows = f"2024-01-02,Nan,None,1-0\n2024-01-02,Cy,{name},1-0\n2024-01-03,{name},Cy,w/o"
    assert f"2 rows without an opponent skipped: {name!r}" in load(HEADER + rows)
    assert set(Player.objects.values_list("name", flat=True)) == {"Nan", "None"}


def test_a_player_whom_the_site_knows_is_somebody(blitz, load):
    play(blitz, "bye", "bob")
    assert "skipped" not in load(f"{HEADER}2024-01-02,Cy,Bye,1-0")
    assert ratings_of(blitz)["Cy"] == 1020


def test_an_id_in_json_is_always_somebody(blitz, load):
    load(
        '{"id": "1", "ended_at": "2024-01-02T00:00:00Z", "participants": '
        '[{"player": "TBD", "result": "win"}, {"player": "-", "result": "loss"}]}'
    )
    assert ratings_of(blitz) == {"TBD": 1020, "-": 980}
