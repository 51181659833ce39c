"""A match page gives all that it takes to check a roster's ratings by hand."""

from math import log

import pytest

from ratings.matches.schema import MatchReport
from tests.commands import run
from tests.factories import make_format, record
from tests.pages.helpers import BLITZ, text

RULES = {"team_size": [1, 3], "size_advantage": 120, "leaver_relief": 0.5, "advantage": -30}
THREE_AGAINST_TWO = [
    {"player": "ann", "team": "red", "result": "loss"},
    {"player": "bob", "team": "red", "result": "abandoned", "party": "p", "part": 0.6},
    {"player": "fay", "team": "red", "result": "loss", "party": "p"},
    {"player": "eve", "team": "red", "result": "loss", "substitute": True, "part": 0.4},
    {"player": "cat", "team": "blue", "result": "win", "advantage": True},
    {"player": "dan", "team": "blue", "result": "win"},
]


@pytest.fixture
def page(client, db):
    def page(preset, participants=THREE_AGAINST_TWO, **rules):
        format = make_format(preset=preset, **rules)
        run("set_starting_rating", format.path, "--player", "eve", "--rating", 1340)
        record(format, MatchReport(id="m", participants=participants))
        return client.get(f"{BLITZ}matches/m/")

    return page


def test_parts_sizes_and_relief_are_each_written_out(page):
    shown = text(page("tiered", **RULES))
    for words in [
        "Substitute Played 40%",
        "(1000 + 1000 + 1000 + 0.4 × 1340) ÷ 3.4 + 120 × log₂ 3 = 1230.20",
        "(1000 + 1000) ÷ 2 − 30 + 120 × log₂ 2 = 1090",
        "A strength of 1230.20 against 1090: 140.20 points ahead.",
        "40 × 0.4 ÷ 1 gives 16. A teammate left, so 16 × (1 − 0.5) rounds to 8.",
    ]:
        assert words in shown
    assert shown.count("There is no relief, since someone of their own party left.") == 1


def test_full_relief_is_not_taken_for_a_beginner_limit(page):
    shown = text(page("tiered", **RULES | {"leaver_relief": 1}))
    assert "40 × (1 − 1) rounds to 0" in shown
    assert "Beginner" not in shown


def test_glicko_s_k_follows_from_the_printed_weight_and_factors(page):
    answer = page("club", **RULES)
    [(_, sums)] = answer.context["sums"]
    eve = next(one for one in sums if one.name == "eve")
    k = round(float(eve.printed_g) * float(eve.printed_deviation) ** 2 * log(10) / 400 * 0.4 / 3.4)
    assert f"u = 0.4 ÷ 3.4. A teammate left, so {k} × (1 − 0.5) rounds to {eve.k}." in eve.why_k
    assert "× ln 10 ÷ 400 × u, rounded" in text(answer)


def test_even_sides_are_explained_by_their_means_whatever_size_is_worth(page):
    shown = text(
        page("tiered", THREE_AGAINST_TWO[:2] + THREE_AGAINST_TWO[4:], **RULES | {"advantage": 0})
    )
    assert "The team's mean is 1000 against 1000: an even match." in shown


@pytest.mark.parametrize(
    ("rules", "advice"),
    [
        ({"team_size": [1, 3]}, "staff can set the rules' size advantage"),
        ({"team_size": 3}, "team size to “2 to 3”, and their size advantage"),
        ({"size_advantage": 0}, "team size to “1 to 3”."),
    ],
)
def test_an_uneven_match_that_did_not_count_says_how_to_count_it(page, admin_client, rules, advice):
    shown = page("tiered", **rules)
    assert advice in text(shown)
    assert advice in shown.context["match"]["advice"]
    assert advice in run("tune_format", "chess/blitz")
    key = shown.context["format"].matches.get().pk
    assert advice in text(admin_client.get(f"/admin/ratings/match/{key}/change/"))
