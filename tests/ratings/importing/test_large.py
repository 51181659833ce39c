"""A large import is stored in pieces, and is all or nothing all the same."""

from unittest import mock

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.accounts.players import ensure_player
from ratings.importing import removing, storing
from ratings.live.results import report_results
from ratings.models import Game, Import, Match, Player
from ratings.tasks import settle_ladders
from tests.commands import run
from tests.concurrency import all_at_once
from tests.factories import UserFactory, day, play, ratings_of, report

FILE = "ID,Date,Winner,Loser\n" + "\n".join(f"r{n},2025-01-02,w{n},l{n}" for n in range(6))


@pytest.fixture(autouse=True)
def small_pieces():
    with mock.patch.object(removing, "ROWS_AT_ONCE", 2):
        yield


def after_the_first_piece(happen):
    pieces = []

    def store(record, entries, now, real=storing._store):
        if len(pieces) == 1:
            happen()
        pieces.append(real(record, entries, now))

    return mock.patch.object(storing, "_store", store)


def die():
    raise SystemExit


@pytest.mark.django_db(transaction=True)
def test_a_result_for_its_new_players_is_accepted_while_it_is_stored(blitz, load):
    answers = []

    def report_one():
        return report_results(format=blitz, reports=[report("w0", "l5")], now=timezone.now())

    with after_the_first_piece(lambda: answers.extend(*all_at_once(report_one))):
        load(FILE)
    assert [(answer.is_new, answer.match["counted"]) for answer in answers] == [(True, None)]
    assert ratings_of(blitz)["w0"] == 1038


def test_a_failure_leaves_nothing_not_even_the_new_format(load):
    with after_the_first_piece(lambda: 1 / 0), pytest.raises(ZeroDivisionError):
        load(FILE, "--preset", "tiered")
    assert not any(model.objects.exists() for model in (Game, Import, Match, Player))


@pytest.mark.parametrize("recover", ["sweep", "import again"])
def test_what_a_killed_import_left_is_never_rated(blitz, load, recover):
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE)
    if recover == "sweep":
        settle_ladders()
        assert not any(model.objects.exists() for model in (Import, Match, Player))
    assert "Imported 6 matches" in load(FILE)
    run("verify_ratings")


def test_a_killed_sync_gives_back_the_rows_that_it_set_aside(blitz, load):
    load(FILE)
    before = ratings_of(blitz)
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE.replace(",w", ",x"), "--sync")
    settle_ladders()
    assert (ratings_of(blitz), Match.objects.count()) == (before, 6)


def test_an_acknowledged_repeat_outlives_a_killed_import(blitz, load):
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE)
    play(blitz, "w0", "l0", id="r0", at=day(1), duration=None)
    assert ratings_of(blitz) == {"w0": 1020, "l0": 980}


def test_a_killed_undo_is_finished_before_anything_is_rated(blitz, load):
    load(FILE)
    with (
        mock.patch("ratings.importing.undoing.remove_matches", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        run("undo_import", "chess/blitz", Import.objects.get().pk)
    settle_ladders()
    assert (ratings_of(blitz), Match.objects.count()) == ({}, 0)


def test_an_import_asks_before_it_duplicates_a_member_s_name(blitz, load):
    member = ensure_player(UserFactory(username="Zoë"))
    file = "Date,Winner,Loser\n2025-01-02,zoe,Bob"
    with pytest.raises(CommandError, match="--members same"):
        load(file)
    load(file, "--members", "same")
    assert ratings_of(blitz) == {member.external_id: 1020, "Bob": 980}
