"""A game that reads nothing but the feed knows every rating and tier."""

import random

import pytest

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import hide_player, merge_players
from ratings.corrections.rules import change_rules
from ratings.corrections.voiding import void_matches
from ratings.events import standings
from ratings.events.feed import prune_events
from ratings.events.tasks import announce_calendar
from ratings.models import Event, MovedPlayers, Player
from ratings.settling import announcing
from ratings.settling.settle import settle
from seasons.closing import amend_season, close_season
from seasons.tables import choose_table
from tests.commands import run
from tests.factories import day, make_format, play, record, report
from tests.ratings.api.helpers import G, fault, holding
from tests.seasons.helpers import SIGNED, add_season


def tiers(silver=1010):
    return [{"name": "Tin", "from_rating": 0}, {"name": "Silver", "from_rating": silver}]


@pytest.fixture
def blitz(db):
    return make_format(tiers=tiers(), placement_matches=2)


class Mirror:
    """As docs/events.md has it."""

    def __init__(self, game):
        self.server, self.cursor, self.rows = holding(game, ["read"]), 0, {}

    def catch_up(self):
        page = self.server.get(f"{G}/events", {"cursor": self.cursor, "limit": 1000}).json()
        self.cursor = page["next_cursor"]
        for event in page["items"]:
            erased = event["data"].get("old_ids", [])
            self.rows = {key: row for key, row in self.rows.items() if key[1] not in erased}
            self.copy(event["standings"])
            cursor = 0 if event["type"] == "ratings.corrected" else None
            while cursor is not None:
                moved = self.server.get(
                    f"{G}/events/{event['id']}/standings?cursor={cursor}"
                ).json()
                self.copy(moved["items"])
                cursor = moved["next_cursor"]
        return {key: row for key, row in self.rows.items() if row[0] is not None}

    def copy(self, standings):
        self.rows |= {(s["season"], s["player"]): (s["rating"], s["tier"]) for s in standings}


def tables(format):
    format.refresh_from_db()
    return {
        (season, row["player"]): (row["rating"], row["tier"])
        for season in (None, "spring")
        for row in choose_table(format, season=season, now=day(99)).table
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_mirror_stays_equal_to_the_tables(blitz, seed, tmp_path, monkeypatch):
    for module in announcing, standings:
        monkeypatch.setattr(module, "PLAYERS_PER_ROW", 7)
    if seed == 2:
        monkeypatch.setattr("ratings.settling.run.ROWS_PER_COMMIT", 5)
        monkeypatch.setattr(announcing, "MAX_TOLD_ONE_BY_ONE", 3)
    dice, prompt, tardy = random.Random(seed), Mirror(blitz.game), Mirror(blitz.game)
    add_season(blitz)

    def pair():
        return dice.sample("abcdefghi", 2)

    def someone():
        return dice.sample(list(Player.objects.filter(merged_into=None).order_by("pk")), 2)

    def results(now):
        record(blitz, *(report(*pair(), at=day(dice.uniform(5, 25))) for _ in range(3)), now=now)

    def void(now):
        match = dice.choice(blitz.matches.order_by("pk"))
        void_matches(format=blitz, match_ids=[match.pk], voided=not match.voided, now=now, **SIGNED)

    def merge(now):
        source, into = someone()
        merge_players(source=source, into=into, now=now, **SIGNED)

    def hide(now):
        hide_player(player=someone()[0], now=now, **SIGNED)

    def erase(now):
        anonymise_player(player=someone()[0], now=now, **SIGNED)

    def load(now):
        (file := tmp_path / "old.csv").write_text(
            "date,winner,loser\n2025-01-13,x,y\n2025-01-14,y,z"
        )
        run("import_matches", "chess/blitz", file)

    def retier(now):
        change_rules(format=blitz, values={"tiers": tiers(990)}, since=None, now=now, **SIGNED)

    steps = [results, results, void, void, merge, hide, erase, load, retier]
    for n, step in enumerate([results, results, *dice.sample(steps, len(steps))]):
        step(day(30 + n))
        settle(blitz, day(30 + n))
        announcing.announce_late_results(day(30 + n, minutes=2))
        assert prompt.catch_up() == tables(blitz), step.__name__
    assert tardy.catch_up() == tables(blitz)


def test_a_mirror_follows_an_import_and_corrections_too_large_to_tell_singly(db, tmp_path):
    blitz = make_format(tiers=tiers(), placement_matches=0)
    add_season(blitz)
    mirror = Mirror(blitz.game)
    lines = (f"2025-01-13,a{n},b{n}" for n in range(260))
    (file := tmp_path / "old.csv").write_text("\n".join(["date,winner,loser", *lines]))
    run("import_matches", "chess/blitz", file)
    assert mirror.catch_up() == tables(blitz)
    assert len(mirror.rows) > announcing.MAX_TOLD_ONE_BY_ONE
    change_rules(format=blitz, values={"start_rating": 1100}, since=None, now=day(30), **SIGNED)
    settle(blitz, day(30))
    assert mirror.catch_up() == tables(blitz)
    assert mirror.rows["spring", "b0"] == (1080, "Silver 3")
    run("undo_import", "chess/blitz", blitz.imports.get().pk)
    assert mirror.catch_up() == {}


def test_the_id_of_an_undone_player_who_came_back_is_erased_with_them(blitz, tmp_path):
    (file := tmp_path / "old.csv").write_text("date,winner,loser\n2025-01-13,ann,bob")
    run("import_matches", "chess/blitz", file)
    run("undo_import", "chess/blitz", blitz.imports.get().pk)
    play(blitz)
    naming_ann = MovedPlayers.objects.filter(players__contains='"ann"')
    assert naming_ann.exists()
    anonymise_player(player=Player.objects.get(name="ann"), now=day(30), **SIGNED)
    assert not naming_ann.exists()


def test_tiers_set_for_a_date_reach_the_mirror_on_that_date(blitz, time_machine):
    time_machine.move_to(day(11))
    add_season(blitz)
    record(blitz, report(), report())
    change_rules(format=blitz, values={"tiers": tiers(1500)}, since=day(12), now=day(11), **SIGNED)
    settle(blitz, day(11))
    mirror = Mirror(blitz.game)
    assert mirror.catch_up()[None, "ann"] == (1038, "Silver 3")
    time_machine.move_to(day(12))
    announce_calendar(day(12))
    assert mirror.catch_up()[None, "ann"] == (1038, "Tin 1")


def told(*types):
    events = Event.objects.filter(type__in=types).order_by("pk")
    return [(event.player and event.player.external_id, event.data) for event in events]


def test_placement_and_tiers_are_told_as_they_are_won_and_lost(blitz):
    play(blitz, "ann", "bob")
    assert not told("placement.finished", "tier.changed")
    play(blitz, "ann", "cy")
    reached = {"season": None, "rating": 1039, "tier": "Silver 3"}
    assert told("placement.finished") == [("ann", reached)]
    assert told("tier.changed") == [("ann", reached | {"tier_before": None, "promoted": True})]
    play(blitz, "ann", "di", "loss")
    play(blitz, "ann", "eve", "loss", id="last")
    match_ids = [blitz.matches.get(external_id="last").pk]
    void_matches(format=blitz, match_ids=match_ids, now=day(1), **SIGNED)
    settle(blitz, day(1))
    moves = [(data["tier"], data["promoted"]) for _, data in told("tier.changed")]
    assert moves == [("Silver 3", True), ("Tin 1", False), ("Silver 3", True)]


def test_a_large_import_costs_a_row_for_hundreds_of_players(blitz, server, tmp_path):
    lines = (f"2025-01-13,a{n},b{n}" for n in range(300))
    (file := tmp_path / "old.csv").write_text("\n".join(["date,winner,loser", *lines]))
    run("import_matches", "chess/blitz", file)
    assert (Event.objects.count(), MovedPlayers.objects.count()) == (2, 2)
    assert len(Mirror(blitz.game).catch_up()) == 600
    prune_events(before=day(9999))
    assert not MovedPlayers.objects.exists()
    assert fault(server.get(f"{G}/events/2/standings")) == (404, "id")


def test_a_season_is_told_once_as_it_starts_and_again_when_amended(blitz):
    make_format("chess/rapid")
    spring = add_season(blitz)
    for days in 9, 10, 11:
        announce_calendar(day(days))
        assert len(told("season.started")) == (days >= 10)
    play(blitz, at=day(12))
    close_season(spring, now=day(23), **SIGNED)
    play(blitz, at=day(13))
    amend_season(spring, now=day(24), **SIGNED)
    assert told("season.amended") == [(None, {"season": "spring", "revision": 2})]
