"""Tags' tables: each is the whole table, with only those who have the tag, and ranked afresh."""

import random

import pytest
from django.core.management import call_command
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import hide_player, merge_players
from ratings.corrections.tagging import tag_newcomers, tag_player
from ratings.corrections.voiding import void_matches
from ratings.exporting.matches import matches_csv, matches_jsonl
from ratings.formats.registry import get_format
from ratings.models import Fit, Player, TagLevelCount, TagLine, TagTieCount, TagTotal
from ratings.players.tags import labels_of
from ratings.settling.settle import settle
from ratings.settling.verify import repair_ratings, verify_ratings
from ratings.strengths.publishing import refit
from ratings.tables import by_tag, tag_lines
from seasons.closing import close_season
from seasons.tables import choose_table
from tests.factories import day, make_format, play, record, report
from tests.ratings.api.helpers import F, G, fault, holding
from tests.seasons.helpers import SIGNED, add_season
from tests.work import work_done_by

pytestmark = pytest.mark.django_db
NORWAY = {"country": "NO"}


def who(external_id):
    return Player.objects.get(external_id=external_id)


def tag(external_id, **tags):
    tag_player(player=who(external_id), tags=tags, now=day(50), **SIGNED)


def listed(client, query="tag=country:NO"):
    answer = client.get(f"{F}/standings?{query}").json()
    return [(row["rank"], row["player"]) for row in answer["items"]]


def assert_parts_of_the_whole(season):
    format = get_format("chess", "blitz")
    players = {one.external_id: one for one in Player.objects.all()}
    whole = choose_table(format, now=day(99), season=season).table
    figure = "strength" if whole.is_by_strength else "rating"
    for label in "country:NO", "club:a:b":
        rows = [row for row in whole if label in labels_of(players[row["player"]].tags)]
        ranked = [row[figure] for row in rows if row["rank"]]
        rows = [row | {"rank": row["rank"] and 1 + ranked.index(row[figure])} for row in rows]
        table = choose_table(format, now=day(99), season=season, tag=label).table
        assert list(table) == rows
        assert table.count() == sum(n for _, n in table.distribution()) == len(rows)
        for position, row in enumerate(rows):
            assert table.rows(position, 2) == rows[position : position + 2]
            assert table.position_of(players[row["player"]].pk) == position
            assert row in table.rows_of([players[row["player"]].pk])
    return len(rows)


@pytest.mark.parametrize(
    "rules", [{}, {"preset": "club", "placement_matches": 3, "rank_by": "strength"}]
)
def test_a_tags_table_follows_everything_that_the_whole_table_does(rules, monkeypatch):
    for module in by_tag, tag_lines:
        monkeypatch.setattr(module, "TIE_BLOCK", 2)
    format, dice = make_format(**rules), random.Random(3)
    season, names = add_season(format), [f"p{n}" for n in range(16)]

    def check():
        settle(format, day(50))
        for scope in format.scopes.all() if rules else ():
            refit(scope.pk, day(50))
        assert all(assert_parts_of_the_whole(slug) > 1 for slug in (None, "spring"))

    record(format, *(report(*names[n : n + 2], at=day(11)) for n in range(0, 16, 2)))
    for n, name in enumerate(names[:13]):
        tag(name, country="NO" if n % 4 else "SE", **({"club": "a:b"} if n % 2 else {}))
    check()
    record(format, *(report(*dice.sample(names, 2), at=day(12)) for _ in range(14)))
    check()
    close_season(season, now=day(40), **SIGNED)
    tag("p15", **NORWAY)
    tag("p1")
    hide_player(player=who("p2"), now=day(50), **SIGNED)
    merge_players(source=who("p3"), into=who("p14"), now=day(50), **SIGNED)
    void_matches(format=format, match_ids=[format.matches.earliest("pk").pk], now=day(50), **SIGNED)
    check()
    assert who("p14").tags == {"country": "NO", "club": "a:b"}
    assert verify_ratings(format, day(50)).examples == []


def test_a_server_tags_its_own_players_and_reads_their_table(blitz):
    server = holding(blitz.game)
    for winner, loser in ("ann", "bob"), ("ann", "cy"), ("cy", "bob"):
        play(blitz, winner, loser)
    assert listed(server) == []
    for player in "bob", "cy":
        answer = server.patch(f"{G}/players/{player}", {"tags": NORWAY}, "application/json")
    assert answer.json() == {"player": "cy", "name": "cy", "ai_level": None, "tags": NORWAY}
    assert listed(server) == listed(server, "tag=country:NO&around=bob") == [(1, "cy"), (2, "bob")]
    assert listed(server, "tag=country:NO&player=ann&player=bob") == [(2, "bob")]
    assert listed(server, "tag=country:NO&page=2") == listed(server, "tag=country:no") == []
    assert server.get(f"{F}/standings?tag=country:NO&around=ann").status_code == 404
    assert fault(server.get(f"{F}/standings?tag=NO")) == (422, "tag")
    assert server.get(f"{G}/player-exports/cy").json()["tags"] == NORWAY

    rival = holding(make_format("go/main").game)
    other = rival.patch("/api/v1/games/go/players/cy", {"tags": {}}, "application/json")
    assert other.status_code == 403
    server.patch(f"{G}/players/bob", {"name": "Bob"}, "application/json")
    server.patch(f"{G}/players/cy", {"tags": {}}, "application/json")
    assert listed(server) == [(1, "bob")]
    play(go := get_format("go", "main"), "bob", "dee")
    assert choose_table(go, now=day(1), tag="country:NO").table.count() == 1


def test_tags_past_their_limits_are_refused_and_nothing_changes(blitz):
    play(blitz)
    server = holding(blitz.game)
    too_many = {f"t{n}": "x" for n in range(9)}
    for tags in too_many, {"a:b": "c"}, {"a" * 33: "c"}, {"a": "c" * 65}, {"a": None}, {"a": " "}:
        answer = server.patch(f"{G}/players/ann", {"name": "X", "tags": tags}, "application/json")
        assert (answer.status_code, fault(answer)[1][:4]) == (422, "tags")
    assert fault(server.patch(f"{G}/players/ann", {}, "application/json")) == (422, "name")
    assert (who("ann").name, who("ann").tags) == ("ann", None)


def test_by_strength_the_unfitted_come_last_and_tagging_leaves_a_fit_fresh(client):
    format = make_format(rank_by="strength")
    play(format, "ann", "bob")
    tag("bob", **NORWAY)
    assert listed(client) == [(None, "bob")]
    refit(format.all_time_id, timezone.now())
    tag("ann", club="x")
    assert Fit.objects.get().is_fresh(get_format("chess", "blitz"), timezone.now())
    play(format, "cy", "ann")
    tag("cy", **NORWAY)
    assert listed(client) == [(1, "bob"), (None, "cy")]


def test_erasure_leaves_no_trace_of_a_tag(blitz):
    season = add_season(blitz)
    play(blitz, at=day(11))
    close_season(season, now=day(40), **SIGNED)
    tag("ann", family="Smith")
    assert TagLine.objects.count() == 3
    anonymise_player(player=who("ann"), now=day(50), **SIGNED)
    assert not any(m.objects.exists() for m in (TagLine, TagTotal, TagLevelCount, TagTieCount))
    assert not Player.objects.filter(tags__isnull=False).exists()


@pytest.mark.parametrize("model", [TagLine, TagTotal, TagLevelCount, TagTieCount])
def test_a_damaged_table_is_found_and_repaired(blitz, model):
    play(blitz)
    tag("ann", club="{x}")
    model.objects.update(**{"level" if model is TagLine else "players": 7})
    [finding] = verify_ratings(blitz, day(50)).examples
    assert finding.startswith("the table of the tag club:{x} in")
    repair_ratings(blitz, day(50))
    assert verify_ratings(blitz, day(50)).count == 0


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_exported_log_brings_tags_to_its_new_players(blitz, client, tmp_path, suffix):
    play(blitz, "ann", "bob")
    tag("ann", **NORWAY)
    path = tmp_path / f"log.{suffix}"
    write = matches_csv if suffix == "csv" else matches_jsonl
    text = "".join(write(get_format("chess", "blitz")))
    path.write_text(text.replace("ann", "eve").replace(blitz.matches.get().external_id, "other"))
    tag("ann")
    call_command("import_matches", "chess/blitz", str(path))
    assert listed(client) == [(1, "eve")]


def test_the_pages_offer_each_table_and_keep_to_it(blitz, client):
    add_season(blitz)
    play(blitz, {"player": "ann", "name": "Ann Lee"}, {"player": "bob", "name": "Bob Lee"})
    table = blitz.get_absolute_url()
    assert "Table for" not in client.get(table).text
    tag("bob", country="<NO>")
    assert "country: &lt;NO&gt; (1)" in client.get(table).text
    assert "tag=country%3A%3CNO%3E" in client.get(f"{table}players/bob/").text
    for more in {}, {"q": "Lee"}:
        page = client.get(table, {"tag": "country:<NO>", **more})
        assert [(row["rank"], row["player"]) for row in page.context["rows"]] == [(1, "bob")]
    assert "tag=country%3A%3CNO%3E&amp;season=spring" in page.text
    assert "Nobody in this table has that tag" in client.get(table, {"tag": "a:b"}).text
    file = b"".join(client.get(f"{table}table.csv", {"tag": "country:<NO>"}).streaming_content)
    assert (b"Bob Lee" in file, b"Ann Lee" in file) == (True, False)


def test_staff_edit_tags_in_admin(blitz, admin_client):
    play(blitz)
    url = f"/admin/ratings/player/{who('ann').pk}/change/"
    assert "a colon" in admin_client.post(url, {"name": "ann", "tag_lines": "NO"}).text
    admin_client.post(url, {"name": "ann", "tag_lines": "country: NO\r\n\r\nclub:Oslo "})
    assert "club: Oslo\ncountry: NO" in admin_client.get(url).text
    assert listed(admin_client) == [(1, "ann")]


def test_a_page_and_a_change_of_tags_cost_the_same_on_a_larger_ladder(blitz, client):
    def costs_with(numbers):
        record(blitz, *(report(f"w{n}", f"l{n}", at=day(12)) for n in numbers))
        tag_newcomers(
            Player.objects.all(), {f"{side}{n}": NORWAY for n in numbers for side in "wl"}
        )
        assert len(listed(client, "tag=country:NO&page=2")) == 50
        return [
            work_done_by(lambda: listed(client, "tag=country:NO")),
            work_done_by(lambda: tag("w1", country="NO", club=str(numbers))),
            work_done_by(lambda: play(blitz, "w2", "l3", at=day(13))),
        ]

    small = costs_with(range(100))
    large = costs_with(range(100, 1000))
    assert [b < 1.5 * a + 50 for a, b in zip(small, large, strict=True)] == [True] * 3, (
        small,
        large,
    )
