import pytest
from django.utils.timezone import now

from matchmaking.conduct.bans import ban_player
from matchmaking.tournaments import entering
from matchmaking.tournaments.setup import change_settings, delete_tournament
from ratings.models import Player
from ratings.models.fixtures import Fixture
from tests.factories import make_format, play
from tests.matchmaking.tournaments.helpers import (
    beats,
    board,
    enter,
    favourites_win,
    key,
    make_tournament,
    pair,
    person,
    points,
    ranks,
    refusal_of,
    rule,
    signed,
    started,
    to_play,
)


def test_seeds_come_from_the_ladder_at_the_start_unless_set_by_hand(blitz):
    tournament = make_tournament(blitz)
    play(blitz, "p4", "p1")
    entering.set_seeds(tournament, [key(tournament, "p3")], now=now())
    pair(tournament)
    assert [one.name for one in board(tournament).field] == ["p3", "p4", "p2", "p1"]


def test_one_who_misses_the_check_in_can_come_late_and_is_seeded_by_rating(blitz):
    play(blitz, "p3", "outsider")
    tournament = make_tournament(blitz, size=5, check_in=True, rounds=3)
    here = [key(tournament, name) for name in ("p1", "p2", "p4", "p5")]
    entering.set_present(tournament, here, True, now=now())
    pair(tournament)
    assert "p3" not in points(tournament)
    entering.set_present(tournament, [key(tournament, "p3")], True, now=now())
    entering.set_byes(tournament, key(tournament, "p3"), [1], now=now())
    assert (board(tournament).field[0].name, points(tournament)["p3"]) == ("p3", 0.5)
    favourites_win(tournament)
    pair(tournament)
    assert "p3" in " ".join(to_play(tournament))


def test_a_requested_bye_scores_what_was_set_but_not_in_a_round_that_one_plays(blitz):
    tournament = started(blitz, size=5, rounds=3, win_points=3, draw_points=1, bye_points=2)
    first = key(tournament, "p1")
    assert refusal_of(entering.set_byes, tournament, first, [1], now=now()) == "bye_when_paired"
    assert refusal_of(entering.set_byes, tournament, first, [4], now=now()) == "no_such_round"
    entering.set_byes(tournament, first, [2], now=now())
    favourites_win(tournament)
    pair(tournament)
    assert (points(tournament)["p1"], points(tournament)["p5"]) == (5, 3)


def test_members_sign_up_once_and_only_while_that_is_open(blitz):
    tournament = make_tournament(blitz, size=1)
    entries = {entering.sign_up(tournament, person("ann"), now=now()) for _ in range(2)}
    assert (len(entries), tournament.entrants.count()) == (1, 2)
    pair(tournament)
    assert refusal_of(entering.sign_up, tournament, person("bob"), now=now()) == "sign_up_closed"


def test_a_guest_who_cannot_be_entered_is_not_made(blitz, monkeypatch):
    tournament = make_tournament(blitz, size=1, check_in=True)
    assert entering.enter_guest(tournament, " Ilka ", **signed()).is_present
    assert refusal_of(entering.enter_guest, tournament, "ilka", **signed()) == "guest_name_taken"
    monkeypatch.setattr(entering, "MAX_ENTRANTS", 2)
    assert refusal_of(entering.enter_guest, tournament, "Jo", **signed()) == "too_many_entrants"
    assert not Player.objects.filter(name="Jo").exists()


def test_teams_keep_their_size_and_share_no_player(db):
    tournament = make_tournament(make_format(preset="club", team_size=[1, 2]), "knockout", 0)
    enter(tournament, "a", "b", name="Rooks")
    assert refusal_of(enter, tournament, "c") == "wrong_entrant_size"
    assert refusal_of(enter, tournament, "c", "c") == "entered_player_twice"
    assert refusal_of(enter, tournament, "b", "c") == "already_in_a_team"
    enter(tournament, "c", "d")
    pair(tournament)
    rule(tournament, "Rooks c / d", "second")
    assert ranks(tournament) == {"c / d": 1, "Rooks": 2}


def test_a_banned_player_cannot_enter(blitz):
    ban_player(player=person("ann"), game=None, until=None, reason="Why", **signed())
    assert refusal_of(enter, make_tournament(blitz), "ann") == "banned"


def test_a_withdrawal_forfeits_the_open_match_and_can_be_taken_back(blitz):
    tournament = started(blitz, rounds=3)
    entering.withdraw(tournament, key(tournament, "p1"), now=now())
    assert (points(tournament)["p3"], to_play(tournament)) == (1, ["p4 p2"])
    favourites_win(tournament)
    pair(tournament)
    assert "p1" not in " ".join(to_play(tournament))
    enter(tournament, "p1")
    pair(tournament, again=True)
    assert len(to_play(tournament)) == 2


def test_a_round_robin_gives_everyone_the_forfeit_and_a_latecomer_every_game(blitz):
    tournament = started(blitz, "round_robin")
    entering.withdraw(tournament, key(tournament, "p4"), now=now())
    enter(tournament, "p5")
    favourites_win(tournament)
    while board(tournament).tournament.status == "running":
        pair(tournament)
        favourites_win(tournament)
    assert points(tournament) == {"p1": 4, "p2": 3, "p3": 2, "p5": 1, "p4": 0}
    assert blitz.matches.count() == 6


def test_a_knockouts_late_entry_takes_a_bye_while_one_is_open(blitz):
    tournament = started(blitz, "knockout", 3)
    beats(tournament, "p2", "p3")
    enter(tournament, "p4")
    assert to_play(tournament) == ["p1 p4"]
    assert refusal_of(enter, tournament, "p5") == "no_place_in_bracket"
    assert tournament.entrants.count() == 4


def test_those_kept_apart_are_not_paired(blitz):
    tournament = make_tournament(blitz)
    entering.keep_apart(tournament, [[key(tournament, "p1"), key(tournament, "p3")]], now=now())
    pair(tournament)
    assert to_play(tournament) == ["p1 p4", "p3 p2"]


def test_groups_lead_into_a_knockout(blitz):
    groups = [make_tournament(blitz, "round_robin", 0, id=name) for name in "ab"]
    cup = make_tournament(blitz, "knockout", 0, id="cup")
    assert refusal_of(entering.take_qualifiers, cup, groups, top=2, now=now()) == "group_not_over"
    for group, numbers in zip(groups, ["135", "246"], strict=True):
        for n in numbers:
            enter(group, f"p{n}")
        for _ in range(3):
            pair(group)
            favourites_win(group)
    entering.take_qualifiers(cup, groups, top=2, now=now())
    pair(cup)
    assert to_play(cup) == ["p1 p4", "p2 p3"]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"draw_points": 1}, "bad_points"),
        ({"draw_points": 0.25}, "bad_points"),
        ({"team_size": 2}, "tournament_misfits_format"),
        ({"system": "round_robin", "tie_breaks": ["buchholz"]}, "buchholz_in_round_robin"),
    ],
)
def test_settings_that_make_no_sense_are_refused(blitz, settings, code):
    assert refusal_of(make_tournament, blitz, **settings) == code


def test_a_swiss_can_be_lengthened_but_not_turned_into_something_else(blitz):
    tournament = started(blitz, rounds=1)
    favourites_win(tournament)
    for changes, code in [
        ({"system": "knockout"}, "setting_is_fixed"),
        ({"rounds": None}, "round_already_paired"),
    ]:
        assert refusal_of(change_settings, tournament, changes, **signed()) == code
    assert tournament.status == "finished"
    change_settings(tournament, {"rounds": 2, "tie_breaks": ["wins"]}, **signed())
    assert (tournament.status, board(tournament).figure_names) == ("running", ["wins"])


def test_only_a_tournament_without_results_can_be_deleted(blitz):
    tournament, played = started(blitz), started(blitz, id="other")
    delete_tournament(tournament, **signed())
    beats(played, "p1", "p3")
    assert refusal_of(delete_tournament, played, **signed()) == "tournament_has_results"
    assert (list(blitz.tournaments.all()), Fixture.objects.open().count()) == ([played], 1)
