"""A format remembers how a table was read, for the next file with the same headers."""

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.models import Import, Player
from tests.commands import run
from tests.ratings.importing.test_files import xlsx

TABLE = "Nap;Egyik;Másik;Állás\n01.02.@;Søren;Bob;gy"
COLUMNS = [f"--column={c}" for c in ("date=1", "player1=Egyik", "player2=3", "result=4")]
OPTIONS = [*COLUMNS, "--word=gy=win", "--date-order=dmy"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TABLE, OPTIONS),
        (TABLE, [*OPTIONS, "--encoding=cp1252"]),
        (
            "@-02-01,Søren,Bob",
            ["--no-header", *COLUMNS[:1], "--column=loser=3", "--column=winner=2"],
        ),
    ],
)
def test_the_next_file_needs_no_option(blitz, load, content, options):
    encoding = "cp1252" if "--encoding=cp1252" in options else "utf-8"
    load(content.replace("@", "2023").encode(encoding), *options)
    said = load(content.replace("@", "2024").encode(encoding), name="next.csv")
    assert "01 Feb 2024, Søren beat Bob" in said


def test_answers_are_for_one_format_and_those_headers_until_an_undo(blitz, load):
    load(TABLE.replace("@", "2023"), *OPTIONS)
    later = TABLE.replace("@", "2024")
    assert "Søren lost to Bob" in load(later, "--word=gy=loss", "--dry-run")
    for content, options, into in (
        (later, ["--afresh"], blitz.path),
        (later, ["--preset=club"], "chess/other"),
        (later.replace("Egyik;Másik", "Másik;Egyik"), [], blitz.path),
    ):
        with pytest.raises(CommandError, match="Cannot tell"):
            load(content, *options, into=into)
    run("undo_import", blitz.path, blitz.imports.get().pk)
    with pytest.raises(CommandError, match="Cannot tell"):
        load(later)


def test_a_sheet_is_remembered_by_its_headers(blitz, load):
    tally = [["Date", "Winner", "Loser", "Count"], ["2024-01-02", "Ann", "Bob", 2]]
    header = ["Date", "Winner", "Loser"]
    load(xlsx(Tally=tally, May=[header, ["2024-05-02", "Ann", "Bob"]]), "--sheet=May")
    june = [header, ["2024-06-02", "Cy", "Bob"]]
    assert "Cy beat Bob" in load(xlsx(Tally=tally, June=june))
    with pytest.raises(CommandError, match="--sheet"):
        load(xlsx(June=june, July=june))


def test_answers_that_name_a_player_go_when_they_are_erased(blitz, load):
    load("Date,Annika,Bob\n2024-01-02,1,2", "--column=place=Annika", "--column=place=Bob")
    assert "Annika" in str(Import.objects.get().answers)
    player = Player.objects.get(name="Annika")
    anonymise_player(player=player, actor="a", reason="r", now=timezone.now())
    assert Import.objects.get().answers == {}
