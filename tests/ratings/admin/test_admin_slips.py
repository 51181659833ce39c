"""What admin asks before it stores a typed match, and what it remembers for the next."""

import html
import re
from functools import partial

import pytest

from ratings.models import Match
from ratings.players.identities import get_player
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.factories import PlayerFactory, make_format, play, ratings_of
from tests.pages.helpers import text
from tests.ratings.admin.test_admin_shapes import as_shown


@pytest.fixture
def format(db):
    for name in "abcd":
        PlayerFactory(external_id=name)
    return make_format(sides=[2, 4], team_size=[1, 2])


@pytest.fixture
def enter(admin_client, format):
    def enter(seats, **fields):
        """Each seat is a player's letter, their place, and any team."""
        form = {"step": "apply", "format": format.pk, "kind": "ranked", "match_id": "m", **fields}
        for seat, (who, place, *team) in enumerate(seats.split()):
            row = {"player": get_player(who).pk, "place": place, "team": "".join(team)}
            form |= {f"{name}_{seat}": value for name, value in row.items()}
        return admin_client.post(f"{list_url(Match)}add/?players=4", form, follow=True)

    return enter


def answer_on(page):
    return re.search(r'name="is_meant" value="(\w+)"', page.text)[1]


@pytest.mark.parametrize(
    ("seats", "slip"),
    [
        ("a1 a2", "is in this match more than once"),
        ("a1x b1x c2", "has 2 sides of 1 or 2. The format rates 2 to 4 equal sides of 1 to 2"),
        ("a1Red b1red c2 d2", "“Red” and “red” are spelt differently"),
    ],
)
def test_a_slip_is_stored_only_once_it_is_said_to_be_meant(enter, seats, slip):
    asked = enter(seats)
    assert slip in text(asked)
    assert not Match.objects.exists()
    enter("b1 b2", is_meant=answer_on(asked))
    assert not Match.objects.exists()
    enter(seats, is_meant=answer_on(asked))
    assert Match.objects.exists()


def test_the_short_form_asks_too(admin_client, format):
    form = {"step": "apply", "format": format.pk, "kind": "ranked", "match_id": "m"}
    form |= dict.fromkeys(["first", "second"], get_player("a").pk) | {"ending": "win loss"}
    assert "more than once" in text(admin_client.post(f"{list_url(Match)}add/", form))
    assert not Match.objects.exists()


def test_the_next_form_keeps_the_format_date_and_size(admin_client, format, enter):
    stored = enter("a1 b2", ended_at_0="2024-03-02", ended_at_1="19:30")
    link = html.unescape(re.search(r'href="([^"]+)">Enter another', stored.text)[1])
    page = admin_client.get(link)
    assert len(page.context["form"].seats) == 4
    short = html.unescape(re.search(r'href="([^"]+)">One against one', page.text)[1])
    for shown in page.text, admin_client.get(short).text:
        for value in f'"{format.pk}" selected', '"2024-03-02"', '"19:30:00"':
            assert f"value={value}" in shown
    assert admin_client.get(f"{list_url(Match)}add/?format=x&ended_at=y").status_code == 200


def test_fix_changes_a_player_and_clears_a_duration(admin_client, format):
    play(format, "a", "b", duration=60)
    post = partial(choose, admin_client, "fix", Match.objects.get())
    preview_and_apply(post, **as_shown(post()) | {"player_1": get_player("c").pk, "duration": ""})
    assert ratings_of(format) == {"a": 1020, "c": 980}
    assert Match.objects.get().duration is None


def test_fix_asks_about_a_slip_that_it_would_bring(admin_client, format, enter):
    enter("a1red b1red c2blue d2blue")
    post = partial(choose, admin_client, "fix", Match.objects.get())
    form = as_shown(post()) | {"team_0": "Red"}
    asked = post(step="preview", **form)
    assert "spelt differently" in text(asked)
    previewed, _ = preview_and_apply(post, **form, is_meant=answer_on(asked))
    assert f'value="{answer_on(asked)}" checked' in previewed.text
    assert ratings_of(format) == {}


@pytest.mark.parametrize(
    ("seats", "scores", "asks"),
    [
        ("a1 b2", [1, 3], True),
        ("a2 b1", [3, 1], True),
        ("a1 b2", [3, 1], False),
        ("a1 b2 c3", [9, 2, 5], True),
        ("a1 b2 c3", [70, 72, 75], False),
    ],
)
def test_it_asks_about_a_winner_with_the_lower_score(enter, seats, scores, asks):
    page = enter(seats, **{f"score_{seat}": score for seat, score in enumerate(scores)})
    assert ("with the lower score" in text(page)) == asks
    assert Match.objects.exists() != asks


@pytest.mark.parametrize(("ending", "asks"), [("win loss", True), ("win abandoned", False)])
def test_the_short_form_asks_about_scores_unless_the_leader_left(
    admin_client, format, ending, asks
):
    form = {"step": "apply", "format": format.pk, "kind": "ranked", "match_id": "m"}
    form |= {"first": get_player("a").pk, "second": get_player("b").pk, "ending": ending}
    page = admin_client.post(f"{list_url(Match)}add/", form | {"first_score": 1, "second_score": 3})
    assert ("the lower score, 1 against 3" in page.text) == asks
    assert Match.objects.exists() != asks


def fix_page(admin_client, **edits):
    post = partial(choose, admin_client, "fix", Match.objects.get())
    return text(post(step="preview", **as_shown(post()) | edits))


def test_a_future_date_is_refused_by_its_label_in_add_and_fix(admin_client, enter):
    added = text(enter("a1 b2", ended_at_0="2999-01-01"))
    enter("a1 b2")
    for said in added, fix_page(admin_client, ended_at_0="2999-01-01"):
        assert "Ended at: is more than" in said
        assert "[0]" not in said


def test_the_preview_of_a_fix_says_what_changes(admin_client, enter):
    enter("a1 b2", duration=90)
    assert "Nothing would change" in fix_page(admin_client)
    said = fix_page(admin_client, duration="", event="Cup", player_1=get_player("c").pk, score_0=3)
    for row in "Duration 90 empty", "Event empty Cup", "Player b c", "Score of a empty 3":
        assert row in said
    assert "Ended at" not in said.partition("What changes")[2].partition("would move")[0]
