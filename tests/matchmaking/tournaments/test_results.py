import pytest
from django.utils.timezone import now

from matchmaking.conduct.bans import ban_player, remove_cheater
from matchmaking.models import PlayerReport
from matchmaking.reporting.reports import call_off, dispute_report, report_own_match
from matchmaking.tournaments import entering, receivers, results
from matchmaking.tournaments.tasks import advance_tournaments
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import merge_players
from ratings.corrections.voiding import void_matches
from ratings.models.fixtures import Fixture
from tests.factories import make_format, play, ratings_of, record, report
from tests.matchmaking.tournaments.helpers import (
    awaited,
    beats,
    board,
    enter,
    favourites_win,
    key,
    make_tournament,
    names,
    notes,
    pair,
    person,
    points,
    ranks,
    refusal_of,
    row_of,
    rule,
    signed,
    started,
    to_play,
)


def void(format, match_id, voided=True):
    keys = [format.matches.get(external_id=match_id).pk]
    void_matches(format=format, match_ids=keys, voided=voided, reason="Why", **signed())


def test_a_forfeit_scores_and_can_never_be_rated(blitz):
    tournament = started(blitz)
    match = row_of(tournament, "p1 p3").match
    rule(tournament, "p1 p3", "second_by_forfeit")
    rule(tournament, "p2 p4", "double_forfeit")
    assert refusal_of(play, blitz, "p1", "p3", id=match) == "match_takes_no_result"
    assert (points(tournament), ratings_of(blitz)) == ({"p3": 1, "p1": 0, "p2": 0, "p4": 0}, {})


def test_an_earlier_round_is_corrected_on_the_ladder_too(blitz):
    tournament = started(blitz, rounds=3)
    favourites_win(tournament)
    pair(tournament)
    second_round = to_play(tournament)
    assert (
        refusal_of(rule, tournament, "p2 p4", "first", is_correction=False) == "has_another_result"
    )
    rule(tournament, "p2 p4", "first")
    assert (points(tournament)["p4"], ratings_of(blitz)["p4"]) == (1, 1020)
    rule(tournament, "p2 p4", "second_by_forfeit")
    assert (points(tournament)["p2"], "p2" in ratings_of(blitz)) == (1, False)
    rule(tournament, "p2 p4", "draw")
    assert (points(tournament)["p2"], ratings_of(blitz)["p2"]) == (0.5, 1000)
    assert (to_play(tournament), notes(tournament)) == (second_round, [])
    rule(tournament, "p2 p4", None)
    assert to_play(tournament) == ["p4 p2", *second_round]


def test_a_match_that_the_format_excludes_still_scores(db):
    tournament = started(make_format(allow_draws=False), size=2)
    beats(tournament, "p1", "p2", "draw")
    assert (points(tournament), ratings_of(tournament.format)) == ({"p1": 0.5, "p2": 0.5}, {})


def test_a_void_needs_a_new_result_until_it_is_restored(blitz):
    tournament = started(blitz, size=2)
    match = beats(tournament, "p2", "p1")
    void(blitz, match)
    assert (to_play(tournament), notes(tournament)) == (["p1 p2"], ["result_lost"])
    assert (tournament.status, tournament.entrants.exclude(finish=None).count()) == ("running", 0)
    void(blitz, match, voided=False)
    assert (ranks(tournament), tournament.status) == ({"p2": 1, "p1": 2}, "finished")
    assert not Fixture.objects.open().exists()


def test_a_match_that_is_called_off_is_opened_again_and_a_late_result_still_counts(db):
    tournament = started(club := make_format(preset="club"))
    match = row_of(tournament, "p1 p3").match
    for name in "p1", "p3":
        call_off(format=club, match_id=match, player=person(name), now=now())
    assert row_of(tournament, "p1 p3").match not in (match, None)
    play(club, "p3", "p1", id=match)
    assert (points(tournament)["p3"], Fixture.objects.open().count()) == (1, 1)


@pytest.mark.parametrize("said", ["won", "lost"])
@pytest.mark.parametrize("outcome", ["first", "first_by_forfeit"])
def test_the_organisers_word_ends_a_dispute(db, said, outcome):
    tournament = started(club := make_format(preset="club"))
    about = {"format": club, "match_id": row_of(tournament, "p1 p3").match, "now": now()}
    report_own_match(player=person("p1"), outcome=said, **about)
    dispute_report(player=person("p3"), objection="No", **about)
    [note] = tournament.notes.all()
    assert (note.kind, note.round, note.table) == ("disputed", 1, 1)
    rule(tournament, "p1 p3", outcome)
    assert (points(tournament)["p1"], PlayerReport.objects.get().fixture.state) == (1, "finished")


def test_a_batch_of_results_opens_each_next_match_once(blitz):
    tournament = started(blitz, "knockout", 8)
    record(blitz, *(report(*names(row).split(), id=row.match) for row in awaited(tournament)))
    assert (to_play(tournament), Fixture.objects.count()) == (["p1 p4", "p2 p3"], 6)


def test_a_series_goes_on_after_a_draw_with_the_colours_changed(blitz):
    tournament = started(blitz, "knockout", 2, best_of=3)
    for result, next_match in [
        ("win", ["p2 p1"]),
        ("loss", ["p1 p2"]),
        ("draw", ["p2 p1"]),
        ("loss", []),
    ]:
        beats(tournament, "p1", "p2", result)
        assert to_play(tournament) == next_match
    assert (ranks(tournament), tournament.status) == ({"p2": 1, "p1": 2}, "finished")


def test_a_correction_moves_the_right_entrant_on_or_shows_what_it_would_undo(blitz):
    tournament = started(blitz, "knockout")
    favourites_win(tournament)
    rule(tournament, "p1 p4", "second")
    assert (to_play(tournament), Fixture.objects.open().count()) == (["p4 p2"], 1)
    final = beats(tournament, "p4", "p2")
    with pytest.raises(results.WouldUndo) as shown:
        rule(tournament, "p1 p4", "first")
    assert (list(map(names, shown.value.pairings)), ranks(tournament)["p4"]) == (["p4 p2"], 1)
    rule(tournament, "p1 p4", "first", undo=shown.value.extra["undo"])
    assert (to_play(tournament), tournament.status) == (["p1 p2"], "running")
    assert not blitz.matches.get(external_id=final).voided


def test_a_fix_from_outside_holds_the_bracket_until_the_organiser_agrees(blitz):
    tournament = started(blitz, "double_knockout")
    favourites_win(tournament)
    favourites_win(tournament)
    before = to_play(tournament)
    match = blitz.matches.get(external_id=row_of(tournament, "p1 p4").match)
    fix_match(match=match, fix=Fix(results=["loss", "win"]), reason="Why", **signed())
    assert (to_play(tournament), notes(tournament)) == (before, ["result_changed", "bracket_held"])
    undo = [row.id for row in board(tournament).to_undo()]
    assert (
        refusal_of(results.undo_displaced, tournament, undo[:1], **signed()) == "would_undo_results"
    )
    results.undo_displaced(tournament, undo, **signed())
    assert to_play(tournament) == ["p4 p2", "p1 p3"]
    assert not tournament.notes.filter(kind="bracket_held", is_read=False)


def test_a_void_deep_in_a_bracket_can_be_played_again_and_undo_nothing(blitz):
    tournament = started(blitz, "knockout")
    favourites_win(tournament)
    favourites_win(tournament)
    void(blitz, row_of(tournament, "p1 p4").match)
    assert to_play(tournament) == ["p1 p4"]
    favourites_win(tournament)
    assert (ranks(tournament)["p1"], tournament.status) == (1, "finished")


def test_one_who_withdraws_from_a_double_knockout_forfeits_in_both_brackets(blitz):
    tournament = started(blitz, "double_knockout")
    entering.withdraw(tournament, key(tournament, "p1"), now=now())
    while awaited(tournament):
        favourites_win(tournament)
    assert (ranks(tournament), tournament.status) == (
        {"p2": 1, "p3": 2, "p4": 3, "p1": 4},
        "finished",
    )


def test_a_ban_withdraws_only_where_it_holds_and_the_organiser_is_told(blitz):
    tournament = started(blitz)
    for name, game in ("p2", make_format("go/nine").game), ("p1", blitz.game):
        ban_player(player=person(name), game=game, until=None, reason="Why", **signed())
    assert (to_play(tournament), notes(tournament)) == (["p4 p2"], ["banned"])


def test_removing_a_cheater_brings_back_whom_they_put_out(blitz):
    tournament = started(blitz, "knockout", 8)
    favourites_win(tournament)
    remove_cheater(player=person("p1"), game=None, until=None, reason="Why", **signed())
    assert to_play(tournament) == ["p2 p3", "p8 p4"]


def test_a_merge_keeps_the_entry_and_of_two_entries_the_earlier(blitz):
    tournament = started(blitz, rounds=3)
    beats(tournament, "p3", "p1")
    merge_players(source=person("p2"), into=person("ann"), reason="Why", **signed())
    assert (to_play(tournament), notes(tournament)) == (["p4 ann"], ["merged"])
    merge_players(source=person("p4"), into=person("ann"), reason="Why", **signed())
    assert [one.is_withdrawn for one in board(tournament).field] == [False, False, False, True]
    assert (to_play(tournament), notes(tournament)[-1]) == ([], "entered_twice")
    merge_players(source=person("p3"), into=person("p1"), reason="Why", **signed())
    assert board(tournament).in_round(1)[0].outcome == "second"


def test_an_erasure_withdraws_and_takes_the_name_out_of_teams_and_titles(db):
    doubles = make_format(preset="club", team_size=2)
    tournament = make_tournament(doubles, size=0, name="The Wilhelmina Cup", rounds=2)
    enter(tournament, "Wilhelmina", "b", name="Mina and B")
    enter(tournament, "c", "d")
    pair(tournament)
    anonymise_player(player=person("Wilhelmina"), reason="Why", **signed())
    erased = board(tournament).field[0]
    assert (erased.is_withdrawn, erased.team_name, notes(tournament)) == (True, None, ["erased"])
    assert (points(tournament)["c / d"], "Wilhelmina" in tournament.name) == (1, False)


def test_the_sweep_takes_up_a_result_whose_process_stopped(blitz, monkeypatch):
    tournament = started(blitz, "knockout")
    monkeypatch.setattr(receivers, "advance_soon", lambda *args, **kwargs: None)
    favourites_win(tournament)
    advance_tournaments()
    assert to_play(tournament) == ["p1 p2"]


def test_a_void_that_a_forfeit_settles_at_once_does_not_hold_the_bracket(blitz):
    tournament = started(blitz, "knockout")
    favourites_win(tournament)
    rule(tournament, "p1 p2", "first")
    remove_cheater(player=person("p4"), game=None, until=None, reason="Why", **signed())
    assert "result_lost" in notes(tournament)
    assert "bracket_held" not in notes(tournament)
