"""Challonge, start.gg and BG Stats."""

import pytest

from tests.ratings.importing.tools.writing import (
    bgstats,
    challonge,
    faults,
    seats,
    skipped,
    slot,
    startgg,
    told,
)
from tests.ratings.importing.wording import refused

WIN, LOSS = "03-14 18:00 Ann win, Bob loss", "03-14 18:00 Ann loss, Bob win"
DRAW = "03-14 18:00 Ann draw, Bob draw"


def test_challonges_winner_decides_whatever_the_scores(read):
    in_group = {"player1_id": 71, "player2_id": 72, "winner_id": 72, "scores_csv": "3-1,0-3,2-3"}
    tie = {"winner_id": None, "scores_csv": "1-1"}
    reading = read(challonge({}, in_group, tie, {"winner_id": 2, "scores_csv": "0-0"}))
    assert told(reading) == [WIN, LOSS, DRAW, LOSS]
    assert reading.entries[1].details[:2] == ("3-1,0-3,2-3", "Cup")
    assert [entrant.score for entrant in reading.entries[0].whole().entrants] == [2, 0]


def test_challonges_unplayed_and_damaged_matches_are_accounted_for(read):
    unplayed = [
        {"state": "open"},
        {"forfeited": True},
        {"scores_csv": "0--1"},
        {"player2_id": None},
    ]
    reading = read(f"[{challonge(*unplayed)}, {challonge({'player1_id': 5}, {'winner_id': 5})}]")
    assert skipped(reading) == {"fixture": 1, "forfeit": 1, "disqualification": 1, "bye": 1}
    assert faults(reading) == [("line 5", "player_not_listed"), ("line 6", "winner_did_not_play")]


def test_startggs_sets_are_read_by_their_winner_or_else_their_scores(read):
    by_score = {"winnerId": None, "slots": [slot(1, "Ann", 0), slot(2, "Bob", 3)]}
    level = {"winnerId": None, "slots": [slot(1, "Ann", 1), slot(2, "Bob", 1)]}
    reading = read(startgg({}, {"winnerId": "2"}, by_score, level))
    assert told(reading) == [WIN, LOSS, LOSS, DRAW]
    assert reading.entries[0].details.event == "Cup: Singles"


def test_startggs_teams_are_their_members(read):
    members = [{"gamerTag": "Ann"}, {"player": {"gamerTag": "Cy"}}]
    teams = {"slots": [slot(1, "Otters", participants=members), slot(2, "X | Bob / Di")]}
    reading = read(startgg(teams))
    assert told(reading) == ["03-14 18:00 Ann win, Cy win, Bob loss, Di loss"]
    assert reading.entries[0].teams() == ("1", "1", "2", "2")


def test_startggs_unplayed_and_repeated_sets_are_counted(read):
    unplayed = [
        {"displayScore": "DQ"},
        {"slots": [slot(1, "Ann", 0), slot(2, "Bob", -1)]},
        {"slots": [slot(1, "Ann"), {"entrant": None}]},
        {"state": 2, "winnerId": None, "completedAt": None},
    ]
    reading = read(f"[{startgg({}, *unplayed)}, {startgg({})}]")
    assert told(reading) == [WIN]
    assert skipped(reading) == {
        "disqualification": 2,
        "bye": 1,
        "fixture": 1,
        "match listed twice": 1,
    }


def test_startggs_events_are_mixed_only_when_asked(read):
    pages = f"[{startgg({})}, {startgg({'winnerId': 2}, event='Pro Doubles')}]"
    with refused("'Singles' .*'Pro Doubles'"):
        read(pages)
    assert told(read(pages, only="pro doubles")) == [LOSS]


@pytest.mark.parametrize(
    ("play", "places"),
    [
        ({"playerScores": seats("20", "5+3*4", "18.5")}, [1, 3, 2]),
        ({"playerScores": seats(-1, 7, 3), "gameRefId": 2}, [1, 3, 2]),
        ({"playerScores": seats("1", "7", "3")}, [1, 3, 2]),
        ({"playerScores": seats("1", "7", "3"), "manualWinner": True}, [1, 2, 3]),
        ({"playerScores": seats("7", "7", "3", winners=[2])}, [2, 1, 3]),
        ({"playerScores": seats("7", "7", "3", winners=[1, 2])}, [1, 1, 3]),
        ({"playerScores": seats(None, "", None)}, [1, 2, 2]),
        ({"playerScores": seats("9", "8", "7", rank=[1, 3, 2])}, [1, 3, 2]),
        ({"playerScores": seats("", "", "", "", team="0101"), "usesTeams": True}, [1, 1, 2, 2]),
        ({"playerScores": seats("9", "8", "7", playerRefId=[9, 1, 2])}, [1, 2]),
    ],
)
def test_a_play_is_placed_by_its_winners_then_ranks_then_scores(read, play, places):
    [entry] = read(bgstats(play | {"durationMin": 45})).entries
    assert [entrant.place for entrant in entry.whole().entrants] == places
    assert entry.duration == 45 * 60


def test_one_board_game_is_chosen_and_the_rest_are_counted(read):
    export = bgstats(
        {},
        {"gameRefId": 2, "playerScores": seats("1", "2", playerRefId=[1, 8])},
        {"gameRefId": 3},
        {"ignored": True},
        {"playerScores": seats("1")},
        {"playerScores": seats("", "", winners=[])},
        {"playerScores": seats("2", "1", playerRefId=[1, 9])},
    )
    with refused(r"'Mills' \(1\), 'Golf' \(1\)\."):
        read(export)
    reading = read(export, only="Mills")
    assert (told(reading), faults(reading)) == (["03-14 18:00 Ann 1, Bob 2"], [])
    assert list(skipped(reading).values()) == [1] * 6
    assert faults(read(export, only="Golf")) == [("line 2", "player_not_listed")]


def test_two_players_of_one_name_are_not_taken_for_one(read):
    reading = read(bgstats({}, names=["Ann", "Bob", "Ann"]))
    assert faults(reading) == [("line 1", "namesakes_in_file")]
