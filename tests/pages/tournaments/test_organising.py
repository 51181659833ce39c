"""An organiser, who has no access to admin, presses each of their buttons."""

import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.organisers import may_organise
from pages.tournaments.organising import Organising, pairings_seen
from tests.factories import UserFactory, make_format
from tests.matchmaking.tournaments.helpers import (
    awaited,
    board,
    favourites_win,
    key,
    make_tournament,
    organiser,
    person,
    points,
    row_of,
    rule,
    started,
    to_play,
)
from tests.pages.club.helpers import signed_in
from tests.pages.helpers import BLITZ, signed_in_as, text, void

OPEN = f"{BLITZ}tournaments/open/"
NIGHT = f"{BLITZ}lineups/"
SETTINGS = {"name": "Open", "system": "swiss", "cycles": 1, "best_of": 1}
SETTINGS |= {"win_points": 1, "loss_points": 0}


@pytest.fixture
def kim(db):
    return signed_in(organiser())


@pytest.fixture
def press(kim):
    def press(tournament, button, **fields):
        fields = {"do": button, "pairings_seen": pairings_seen(tournament), **fields}
        return text(kim.post(f"{tournament.get_absolute_url()}organise/", fields, follow=True))

    return press


def test_staff_appoint_an_organiser_and_a_member_cannot(admin_client, blitz):
    url, user = f"{BLITZ}tournaments/", UserFactory(username="kim")

    def is_organiser():
        return may_organise(type(user).objects.get(pk=user.pk))

    signed_in(user).post(url, {"appoint": "kim"})
    assert not is_organiser()
    admin_client.post(url, {"appoint": "kim"})
    assert is_organiser()
    admin_client.post(url, {"unappoint": "kim"})
    assert not is_organiser()


def test_a_swiss_is_run_from_its_form_to_its_winner(kim, press, blitz):
    for _ in range(2):
        created = kim.post(f"{BLITZ}new-tournament/", SETTINGS | {"rounds": 1})
    assert created.url == f"{OPEN}organise/"
    tournament = Tournament.objects.get()
    press(tournament, "enter", player=[person("ann").external_id])
    assert "Gus is entered" in press(tournament, "add_guest", guest="Gus")
    for _ in range(2):
        assert "Round 1 of 1" in press(tournament, "pair", round=1)
    [row] = awaited(tournament)
    assert f"Winner {row.second[0].name}" in press(tournament, "", result=f"{row.id}:second")
    assert blitz.matches.count() == 1


@pytest.mark.parametrize(("round", "shown"), [(1, "Round 1 of 10"), (11, "Round 11")])
def test_a_round_robin_counts_its_rounds_until_it_runs_over(round, shown):
    tournament = Tournament(
        system="round_robin", status="running", starters=5, cycles=2, round=round
    )
    facts = render_to_string("pages/tournaments/facts.html", {"tournament": tournament, "count": 5})
    assert facts.strip().endswith(shown)


def test_bad_settings_are_refused_in_the_form(kim, blitz):
    page = kim.post(f"{BLITZ}new-tournament/", SETTINGS | {"draw_points": 5})
    assert page.context["form"].errors
    assert not Tournament.objects.exists()


def test_a_form_of_settings_that_was_left_open_changes_only_what_was_typed(kim, blitz):
    tournament = started(blitz, size=8, rounds=3)
    form = kim.get(f"{OPEN}settings/").context["form"]
    shown = {field.name: field.value() for field in form if field.value() not in (None, False, "")}
    shown |= {f"initial-{name}": value for name, value in shown.items()}
    shown |= {"loss_points": 0, "initial-loss_points": 0}
    Tournament.objects.update(rounds=4)
    assert kim.post(f"{OPEN}settings/", shown | {"name": "Spring"}).status_code == 302
    tournament.refresh_from_db()
    assert (tournament.name, tournament.rounds, tournament.sign_up) == ("Spring", 4, True)


def test_presence_byes_seeds_and_who_is_kept_apart_shape_the_round(press, blitz):
    tournament = make_tournament(blitz, size=6)
    p1, p2, p3, p4, p5, p6 = (key(tournament, f"p{n}") for n in range(1, 7))
    press(tournament, "presence", was_ticked=f"{p1} {p6}", present=[p1])
    press(tournament, "byes", entrant=p5, bye=[1])
    press(tournament, "seed", entrant=p2, seed=1)
    press(tournament, "keep_apart", entrant=[p2, p3])
    press(tournament, "pair", round=1)
    assert to_play(tournament) == ["p2 p4", "p3 p1"]
    assert points(tournament)["p5"] == 0.5
    press(tournament, "let_meet", entrant=[p2, p3])
    press(tournament, "pair", round=1, again="")
    assert to_play(tournament) == ["p2 p3", "p4 p1"]
    press(tournament, "withdraw", entrant=p4)
    assert to_play(tournament) == ["p2 p3"]
    press(tournament, "bring_back", entrant=p4)
    assert not board(tournament).entrant(p4).is_withdrawn


def test_a_round_is_changed_by_hand_but_not_from_a_page_that_is_out_of_date(press, blitz):
    tournament = started(blitz)
    seen, (p1, p2, p3) = pairings_seen(tournament), (key(tournament, f"p{n}") for n in (1, 2, 3))
    press(tournament, "exchange", one=p2, other=p3)
    assert sorted(to_play(tournament)) == ["p1 p2", "p4 p3"]
    assert "nothing was done" in press(tournament, "take_back", pairings_seen=seen)
    press(tournament, "presence", was_ticked=f"{p1} {p2}")
    press(tournament, "remove_table", pairing=row_of(tournament, "p1 p2").id)
    assert to_play(tournament) == ["p4 p3"]
    press(tournament, "add_table", first=p2, second=p1)
    assert sorted(to_play(tournament)) == ["p2 p1", "p4 p3"]
    press(tournament, "take_back")
    assert not to_play(tournament)
    press(tournament, "delete")
    assert not Tournament.objects.exists()


def test_a_quick_result_replaces_none_and_a_correction_only_the_one_seen(kim, press, blitz):
    tournament = started(blitz)
    table = row_of(tournament, "p1 p3").id
    press(tournament, "", result=f"{table}:first")
    assert "another result meanwhile" in press(tournament, "", result=f"{table}:second")
    url, ruling = f"{OPEN}tables/{table}/", {"outcome": "second_by_forfeit"}
    assert "another result meanwhile" in text(kim.post(url, ruling | {"seen": ""}))
    kim.post(url, ruling | {"seen": "first"})
    assert (points(tournament)["p3"], blitz.matches.get().voided) == (1, True)


def test_a_correction_in_a_knockout_asks_before_it_undoes_the_final(kim, blitz):
    tournament = started(blitz, "knockout")
    for _ in range(2):
        favourites_win(tournament)
    url = f"{OPEN}tables/{row_of(tournament, 'p1 p4').id}/"
    ruling = {"outcome": "second", "seen": "first", "first_score": 1, "second_score": 3}
    assert "Round 2: p1 against p2" in text(kim.post(url, ruling))
    kim.post(url, ruling | {"undo": row_of(tournament, "p1 p2").id})
    assert sorted(to_play(tournament)[0].split()) == ["p2", "p4"]


def test_groups_lead_into_a_knockout(press, blitz):
    favourites_win(started(blitz, "round_robin", 2, id="group"))
    cup = make_tournament(blitz, "knockout", 0)
    press(cup, "qualifiers", group="group", top=1)
    assert [one.name for one in board(cup).entrants.values()] == ["p1"]


def test_the_organiser_is_told_of_a_void_once_until_they_dismiss_it(blitz):
    user = organiser()
    player = person("kim")
    player.user = user
    player.save()
    tournament, kim = started(blitz, organiser=player), signed_in(user)
    favourites_win(tournament)
    void(blitz, row_of(tournament, "p1 p3").match)
    for url in "/", OPEN:
        assert text(kim.get(url)).count("was voided or removed") == 1
    kim.post(f"{OPEN}organise/", {"do": "dismiss_notes", "through": tournament.notes.get().pk})
    assert "was voided or removed" not in text(kim.get("/"))


def test_no_button_fails_on_a_form_that_is_empty_or_nonsense(press, blitz):
    tournament = started(blitz)
    before = to_play(tournament)
    fields = "entrant one other round pairing player present bye seed first second top through undo"
    for button in (name.removeprefix("press_") for name in dir(Organising) if "press_" in name):
        for value in "", "9" * 18:
            press(tournament, button, **dict.fromkeys([*fields.split(), "pairings_seen"], value))
    assert to_play(tournament) == before


def test_the_old_address_of_line_ups_starts_a_club_night_and_then_leads_to_it(kim, press, client):
    make_format(preset="club", team_size=[1, 2])
    people = [person(f"p{n}").external_id for n in range(9)]
    assert "No club night is on" in text(client.get(NIGHT))
    # A second organiser, whose form was open too, adds to the same night.
    for ticked in people[:5], people[3:]:
        kim.post(NIGHT, {"player": ticked, "courts": 2, "team_size": 2})
    night = Tournament.objects.get(slug=f"night-{timezone.localdate()}")
    press(night, "pair", round=1)
    shown = text(client.get(NIGHT, follow=True))
    assert (shown.count("50%"), shown.count("Sits out")) == (4, 1)
    assert "The fairest teams" in text(client.get(NIGHT, {"player": people[:4]}))
    person("late")
    signed_in_as("late").post(night.get_absolute_url(), {"do": "sign_up"})
    assert night.entrants.count() == 10
    press(night, "end")
    assert kim.get(NIGHT).context["form"].initial == {"courts": 2, "team_size": 2}


def test_qualifying_names_whom_a_tie_left_out_and_closes_the_entries(blitz, press):
    group, cup = started(blitz, "round_robin", 2), make_tournament(blitz, "knockout", 0, id="cup")
    rule(group, "p1 p2", "draw")
    assert "Left out: p2." in press(cup, "qualifiers", group="open", top=1)
    assert not board(cup).tournament.sign_up


def test_a_series_numbers_its_games_and_its_last_leads_to_the_next_round(blitz, kim):
    tournament = started(blitz, "knockout", 3, best_of=3)
    for outcome, then in ("first", "Semi-finals, game 2"), ("second", "Final, game 1"):
        won = {"result": f"{awaited(tournament)[0].id}:{outcome}"}
        assert then in text(kim.post(f"{OPEN}organise/?view=pairings&round=1", won, follow=True))


def test_no_bye_is_offered_for_a_round_in_which_they_are_paired(blitz, kim):
    entrant = key(started(blitz, rounds=3), "p1")
    assert kim.get(f"{OPEN}entrants/{entrant}/").context["bye_rounds"] == [2, 3]
