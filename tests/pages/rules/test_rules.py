import pytest

from pages.rules.sentences import describe_rules
from ratings.corrections.rules import change_rules
from ratings.engine.presets import SKILL, TIERED
from ratings.engine.rules import Rules
from tests.factories import make_format, play
from tests.pages.helpers import BLITZ, ago, links, signed_in_as, staff_says, text

RULES = f"{BLITZ}rules/"
OTHER_VALUES = {
    "start_rating": 1500,
    "divisor": 200,
    "k_schedule": 16,
    "floor": 100,
    "run_by": "members",
    "placement_matches": 5,
    "tiers": TIERED.tiers,
    "counted_kinds": ["casual"],
    "rate_ai": False,
    "beginner_limits": {1: 900},
    "allow_draws": False,
    "required_handicap": 0,
    "min_duration": 60,
    "pair_limit": {"matches": 1, "hours": 1},
    "season_carry": "0.5",
    "decay_enabled": False,
    "decay_grace_days": 7,
    "decay_per_day": 1,
    "decay_floor": 1200,
    "system": "glicko",
    "sides": [2, 8],
    "team_size": 2,
    "advantage": 30,
    "size_advantage": 0,
    "leaver_relief": 0.5,
    "start_deviation": 300,
    "min_deviation": 20,
    "drift": 0,
    "rank_during_placement": False,
    "rank_by": "strength",
}
GLICKO_ONLY = {"start_deviation", "min_deviation", "drift"}


@pytest.mark.parametrize("setting", Rules.model_fields)
def test_every_setting_shows_in_the_wording(setting):
    system = "glicko" if setting in GLICKO_ONLY else "elo"
    rules = SKILL.replace(decay_enabled=True, placement_matches=3, system=system)
    if setting in ("size_advantage", "leaver_relief"):
        rules = rules.replace(team_size=[1, 2])
    assert describe_rules(rules.replace(**{setting: OTHER_VALUES[setting]})) != describe_rules(
        rules
    )


def test_the_rules_page_lists_k_and_the_divisions(client, blitz):
    shown = text(client.get(RULES))
    assert "K is 40 for your first 10 counted matches." in shown
    assert "Otherwise K is 24." in shown
    assert "Silver 1200 1334 1467" in shown


def test_a_coming_change_is_announced_before_it_applies(client, blitz):
    since = ago(-7)
    change_rules(format=blitz, values={"decay_enabled": True}, since=since, **staff_says())
    date = f"{since.day} {since:%B %Y}"
    assert f"The rules of Chess · Blitz change on {date}" in text(client.get(BLITZ))
    coming, today = text(client.get(RULES)).split("How a rating moves")
    assert f"Coming on {date}" in coming
    assert "New: After 14 days without a counted match" in coming
    assert "Ratings do not decay" in today


@pytest.mark.parametrize(
    ("preset", "query", "stakes"),
    [
        ("tiered", "opponent=1200", "win +30 draw +10 loss −10"),
        ("tiered", "played=10", "win +12 draw ±0 loss −12"),
        ("tiered", "rating=5&opponent=5", "win +20 draw ±0 loss −5"),
        ("community", "", "win +20 draw does not count loss −20"),
        ("skill", "rating=1026&opponent=1026&level=1", "win ±0 draw ±0 loss −20"),
        ("tiered", "opponent=x", "Opponent's rating: Enter a whole number."),
    ],
)
def test_the_calculator_gives_the_stakes(client, db, preset, query, stakes):
    make_format(preset=preset)
    assert stakes in text(client.get(f"{RULES}?{query}"))


@pytest.mark.parametrize(
    ("rules", "query", "stakes"),
    [
        ({"system": "glicko"}, "", "win +79 draw ±0 loss −79"),
        ({"system": "glicko"}, "deviation=45&opponent_deviation=45", "win +6 draw ±0 loss −6"),
        ({"team_size": 2}, "teammates=1400", "win +10 draw −10 loss −30"),
        ({"advantage": 200}, "advantage=1", "win +30 draw +10 loss −10"),
        ({"sides": [2, 8]}, "sides=3", "1st +20 2nd ±0 3rd −20"),
        ({"sides": [2, 8]}, "sides=9", "Sides: Ensure this value is less than or equal to 8."),
        ({"sides": [2, 99], "team_size": 3}, "sides=99", "A match has at most 256 players."),
    ],
)
def test_the_calculator_follows_the_shape_and_the_system(client, db, rules, query, stakes):
    make_format(**rules)
    assert stakes in text(client.get(f"{RULES}?{query}"))


def test_an_excluded_match_leads_to_the_rules_of_its_day(client, blitz):
    match_id = play(blitz, kind="casual", at=ago(5))
    values = {"counted_kinds": ["ranked", "casual"]}
    change_rules(format=blitz, values=values, since=ago(2), **staff_says())
    url = links(client.get(f"{BLITZ}matches/{match_id}/"))["Read the rules of its day"]
    then = text(client.get(url)).split("Earlier changes")[0]
    assert "These are the rules of" in then
    assert "Only ranked matches" in then


def test_the_calculator_starts_from_my_own_rating(blitz):
    play(blitz)
    assert "win +19 draw −1 loss −21" in text(signed_in_as("ann").get(f"{RULES}?opponent=1000"))
