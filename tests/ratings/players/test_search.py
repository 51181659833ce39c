import pytest

from ratings import db
from ratings.models import Player
from ratings.players.search import Listing, search_players


@pytest.fixture
def players(db):
    names = ["Ann Lee", "Joanna 100%", "Li Bo", "Анна", "Annabel Leeson"]
    return {name: Player.objects.create(external_id=f"id-{name}", name=name).pk for name in names}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("lee ann", ["Ann Lee", "Annabel Leeson"]),
        ("bo li", ["Li Bo"]),
        ("ann 0%", ["Joanna 100%"]),
        ("анн", ["Анна"]),
        ("_", []),
    ],
)
def test_long_and_short_words_in_any_script_are_found(players, text, names):
    assert search_players(text, 10) == [players[name] for name in names]


def test_a_table_that_lists_only_the_furthest_name_still_finds_it(players):
    only = {players["Annabel Leeson"]}
    assert search_players("ann", 1, Listing(Player.objects.none(), only.intersection)) == [*only]


def test_postgresql_has_an_index_of_names(players):
    catalogue = "pg_indexes WHERE indexname" if db.IS_POSTGRES else "sqlite_master WHERE name"
    assert bool(db.query(f"SELECT 1 FROM {catalogue} = 'player_name_parts'")) == db.IS_POSTGRES
