import csv
import io
import json

import pytest
from django.core.management import CommandError
from django.db.models import Value
from django.db.models.functions import Concat
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from ratings.corrections.players import hide_player
from ratings.corrections.rules import change_rules
from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import set_starting_ratings
from ratings.corrections.voiding import void_matches
from ratings.exporting.text import FORMULA_STARTS, as_written, csv_lines
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.models import Import, Player
from ratings.settling.settle import settle
from tests.commands import run
from tests.factories import day, make_format, match_json, play, ratings_of, record, report

NAMES = ["=1+1", "'=1+1", " spaced ", 'quo"te, comma', "-", "ann", "Ann", "田中"]


def export(path, *options):
    return run("export_matches", path, *options)


@pytest.fixture
def history(db):
    format = make_format(preset="skill")
    bot = {"player": "bot", "ai_level": 0, "owner": "ann"}
    crowd = [{"player": name, "result": "loss"} for name in NAMES[:3]]
    record(
        format,
        *(report(name, "ann", at=day(1), id=f"@{9 - n}") for n, name in enumerate(NAMES)),
        report(bot, {"player": "steam:7", "name": "+Mira", "handicap": 0.75}, at=day(2)),
        report({**bot, "ai_level": 2}, "Ann", "abandoned", at=day(3, microseconds=7), kind="bot"),
        report("Ann", "ann", "draw", at=day(0), duration=None),
        report(at=day(4), duration=0.25, participants=crowd),
    )
    first = format.matches.get(external_id="@9").pk
    void_matches(format=format, match_ids=[first], actor="a", reason="r", now=timezone.now())
    settle(format, timezone.now())
    return format


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_an_export_imported_elsewhere_gives_the_same_log_and_ratings(history, load, options):
    exported, log, ratings = (
        export("chess/blitz", *options),
        export("chess/blitz"),
        ratings_of(history),
    )
    assert "Imported 0 matches" in load(exported)

    for player in Player.objects.all():  # so that the site knows none of them
        Player.objects.filter(pk=player.pk).update(external_id=f"gone{player.pk}")
    load(exported, "--preset", "skill", into="other/site")
    assert ratings_of(Import.objects.get().format) == ratings
    assert export("other/site") == log
    for kept in ('"voided":true', '"owner":"ann"', '"ai_level":0', '"handicap":0.75', "+Mira"):
        assert kept in log


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_an_export_keeps_teams_places_details_and_starting_ratings(db, load, options):
    format = make_format(preset="club", sides=[2, 3], team_size=[1, 2], advantage=50)
    race = [{"player": name, "place": place} for name, place in zip("abc", (1, 3, 3), strict=True)]
    red = {"team": "=red", "result": "win", "advantage": True, "score": -0.5}
    blue = {"team": "blue", "result": "loss", "score": 0}
    teams = [{"player": name, **(red if name in "ab" else blue)} for name in "abcd"]
    details = {"score_text": "6-4 7-5", "event": "Cup", "metadata": {"map": ["é", 1, None]}}
    record(format, report(participants=race, **details), report(participants=teams, metadata={}))
    starts = [
        StartingItem(player="a", rating=1500, deviation=70.25),
        StartingItem(player="idle", name="Idle", rating=0, ai_level=3),
    ]
    set_starting_ratings(format=format, items=starts, actor="a", reason="r", now=timezone.now())
    settle(format, timezone.now())
    exported, log, ratings = (
        export("chess/blitz", *options),
        export("chess/blitz"),
        ratings_of(format),
    )
    assert "Imported 0 matches into" in load(exported)

    Player.objects.update(external_id=Concat(Value("gone"), "name"))
    other = make_format("other/site", "club", sides=[2, 3], team_size=[1, 2], advantage=50)
    load(exported, into="other/site")
    assert (export("other/site"), ratings_of(other)) == (log, ratings)
    for kept in ('{"player":"a","place":1}', '"starting_deviation":70.25', '"metadata":{}', "Idle"):
        assert kept in log


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_an_export_keeps_when_and_where_the_queue_made_a_match(blitz, load, options):
    play(blitz, at=day(0))
    seating = Seating(list(Player.objects.values_list("pk", flat=True)), pool="=beta", region="eu")
    open_for_queue(format=blitz, kind="ranked", seatings=[seating], now=day(1))
    id = blitz.fixtures.get().external_id
    play(blitz, id=id, at=day(1, minutes=9), duration=None)
    exported = export("chess/blitz", *options)
    assert "Imported 0 matches" in load(exported)
    load(exported, "--preset", "tiered", into="other/site")
    copies = Import.objects.get().matches.order_by("ended_at")
    assert list(copies.values_list("started_at", "pool", "region")) == [
        (None, None, None),
        (day(1), "=beta", "eu"),
    ]


def test_a_start_after_the_end_is_a_bad_row(blitz, load, said):
    with pytest.raises(CommandError):
        load(json.dumps(match_json(at=day(1), started_at=day(2).isoformat())))
    assert "column ended_at: is before the queue made this match" in said.getvalue()


def test_a_csv_of_plain_duels_has_no_columns_for_what_they_lack(history):
    assert export("chess/blitz", "--csv").startswith(
        "id,ended_at,kind,duration,voided,untimed,player_1,name_1,result_1,handicap_1,ai_level_1,owner_1,hidden_1,player_2,"
    )


def test_no_exported_cell_is_a_formula(history):
    cells = [
        cell for row in csv.reader(io.StringIO(export("chess/blitz", "--csv"))) for cell in row
    ]
    assert "'=1+1" in cells
    assert not any(cell.startswith(FORMULA_STARTS) for cell in cells)


@given(st.text("'=+-@ a\",", min_size=1))
def test_any_text_reads_back_from_our_csv(text):
    _, [cell] = csv.reader(csv_lines(["name"], [[text]]), skipinitialspace=True)
    assert as_written(cell) == text


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_an_export_keeps_untimed_matches_ancient_times_and_who_is_hidden(blitz, load, options):
    signed = {"actor": "a", "reason": "r", "now": timezone.now()}
    record(blitz, report(duration=None, ended_at="1000-01-01T00:00:00+14:00"))
    change_rules(format=blitz, values={"min_duration": 60}, since=None, **signed)
    hide_player(player=Player.objects.get(name="bob"), **signed)
    exported = export("chess/blitz", *options)
    Player.objects.update(external_id=Concat(Value("gone"), "name"))
    other = make_format("other/site", min_duration=60)
    load(exported, into="other/site")
    assert ratings_of(other) == {"ann": 1020, "bob": 980}
    assert [row["player"] for row in json.loads(run("standings", "other/site", "--json"))] == [
        "ann"
    ]


@pytest.mark.parametrize(
    "row",
    [
        '{{"id": 1, "participants": '
        '[{{"player": {}, "result": "win"}}, {{"player": {}, "result": "loss"}}]}}',
        '[{{"date": "2024-01-01", "winner": {}, "loser": {}}}]',
    ],
)
def test_numbers_past_64_bits_are_different_players(blitz, load, row):
    load(row.format(2**64 + 1, 2**64 + 2))
    assert ratings_of(blitz) == {str(2**64 + 1): 1020, str(2**64 + 2): 980}
