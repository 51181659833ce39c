from math import log

import pytest

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match, preview_fix
from ratings.corrections.players import merge_players, preview_merge
from ratings.corrections.rules import change_rules, preview_rules
from ratings.engine.moments import to_moment
from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Event, Match, Notice, Player
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from tests.factories import PlayerFactory, UserFactory, day, match_json, play, ratings_of
from tests.verdicts import reasons_of

FORMAT = "/api/v1/games/chess/formats/blitz"
NOW = day(30)
SIGNED = {"actor": "kim", "reason": "A mistake.", "now": NOW}
RATED = {"cheat": 1039, "ann": 1000, "bob": 961}


@pytest.fixture
def history(blitz):
    play(blitz, "cheat", "ann", id="one", at=day(1))
    play(blitz, "cheat", "bob", id="two", at=day(2))
    play(blitz, "ann", "bob", id="three", at=day(3))
    assert ratings_of(blitz) == RATED
    return blitz


def correct(server, what, **body):
    return server.post(
        f"{FORMAT}/corrections/{what}", {"reason": "Why", **body}, "application/json"
    )


def notices():
    return sorted(Notice.objects.values_list("player__external_id", "amount", "causes"))


def moves(impact):
    return {mover.player.external_id: (mover.before, mover.after) for mover in impact.movers}


def test_voiding_a_cheater_recomputes_the_truth_and_restoring_undoes_it(history, server):
    assert correct(server, "void", player="cheat").json() == {"matches_changed": 2}
    assert ratings_of(history) == {"ann": 1020, "bob": 980}
    assert notices() == [("ann", 20, "void"), ("bob", 19, "void"), ("cheat", -39, "void")]
    assert server.get(f"{FORMAT}/matches/one").json()["reasons"] == ["void"]
    entry = AuditEntry.objects.get()
    assert (entry.action, entry.reason, entry.details) == (
        "void matches",
        "Why",
        {"matches": ["one", "two"]},
    )
    assert entry.actor.startswith("API key")
    assert Event.objects.get(type="ratings.corrected").data == {
        "causes": ["void"],
        "ratings_moved": 3,
    }

    correct(server, "restore", matches=["one", "two"])
    assert ratings_of(history) == RATED
    assert ("cheat", 39, "restore") in notices()


def test_a_preview_says_who_moves_most_and_changes_nothing(history, server):
    preview = correct(server, "void", player="cheat", preview=True).json()
    assert preview["ratings_moved"] == 3
    assert [(m["player"], m["before"], m["after"]) for m in preview["movers"]] == [
        ("cheat", 1039, None),
        ("ann", 1000, 1020),
        ("bob", 961, 980),
    ]
    assert not Match.objects.filter(voided=True).exists()
    assert not AuditEntry.objects.exists()


@pytest.mark.parametrize(
    ("what", "body", "status"),
    [
        ("void", {"matches": ["one"], "reason": " "}, 422),
        ("void", {"matches": ["one", "nope"]}, 404),
        ("void", {"matches": ["one"], "player": "ann"}, 422),
        ("fix", {"match": "one", "results": {"ann": "win"}}, 422),
        ("fix", {"match": "one", "results": {"bob": "win"}}, 422),
        ("fix", {"match": "one", "ended_at": "2999-01-01"}, 422),
    ],
)
def test_a_bad_correction_changes_nothing(history, server, what, body, status):
    before = list(Match.objects.values())
    assert correct(server, what, **body).status_code == status
    assert (list(Match.objects.values()), ratings_of(history)) == (before, RATED)


def test_a_fixed_result_is_rerated_and_the_first_report_is_still_a_repeat(history, server):
    correct(server, "fix", match="three", results={"ann": "loss", "bob": "win"})
    assert ratings_of(history) == {"cheat": 1039, "ann": 960, "bob": 1001}
    retry = match_json("ann", "bob", id="three", at=day(3))
    assert server.post(f"{FORMAT}/matches", retry, "application/json").status_code == 200
    assert AuditEntry.objects.get().details["before"]["results"] == ["win", "loss"]


def test_a_fixed_time_moves_the_match_in_the_order_as_previewed(history):
    change = {"match": Match.objects.get(external_id="three"), "fix": Fix(ended_at=day(0))}
    preview = preview_fix(**change, now=NOW)
    fix_match(**change, **SIGNED)
    settle(history, NOW)
    assert ratings_of(history) == {"cheat": 1039, "ann": 999, "bob": 962}
    assert moves(preview) == {"ann": (1000, 999), "bob": (961, 962)}


def test_a_merge_joins_two_histories_and_the_old_id_follows(history):
    source, into = get_player("bob"), get_player("ann")
    source.user = user = UserFactory()
    source.save()
    [preview] = preview_merge(source=source, into=into, now=NOW)
    merge_players(source=source, into=into, **SIGNED)
    settle(history, NOW)
    assert ratings_of(history) == {"cheat": 1038, "ann": 962}
    assert moves(preview) == {"cheat": (1039, 1038), "ann": (1000, 962), "bob": (961, None)}
    assert reasons_of(Match.objects.get(external_id="three")) == ("self_play",)
    play(history, {"player": "bob", "name": "Bobby"}, "dan")
    assert ratings_of(history).keys() == {"cheat", "ann", "dan"}
    assert (get_player("bob").name, get_player("bob").user) == ("ann", user)


def test_some_players_cannot_be_merged(db):
    human, ai = PlayerFactory(user=UserFactory()), PlayerFactory(ai_level=1)
    for into, cause in (
        (human, "different"),
        (ai, "an AI"),
        (PlayerFactory(user=UserFactory()), "account"),
    ):
        with pytest.raises(Refusal, match=cause):
            merge_players(source=human, into=into, **SIGNED)


def test_anonymising_forgets_every_name_and_moves_no_rating(history, server):
    alias = PlayerFactory(external_id="cheat2")
    merge_players(source=alias, into=get_player("cheat"), **SIGNED)
    anonymise_player(player=get_player("cheat"), **SIGNED)
    retry = match_json("cheat", "ann", id="one", at=day(1))
    assert server.post(f"{FORMAT}/matches", retry, "application/json").status_code == 200
    assert sorted(ratings_of(history).values()) == sorted(RATED.values())
    Event.objects.filter(type="player.erased").delete()  # which holds the IDs until it is pruned
    for model in Player, AuditEntry, Event:
        assert "cheat" not in str(list(model.objects.values()))


@pytest.mark.parametrize(
    ("since", "ratings"),
    [
        (None, {"cheat": 1010, "ann": 1000, "bob": 990}),
        (day(3), {"cheat": 1039, "ann": 985, "bob": 976}),
    ],
)
def test_rules_change_from_a_date_or_from_the_beginning_as_previewed(history, since, ratings):
    change = {"format": history, "values": {"k_schedule": 10}, "since": since}
    preview = preview_rules(**change, now=NOW)
    change_rules(**change, **SIGNED)
    settle(history, NOW)
    assert ratings_of(history) == ratings
    moved = {
        name: (RATED[name], rating) for name, rating in ratings.items() if rating != RATED[name]
    }
    assert moves(preview) == moved
    assert notices() == sorted((name, new - old, "rules") for name, (old, new) in moved.items())


def test_a_rule_preview_scores_both_rulesets_on_the_whole_history(blitz):
    for days, result in enumerate(["win", "win", "loss"]):
        play(blitz, "ann", "bob", result, at=day(days))
    preview = preview_rules(format=blitz, values={"k_schedule": 200}, since=day(99), now=NOW)

    def log_loss(*winners_leads):
        return sum(log(1 + 10 ** (-lead / 400)) for lead in winners_leads) / 3

    old, new = preview.forecasts
    assert (old.log_loss, new.log_loss) == pytest.approx(
        (log_loss(0, 40, -76), log_loss(0, 200, -296))
    )
    assert (old.accuracy, preview.ratings_moved) == (0.5, 0)


@pytest.mark.parametrize("since", [None, day(2), NOW])
def test_decay_cannot_start_in_the_past_of_a_format_in_play(history, since):
    with pytest.raises(Refusal, match="future date"):
        change_rules(format=history, values={"decay_enabled": True}, since=since, **SIGNED)


def test_a_backdated_change_keeps_decay_out_of_the_time_before_it_began(history):
    change_rules(format=history, values={"decay_enabled": True}, since=day(40), **SIGNED)
    later = SIGNED | {"now": day(50)}
    change_rules(format=history, values={"floor": 5}, since=None, **later)
    in_force = [history.rulebook.at(to_moment(day(days))) for days in (39, 40)]
    assert [(rules.floor, rules.decay_enabled) for rules in in_force] == [(5, False), (5, True)]


def test_a_merged_ai_s_old_id_reads_and_sets_its_present_level(blitz):
    old, new = PlayerFactory(external_id="old", ai_level=1), PlayerFactory(ai_level=2)
    merge_players(source=old, into=new, **SIGNED)
    for side in "old", {"player": "old", "ai_level": 9}, new.external_id:
        play(blitz, "ann", side)
    assert list(new.participations.order_by("match_id").values_list("ai_level", flat=True)) == [
        2,
        9,
        9,
    ]


def test_a_restore_lifts_only_its_own_void(history, server):
    correct(server, "void", player="cheat")
    without_cheat = ratings_of(history)
    correct(server, "void", player="ann")
    assert correct(server, "restore", player="ann").json() == {
        "matches_changed": 1,
        "lifted": ["voided with all the matches of ann"],
        "still_void": 1,
    }
    assert ratings_of(history) == without_cheat


def test_a_restore_by_id_lifts_every_void_and_names_them(history, server):
    for which in {"player": "cheat"}, {"player": "ann"}, {"matches": ["one"]}:
        correct(server, "void", **which)
    assert correct(server, "restore", matches=["one"]).json()["lifted"] == [
        "voided on its own",
        "voided with all the matches of ann",
        "voided with all the matches of cheat",
    ]
    assert ratings_of(history) == {"cheat": 1020, "ann": 980}


def test_a_void_follows_its_player_through_a_merge(history, server):
    correct(server, "void", player="cheat")
    merge_players(source=get_player("cheat"), into=PlayerFactory(external_id="new"), **SIGNED)
    assert correct(server, "restore", player="new").json()["matches_changed"] == 2


def test_a_backdated_change_is_audited_with_what_it_replaced(history):
    change_rules(format=history, values={"floor": 5}, since=day(9), **SIGNED)
    change_rules(format=history, values={"floor": 5}, since=None, **SIGNED)
    details = AuditEntry.objects.first().details
    assert (details["before"]["the beginning"], details["after"]) == ({"floor": 0}, {"floor": 5})
