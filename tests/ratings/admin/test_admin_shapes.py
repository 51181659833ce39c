"""Admin's forms for teams, places and starting ratings."""

from functools import partial

import pytest
from django.urls import reverse

from ratings.engine.presets import PRESETS
from ratings.matches.schema import MatchReport
from ratings.models import AuditEntry, Match, Participant, StartingRating
from ratings.players.identities import get_player
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.commands import run
from tests.factories import PlayerFactory, day, make_format, play, ratings_of, record


@pytest.fixture
def anything(db):
    return make_format(sides=[2, 256], team_size=[1, 2])


@pytest.fixture
def enter(admin_client, anything):
    keys = {name: PlayerFactory(external_id=name).pk for name in "abcd"}

    def enter(*rows, **fields):
        form = {"step": "apply", "format": anything.pk, "kind": "ranked", "match_id": "m", **fields}
        for seat, row in enumerate(rows):
            row = row | {"player": keys.get(row.get("player"), "")}
            form |= {f"{name}_{seat}": value for name, value in row.items()}
        return admin_client.post(f"{list_url(Match)}add/?players=6", form, follow=True)

    return enter


def as_shown(page):
    """What a browser would send for a form that nobody has touched."""
    form = page.context["form"]
    values = {field.name: field.value() for field in form if field.name != "reason"}
    ended_at = values.pop("ended_at")
    values |= {"ended_at_0": f"{ended_at:%Y-%m-%d}", "ended_at_1": f"{ended_at:%H:%M:%S}"}
    return {name: "" if value is None else value for name, value in values.items()}


def test_doubles_are_entered_shown_and_fixed(admin_client, anything, enter):
    red, blue = {"team": "red", "result": "win"}, {"team": "<blue>", "result": "loss"}
    rows = [red | {"player": "a", "score": 10, "advantage": "on"}, red | {"player": "b"}, {}]
    rows += [blue | {"player": "c"}, blue | {"player": "d", "result": "abandoned"}]
    assert "a 1000 → 1020" in enter(*rows, event="Cup", metadata='{"map": "Dust"}').text
    match = Match.objects.get()
    assert (
        "a &amp; b (win) vs c (loss) &amp; d (abandoned)" in admin_client.get(list_url(Match)).text
    )
    shown = admin_client.get(f"{list_url(Match)}{match.pk}/change/").text
    assert all(part in shown for part in ("&lt;blue&gt;", "<td>10</td>", "Cup", "Dust", "<td>yes"))

    post = partial(choose, admin_client, "fix", match)
    form = as_shown(post())
    assert "Nothing was changed" in preview_and_apply(post, **form)[1].text
    form |= {"team_1": "<blue>", "result_1": "loss", "team_2": "red", "result_2": "win"}
    preview_and_apply(
        post, **form | {"event": "", "score_0": "", "advantage_0": "", "score_text": "2-0"}
    )
    assert ratings_of(anything) == {"a": 1020, "b": 980, "c": 1020, "d": 980}
    details = Match.objects.values_list("event", "score_text", "metadata").get()
    assert details == (None, "2-0", '{"map":"Dust"}')
    assert set(Participant.objects.values_list("score", "advantage")) == {(None, None)}
    run("verify_ratings")


@pytest.mark.parametrize(
    ("second", "fields", "error"),
    [
        ({"player": "b"}, {}, "The place for &#x27;b&#x27; is required"),
        ({"player": "b", "place": 2, "team": "x"}, {}, "for &#x27;b&#x27; is 2, but a teammate"),
        ({"player": "b", "place": 0}, {}, "Place of b: This must be at least 1"),
        ({"place": 2}, {}, "Player 2: Choose a player"),
        ({}, {}, "at least two players"),
        ({"player": "b", "place": 2}, {"metadata": "{"}, "This is not JSON"),
        ({"player": "b", "place": 2}, {"metadata": "[1]"}, "must be an object"),
        ({"player": "b", "place": 2}, {"metadata": f'{{"a": "{"x" * 5000}"}}'}, "4,096 bytes"),
    ],
    ids=range(8),
)
def test_a_bad_entry_says_whose_row_is_wrong(enter, second, fields, error):
    assert error in enter({"player": "a", "place": 1, "team": "x"}, second, **fields).text
    assert not Match.objects.exists()


def test_a_substitute_is_entered_and_their_part_and_stats_are_fixed(admin_client, anything, enter):
    red = {"team": "red", "result": "win"}
    rows = [red | {"player": "a", "part": 0.75}, {"player": "c", "result": "loss"}]
    substitute = red | {"player": "b", "substitute": "on", "stats": '{"goals": 2}'}
    assert "The part for &#x27;b&#x27; brings the parts" in enter(*rows, substitute).text
    assert "b 1000 → 1007" in enter(*rows, substitute | {"part": 0.25}).text
    post = partial(choose, admin_client, "fix", Match.objects.get())
    form = as_shown(post())
    assert "Nothing was changed" in preview_and_apply(post, **form)[1].text
    preview_and_apply(post, **form | {"part_0": 0.5, "part_2": 0.5, "stats_2": '{"goals": 3}'})
    assert ratings_of(anything) == {"a": 1020, "b": 1020, "c": 980}
    assert Participant.objects.get(substitute=True).stats == '{"goals":3}'


def test_the_largest_race_can_be_fixed(admin_client, anything):
    runners = [{"player": f"p{n}", "place": n + 1} for n in range(256)]
    record(
        anything,
        MatchReport.model_validate({"id": "r", "ended_at": day(1), "participants": runners}),
    )
    post = partial(choose, admin_client, "fix", Match.objects.get())
    columns = "player", "result", "team", "score", "advantage", "part", "party", "stats"
    form = {f"{name}_{n}": "" for name in columns for n in range(256)}
    form |= {f"place_{n}": n + 1 for n in range(256)} | {"ended_at_0": "2025-01-02"}
    assert "for &#x27;p7&#x27; is required" in post(step="preview", **form | {"place_7": ""}).text


def test_a_1v1_takes_scores_and_an_advantage(admin_client, blitz):
    form = {"first": PlayerFactory().pk, "second": PlayerFactory().pk, "ending": "win loss"}
    form |= {"format": blitz.pk, "kind": "ranked", "match_id": "m", "step": "apply"}
    admin_client.post(f"{list_url(Match)}add/", form | {"first_score": 0, "advantage": "second"})
    seats = Participant.objects.order_by("seat").values_list("score", "advantage")
    assert list(seats) == [(0, None), (None, True)]


def test_a_starting_rating_is_set_changed_and_removed(admin_client, db):
    blitz = make_format(floor=100)
    play(blitz)

    def poster(url):
        return lambda **form: admin_client.post(url, form, follow=True)

    add = poster(f"{list_url(StartingRating)}add/")
    whose = {"format": blitz.pk, "player": get_player("ann").pk}
    assert "under the floor of 100" in add(step="preview", rating=99, **whose).text
    assert "must be at least 1" in add(step="preview", rating=999, deviation=0, **whose).text
    assert "no effect under Elo" in add(step="preview", rating=999, deviation=80, **whose).text
    previewed, listed = preview_and_apply(add, rating=1200, **whose)
    assert "2 ratings would move" in previewed.text
    assert ">1200<" in listed.text
    assert ratings_of(blitz) == {"ann": 1210, "bob": 990}
    entry = admin_client.get(f"{list_url(AuditEntry)}{AuditEntry.objects.get().pk}/change/")
    assert "<td>ann</td><td>1200</td>" in entry.text

    start = StartingRating.objects.get()
    remove = partial(choose, admin_client, "remove", start)
    left_open = remove().context["seal"]
    preview_and_apply(poster(f"{list_url(StartingRating)}{start.pk}/change/"), rating=800)
    remove(step="apply", seal=left_open, reason="Why")
    assert ratings_of(blitz) == {"ann": 830, "bob": 970}
    preview_and_apply(partial(choose, admin_client, "remove", StartingRating.objects.get()))
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}
    assert ">removed<" in admin_client.get(list_url(AuditEntry)).text


def test_the_new_format_form_describes_each_preset(admin_client):
    page = admin_client.get(reverse("admin:ratings_format_add")).text
    assert all(f"<strong>{name}</strong>: " in page for name in PRESETS)
    assert "5 matches earn a rank. Counts ranked, casual and custom matches." in page
