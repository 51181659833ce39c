"""A large import is stored in pieces, and is all or nothing all the same."""

import json
from unittest import mock

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.accounts.players import ensure_player
from ratings.formats.registry import get_format
from ratings.importing import removing, storing
from ratings.live.results import report_results
from ratings.matches.storing import store_results
from ratings.models import Game, Import, Match, Player
from ratings.settling.tasks import settle_ladders
from seasons.closing import close_season
from seasons.models import Season
from tests.commands import run
from tests.concurrency import all_at_once
from tests.factories import PlayerFactory, UserFactory, day, match_json, play, ratings_of, report
from tests.matchmaking.helpers import BLITZ, STAFF, merge

FILE = "ID,Date,Winner,Loser\n" + "\n".join(f"r{n},2025-01-02,w{n},l{n}" for n in range(6))


@pytest.fixture(autouse=True)
def small_pieces():
    with mock.patch.object(removing, "ROWS_AT_ONCE", 2):
        yield


def after_the_first_piece(happen):
    pieces = []

    def store(*arguments, real=storing._store):
        if len(pieces) == 1:
            happen()
        pieces.append(real(*arguments))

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


def test_an_export_leaves_out_an_unfinished_import(blitz, load):
    play(blitz)
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE)
    assert len(run("export_matches", "chess/blitz").splitlines()) == 1 < Match.objects.count()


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


def naming(*names):
    """An export in which Ann, who is known, has each of these names in turn."""
    sides = ({"player": "ann", "name": name} if name else "ann" for name in names)
    return "\n".join(json.dumps(match_json(ann, at=day(2 + n))) for n, ann in enumerate(sides))


def name_of_ann():
    return Player.objects.get(external_id="ann").name


def test_a_killed_import_renames_nobody(blitz, load):
    play(blitz, {"player": "ann", "name": "Ann"}, at=day(1))
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(naming("Wrong", "Wrong", "Wrong"), name="a.jsonl")
    settle_ladders()
    assert name_of_ann() == "Ann"


@pytest.mark.parametrize(("last_played", "name"), [(1, "Annie"), (9, "Ann")])
def test_a_finished_import_gives_its_last_name_unless_it_is_old(blitz, load, last_played, name):
    play(blitz, {"player": "ann", "name": "Ann"}, at=day(last_played))
    load(naming("Anna", None, "Annie", None, None), name="a.jsonl")
    assert name_of_ann() == name


def test_an_ai_gets_its_owner_only_when_the_import_finishes(blitz, load):
    bot = {"player": "bot", "ai_level": 3}
    play(blitz, bot, at=day(1))
    file = "\n".join(json.dumps(match_json(bot | {"owner": "eve"}, at=day(2))) for _ in range(3))
    owners = Player.objects.filter(external_id="bot").values_list("owner__external_id", flat=True)
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(file, name="a.jsonl")
    assert owners.get() is None
    load(file, name="a.jsonl")
    assert owners.get() == "eve"


def test_an_ai_gets_its_level_only_when_the_import_finishes(blitz, load):
    play(blitz, {"player": "bot", "ai_level": 3}, at=day(1))
    sides = [{"player": "bot", "ai_level": 5}, "bot", "bot", "bot", "bot"]
    file = "\n".join(json.dumps(match_json(bot, at=day(2 + n))) for n, bot in enumerate(sides))
    bot = Player.objects.filter(external_id="bot")
    before = bot.values().get()
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(file, name="a.jsonl")
    assert bot.values().get() == before
    load(file, name="a.jsonl")
    seats = bot.get().participations.order_by("ended_at")
    assert (bot.get().ai_level, [seat.ai_level for seat in seats]) == (5, [3, 5, 5, 5, 5, 5])


def test_a_player_of_no_game_joins_this_one_only_when_the_import_finishes(blitz, load):
    guest = Player.objects.filter(pk=PlayerFactory(external_id="w0").pk)
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE)
    assert guest.get().introduced_by is None
    load(FILE)
    assert guest.get().introduced_by == blitz.game


@pytest.mark.django_db(transaction=True)
def test_a_failure_keeps_its_new_format_for_a_result_that_came_meanwhile(load):
    def report_and_fail():
        format = get_format("chess", "blitz")
        store_results(format=format, reports=[report("w0", "cat")], now=timezone.now())
        raise ZeroDivisionError

    with after_the_first_piece(report_and_fail), pytest.raises(ZeroDivisionError):
        load(FILE, "--preset", "tiered")
    settle_ladders()
    assert ratings_of(get_format("chess", "blitz")) == {"w0": 1020, "cat": 980}


def test_a_merge_between_two_pieces_is_followed(blitz, load):
    play(blitz, "w5", "cat", at=day(0))
    with after_the_first_piece(lambda: merge("w5", into="w0")):
        load(FILE)
    assert ratings_of(blitz).keys().isdisjoint({"w5"})
    assert Player.objects.get(external_id="w0").participations.count() == 3
    run("verify_ratings")


def test_a_season_that_closes_after_a_killed_import_has_none_of_it(blitz, load, client):
    run("create_season", "chess", "winter", "--start", "2025-01-01", "--end", "2025-02-01")
    play(blitz, at=day(3))
    with after_the_first_piece(die), pytest.raises(SystemExit):
        load(FILE)
    close_season(Season.objects.get(), now=timezone.now(), **STAFF)
    table = client.get(f"{BLITZ}/standings?season=winter").json()
    assert (table["revision"], [row["player"] for row in table["items"]]) == (1, ["ann", "bob"])
