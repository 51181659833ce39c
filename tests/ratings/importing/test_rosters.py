"""Substitutes, parts and parties in a table with a row per player."""

from io import StringIO

import pytest
from django.core.management import call_command

from ratings.models import Format, Participant
from tests.commands import run
from tests.factories import make_format, ratings_of

TABLE = """Date,Game,Player,Team,Result,Sub,Part,Party
2024-01-02,1,Ann,red,loss,,,
2024-01-02,1,Bob,red,abandoned,no,,p
2024-01-02,1,Eve,red,loss,yes,{part},
2024-01-02,1,Cat,blue,win,,1,
2024-01-02,1,Dan,blue,win,,100%,
"""


@pytest.mark.parametrize("part", ["0.4", "40%", '"0,4"'])
def test_a_roster_is_read_and_only_its_starters_shape_a_new_format(db, tmp_path, part):
    file = tmp_path / "games.csv"
    file.write_text(TABLE.format(part=part))
    for _ in range(2):
        run("import_matches", "pool/open", file, "--preset", "tiered")
    stored = Participant.objects.order_by("seat").values_list("substitute", "part", "party")
    nothing = (None, None, None)
    assert list(stored) == [nothing, (None, None, "p"), (True, 0.4, None), nothing, nothing]
    format = Format.objects.get()
    assert (format.rules.team_size, ratings_of(format)["Eve"]) == ((2, 2), 992)


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (TABLE.format(part="40"), "cell_not_a_part"),
        (TABLE.format(part="0.4").replace("abandoned", "loss"), "row_contradicts"),
    ],
)
def test_a_wrong_roster_takes_its_match_with_it(read, table, code):
    reading = read(table)
    assert (reading.entries, code in {bad.cause.code for bad in reading.bad_rows}) == ([], True)


def test_an_import_says_how_to_count_the_uneven_matches_that_it_brings(db, tmp_path):
    make_format("pool/open", team_size=2)
    file, said = tmp_path / "games.csv", StringIO()
    file.write_text(TABLE.format(part="").replace("yes", "no"))
    call_command("import_matches", "pool/open", str(file), stdout=said, stderr=said)
    words = " ".join(said.getvalue().split())
    assert "leave out 1 match with uneven sides" in words
    assert "team size to “2 to 3”" in words
