import pytest

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.redaction import Redaction
from ratings.models import Import, Match, Player
from tests.factories import play
from tests.pages.helpers import staff_says


@pytest.mark.parametrize(
    ("word", "text", "left"),
    [
        ("Bob Ray", "bob_ray_2.csv", "Anonymous_2.csv"),
        ("Bob Ray", "vs_Bob-Ray", "vs_Anonymous"),
        ("bob_ray", "Bob Ray's cup", "Anonymous's cup"),
        ("Zelda", "zelda_2025.csv", "Anonymous_2025.csv"),
        ("Bob Ray", "bob_raymond", "bob_raymond"),
        ("20", "round_20 on 2025-01-20, 20", "round_20 on 2025-01-20, Anonymous"),
    ],
)
def test_a_name_is_found_however_it_is_joined(word, text, left):
    assert Redaction([word], {}).of_text(text) == left


def test_a_programs_key_is_not_taken_for_a_first_name():
    redacted = Redaction(["Max", "Max Ray"], {}).of_json({"max_players": 2, "max_ray_kills": 3})
    assert redacted == {"max_players": 2, "Anonymous_kills": 3}


@pytest.mark.parametrize("name", ["Zelda Secret", "zelda_secret"])
def test_erasure_finds_joined_names_in_other_rows(blitz, name):
    play(blitz, {"player": "u:7", "name": name}, "bob")
    other = play(blitz, "bob", "cy", metadata={"ref": "Zelda_Secret", "host": "Zelda Secret"})
    Import.objects.create(format=blitz, file_name="zelda-secret_2.csv")
    anonymise_player(player=Player.objects.get(external_id="u:7"), **staff_says())
    assert Import.objects.get().file_name == "Anonymous_2.csv"
    assert "Zelda" not in Match.objects.get(external_id=other).metadata
