from datetime import timedelta

from django.utils.timezone import now

from matchmaking.inbox.items import awaiting
from matchmaking.inbox.lines import line_for
from matchmaking.reporting.reports import confirm_report, report_own_match
from matchmaking.tournaments import entering, reading, rounds
from matchmaking.tournaments.pairing_job import ask_for_round, is_pairing
from matchmaking.tournaments.systems import swiss
from matchmaking.tournaments.tasks import end_club_nights
from ratings.models import Event
from ratings.models.fixtures import Fixture
from tests.factories import make_format, ratings_of
from tests.jobs import leave_jobs_to_workers, run_jobs
from tests.matchmaking.tournaments.helpers import (
    awaited,
    beats,
    board,
    enter,
    favourites_win,
    key,
    make_tournament,
    names,
    pair,
    person,
    points,
    refusal_of,
    rule,
    signed,
    started,
    to_play,
)


def test_a_swiss_is_rated_as_it_is_played_and_finishes_by_itself(blitz):
    tournament = started(blitz)
    assert to_play(tournament) == ["p1 p3", "p4 p2"]
    assert refusal_of(pair, tournament) == "results_missing"
    favourites_win(tournament)
    assert ratings_of(blitz) == {"p1": 1020, "p2": 1020, "p3": 980, "p4": 980}
    pair(tournament)
    favourites_win(tournament)
    assert points(tournament) == {"p1": 2, "p2": 1, "p3": 1, "p4": 0}
    assert refusal_of(pair, tournament) == "tournament_finished"
    events = Event.objects.filter(type__startswith="tournament").order_by("pk")
    assert [event.data for event in events] == [
        {"tournament": "open", "round": 1},
        {"tournament": "open", "round": 2},
        {"tournament": "open", "winners": [key(tournament, "p1")]},
    ]
    [finish] = reading.finishes_of(person("p4"))
    assert (finish.finish, finish.field_size, finish.tournament) == (4, 4, tournament)


def test_a_player_finds_their_table_in_one_query_and_reports_there(db, django_assert_num_queries):
    club = make_format(preset="club")
    tournament, player = started(club), person("p2")
    with django_assert_num_queries(1):
        [it] = reading.appointments_of(player.pk)
    assert (it.round, it.table, it.is_first, it.opponents) == (1, 2, False, ["p4"])
    report_own_match(format=club, match_id=it.match, player=player, outcome="won", now=now())
    assert points(tournament)["p2"] == 0
    confirm_report(format=club, match_id=it.match, player=person("p4"), now=now())
    assert (points(tournament)["p2"], reading.appointments_of(player.pk)) == (1, [])
    assert reading.event_of(club, it.match).pairing.table == 2


def test_a_form_sent_twice_pairs_one_round(blitz):
    tournament, request = make_tournament(blitz), rounds.Request(1)
    assert ask_for_round(tournament, request, **signed())
    assert refusal_of(ask_for_round, tournament, request, **signed()) == "round_already_paired"


def test_an_entry_made_during_the_search_is_paired_too(blitz, monkeypatch):
    tournament, search = make_tournament(blitz, size=3), swiss.pair

    def interrupted(*args, **kwargs):
        enter(tournament, "p4")
        return search(*args, **kwargs)

    monkeypatch.setattr(swiss, "pair", interrupted)
    pair(tournament)
    assert to_play(tournament) == ["p1 p3", "p4 p2"]


def test_with_no_legal_pairing_the_organiser_is_told_and_may_allow_rematches(blitz, monkeypatch):
    tournament = started(blitz, size=2, rounds=2, organiser=person("kim"))
    favourites_win(tournament)
    request = rounds.Request(2)
    assert refusal_of(ask_for_round, tournament, request, **signed()) == "no_legal_pairing"
    assert awaiting(person("kim"), now()) == []
    leave_jobs_to_workers(monkeypatch)
    assert not ask_for_round(tournament, request, **signed())
    assert is_pairing(tournament)
    run_jobs()
    [item] = awaiting(person("kim"), now())
    assert line_for(item, person("kim")).text == "The Open: Round 2 could not be paired."
    pair(tournament, allow_rematches=True)
    assert to_play(tournament) == ["p2 p1"]


def test_a_change_by_hand_keeps_the_other_tables_and_their_results(blitz):
    tournament = started(blitz, size=7)
    played = beats(tournament, "p1", "p4")
    one, four, six, seven = (key(tournament, f"p{n}") for n in (1, 4, 6, 7))
    rounds.exchange(tournament, 1, six, seven, **signed())
    rows = board(tournament).in_round(1)
    assert [(row.table, names(row)) for row in rows] == [
        (1, "p1 p4"),
        (2, "p5 p2"),
        (3, "p3 p7"),
        (None, "p6"),
    ]
    assert (rows[0].match, Fixture.objects.open().count()) == (played, 2)
    assert refusal_of(rounds.exchange, tournament, 1, one, six, **signed()) == "table_has_result"
    assert refusal_of(pair, tournament, again=True) == "table_has_result"
    only = [([one], [four])]
    assert refusal_of(rounds.pair_by_hand, tournament, 1, only, **signed()) == "entrants_left_out"


def test_a_round_robin_paired_by_hand_still_has_everyone_meet_once(blitz):
    tournament = make_tournament(blitz, "round_robin")
    table = [([key(tournament, "p1")], [key(tournament, "p2")])]
    rounds.pair_by_hand(tournament, 1, table, **signed())
    assert refusal_of(rounds.pair_by_hand, tournament, 2, table, **signed()) == "have_met_already"
    while not board(tournament).is_all_paired:
        pair(tournament, leave_open=True)
    favourites_win(tournament)
    assert points(tournament) == {"p1": 3, "p2": 2, "p3": 1, "p4": 0}


def test_taking_back_the_first_round_opens_the_entries_again(blitz):
    tournament = started(blitz, "double_knockout", 5)
    rounds.take_back_round(tournament, tournament.round, **signed())
    assert (tournament.status, Fixture.objects.open().count()) == ("registering", 0)
    assert not tournament.entrants.exclude(seed=None).exists()


def test_ending_early_drops_a_round_that_nobody_played(blitz):
    tournament = started(blitz, size=5, rounds=4)
    favourites_win(tournament)
    after_one = board(tournament).standings
    pair(tournament)
    rounds.end_tournament(tournament, **signed())
    assert (tournament.status, board(tournament).standings) == ("finished", after_one)
    assert not Fixture.objects.open().exists()


def test_a_club_night_pairs_whoever_is_present(db):
    night = started(make_format(preset="club", team_size=2), "social", 9, courts=1)
    [first] = awaited(night)
    rule(night, names(first), "first", scores=(21, 15))
    assert [row.figures[1].value for row in board(night).standings][:4] == [6, 6, -6, -6]
    waiting = [one.id for one in board(night).field if one not in first.first + first.second]
    entering.set_present(night, waiting[:1], False, now=now())
    entering.sign_up(night, person("late"), now=now())
    pair(night)
    [second] = awaited(night)
    assert {one.id for one in second.first + second.second} == set(waiting[1:])
    entering.withdraw(night, waiting[1], now=now())
    assert (awaited(night), night.status) == ([], "running")


def test_the_first_side_has_the_formats_advantage(db):
    tournament = started(make_format(advantage=30), size=2)
    rule(tournament, "p1 p2", "draw")
    assert ratings_of(tournament.format) == {"p1": 998, "p2": 1002}


def test_a_forgotten_club_night_ends_itself_and_keeps_its_date(blitz):
    night, league = started(blitz, "social"), started(blitz, "social", id="league", rounds=9)
    favourites_win(night)
    pair(night)
    for hours, status in (47, "running"), (49, "finished"):
        end_club_nights(now() + timedelta(hours=hours))
        assert board(night).tournament.status == status
    assert (night.round, to_play(night), len(to_play(league))) == (1, [], 2)
    assert night.finished_at <= now()
    assert not awaiting(person("p1"), now())
