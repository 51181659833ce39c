"""A fix that gives a match to whoever really played it."""

import random
from functools import partial
from unittest import mock

import pytest
from django.core.management import CommandError

from matchmaking.conduct.restrictions import follow_strikes, lift_restrictions, pardon
from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import PlayerReport, Restriction
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match, preview_fix
from ratings.corrections.voiding import matches_of, void_matches
from ratings.matches.reading import describe_match
from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Event, Match, Notice, Standing
from ratings.settling.settle import settle
from ratings.settling.verify import verify_ratings
from ratings.site.api_keys import create_api_key
from seasons.staleness import stale_seasons
from seasons.tasks import turn_seasons
from tests.commands import run
from tests.factories import PlayerFactory, day, make_format, play, ratings_of, record, report
from tests.matchmaking.helpers import NOW, STAFF, abandon, configure, later, merge, player
from tests.pages.helpers import signed_in_as, staff_says
from tests.pages.site import build_site
from tests.seasons.helpers import add_season


@pytest.fixture
def match(blitz):
    """Ann beat bob, and cat has not played."""
    PlayerFactory(external_id="cat")
    play(blitz, id="m", at=day(11))
    return Match.objects.get()


def fix(match, players, **more):
    changed = fix_match(match=match, fix=Fix(players=players, **more), now=NOW, **STAFF)
    settle(match.format, NOW)
    assert verify_ratings(match.format, NOW).examples == []
    return changed


def test_both_players_are_rated_again_and_told(blitz, match):
    assert fix(match, {1: "cat"})
    assert ratings_of(blitz) == {"ann": 1020, "cat": 980}
    told = Notice.objects.values_list("player__external_id", "amount")
    assert set(told) == {("bob", 20), ("cat", -20)}
    details = AuditEntry.objects.get(action="fix match").details
    assert details["after"]["players"] == [player("ann").pk, player("cat").pk]
    assert not fix(match, {1: "cat"})


@pytest.mark.parametrize("cost", [0.01, 10**6], ids=["traced", "scanned"])
@pytest.mark.parametrize("preset", ["tiered", "club"])
def test_any_change_of_player_is_exact_and_as_previewed(db, preset, cost):
    dice, format = (
        random.Random(1),
        make_format(preset=preset, pair_limit={"matches": 1, "hours": 72}),
    )
    add_season(format)
    names = [f"p{n}" for n in range(8)]
    games = [report(*dice.sample(names, 2), at=day(dice.randrange(100) / 4)) for _ in range(60)]
    record(format, *games, now=NOW)
    settle(format, NOW)

    def ratings():
        return {(s.scope_id, s.player_id): s.rating for s in Standing.objects.all()}

    with (
        mock.patch("ratings.settling.trace.COST", cost),
        mock.patch("ratings.settling.settle._settle_the_tail", return_value=False),
    ):
        for match in dice.sample(list(format.matches.order_by("pk")), 8):
            playing = match.participants.values_list("player__external_id", flat=True)
            players = {dice.randrange(2): dice.choice(sorted({*names} - {*playing}))}
            when = dice.choice([None, day(dice.randrange(25))])
            preview = preview_fix(match=match, fix=Fix(ended_at=when, players=players), now=NOW)
            before = ratings()
            fix(match, players, ended_at=when)
            after = ratings()
            assert preview.ratings_moved == sum(
                before.get(k) != after.get(k) for k in before | after
            )


@pytest.mark.parametrize("change", [Fix(players={0: "cat"}), Fix(ended_at=day(3))])
def test_a_fixed_match_shows_no_arithmetic_until_it_is_rated_again(blitz, match, change):
    fix_match(match=match, fix=change, now=NOW, **STAFF)
    shown = describe_match(blitz, "m")
    assert (shown["counted"], [one["change"] for one in shown["participants"]]) == (
        None,
        [None] * 2,
    )


def test_every_page_opens_while_changed_players_wait_to_be_rated(db):
    urls, client = build_site(), signed_in_as("ann")
    PlayerFactory(external_id="stand-in")
    for match in Match.objects.all():
        fix_match(match=match, fix=Fix(players={0: "stand-in"}), **staff_says())
    assert {client.get(url).status_code for url in [*urls, "/players/stand-in/"]} == {200}


def test_players_can_swap_but_not_be_doubled_unknown_or_erased(blitz, match):
    anonymise_player(player=(erased := player("cat")), now=NOW, **STAFF)
    for who, cause in ("ann", "twice"), ("dan", "no player"), (erased.external_id, "erased"):
        with pytest.raises(Refusal, match=cause):
            fix(match, {1: who})
    fix(match, {0: "bob", 1: "ann"})
    assert ratings_of(blitz) == {"ann": 980, "bob": 1020}


def test_a_merged_id_stands_for_its_survivor_and_an_ai_brings_its_level(blitz, match):
    PlayerFactory(external_id="kat"), PlayerFactory(external_id="bot", ai_level=3)
    merge("kat", "cat")
    fix(match, {0: "bot", 1: "kat"})
    seats = match.participants.order_by("seat").values_list("player__external_id", "ai_level")
    assert list(seats) == [("bot", 3), ("cat", None)]


@pytest.mark.parametrize(("cheater", "stays_void"), [("ann", True), ("bob", False)])
def test_a_void_of_all_a_players_matches_leaves_with_them(blitz, match, cheater, stays_void):
    who = player(cheater)
    void_matches(format=blitz, match_ids=matches_of(who, blitz), because_of=who, now=NOW, **STAFF)
    fix(match, {1: "cat"})
    assert ratings_of(blitz) == ({} if stays_void else {"ann": 1020, "cat": 980})


def test_a_closed_season_asks_to_be_amended(blitz, match):
    add_season(blitz)
    turn_seasons(day(21))
    fix(match, {1: "cat"})
    turn_seasons(NOW)
    assert stale_seasons().exists()


def test_the_first_report_and_the_corrected_one_are_both_repeats(blitz, match):
    fix(match, {1: "cat"})
    for loser in "bob", "cat":
        play(blitz, "ann", loser, id="m", at=day(11))
    assert ratings_of(blitz) == {"ann": 1020, "cat": 980}


def test_importing_again_keeps_the_fix_and_counts_the_match_once(db, tmp_path):
    format, path = make_format(preset="club"), tmp_path / "results.csv"

    def load(loser, *options):
        rows = f"2024-01-02,Ann,{loser}\n2024-01-03,Ann,Bob\n2024-01-04,Cat,Bob\n"
        path.write_text("date,winner,loser\n" + rows)
        run("import_matches", "chess/blitz", str(path), *options)
        return ratings_of(format)

    unfixed = load("Bob")
    fix(Match.objects.earliest("ended_at"), {1: "Cat"})
    assert unfixed != (fixed := ratings_of(format))
    assert load("Bob") == load("Cat", "--sync") == fixed
    assert Match.objects.filter(voided=False).count() == 3


@pytest.mark.parametrize("relief", [None, "pardon", "lift"])
def test_a_strike_moves_without_the_relief_that_the_other_player_got(blitz, relief):
    for who in "ann", "cat":
        abandon(blitz, who, at=later(-60))
    match = Match.objects.get(external_id=abandon(blitz))
    follow_strikes(NOW)
    if relief == "pardon":
        pardon(match.participants.filter(seat=0), now=NOW, **STAFF)
    elif relief == "lift":
        lift_restrictions(Restriction.objects.all(), now=NOW, **STAFF)
    fix(match, {0: "cat"})
    follow_strikes(NOW)
    ann, cat = (conduct_in(blitz.game_id, player(who).pk, NOW) for who in ("ann", "cat"))
    assert (ann[:2], cat[:2]) == ((1, None), (2, later(minutes=10)))
    issued = Event.objects.filter(type=Event.Type.RESTRICTION_ISSUED)
    assert issued.latest("pk").player_id == player("cat").pk


def test_a_recorded_game_is_disputed_by_whoever_is_now_in_it(db):
    for name in "ann", "bob", "cat", "dan":
        PlayerFactory(external_id=name)
    configure(make_format("pong/open", "club"), records_stand_at_once=True)
    page = "/games/pong/open/"
    signed_in_as("ann").post(f"{page}record/?against=bob", {"token": "t", "claim": "won"})
    match, reports = Match.objects.get(), PlayerReport.objects

    def status_once_disputed_by(who):
        signed_in_as(who).post(f"{page}play/", {"match": match.external_id, "dispute": ""})
        return reports.get().status

    fix_match(match=match, fix=Fix(players={0: "dan", 1: "cat"}), **staff_says())
    assert reports.get().reporter == player("ann")
    assert list(map(status_once_disputed_by, ["bob", "cat"])) == ["standing", "disputed"]
    fix_match(match=match, fix=Fix(players={1: "bob"}), **staff_says())
    assert reports.get().status == "resolved"
    assert signed_in_as("bob").get(f"{page}record/").status_code == 200


def test_the_command_changes_a_player_and_clears_a_duration(db):
    format = make_format()
    PlayerFactory(external_id="cat")
    play(format, id="m", duration=5)
    play(format, "ann", "ann", id="self")
    command = partial(run, "fix_match", "chess/blitz", "--reason", "Why", "--match")
    command("m", "--player", "bob=cat", "--result", "ann=loss", "bob=win", "--duration", "")
    assert ratings_of(format) == {"ann": 980, "cat": 1020}
    assert Match.objects.get(external_id="m").duration is None
    with pytest.raises(CommandError, match="more than once"):
        command("self", "--player", "ann=cat")


def test_a_duration_that_the_rules_need_cannot_be_cleared(db):
    play(make_format(min_duration=60), duration=90)
    with pytest.raises(Refusal, match="is required"):
        fix(Match.objects.get(), {}, clears_duration=True)


def test_a_key_chooses_only_among_the_players_of_its_game(client, blitz, match):
    play(blitz, "eve", "fay")
    play(make_format("go/open"), "gus", "hal")
    _, secret = create_api_key(game=blitz.game, name="Fixer", can=["correct"])

    def put_in(who):
        return client.post(
            "/api/v1/games/chess/formats/blitz/corrections/fix",
            {"match": "m", "reason": "Why", "players": {"bob": who}},
            content_type="application/json",
            headers={"Authorization": f"Bearer {secret}"},
        )

    assert put_in("gus").text.replace("gus", "nobody") == put_in("nobody").text
    assert put_in("eve").json() == {"matches_changed": 1}
    assert "bob" not in ratings_of(blitz)
