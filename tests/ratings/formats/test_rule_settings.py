import pytest

from ratings.engine.presets import COMMUNITY, SKILL, TIERED
from ratings.formats.typed_rules import with_settings
from ratings.messages.refusals import Refusal


def test_settings_are_typed_as_an_operator_would():
    typed = ["floor=100", "rate_ai=yes", "counted_kinds=ranked, casual", "k_schedule=32"]
    typed += ["tiers=none", "season_carry=0.5", 'beginner_limits={"1": 900}']
    assert with_settings(TIERED, typed) == TIERED.replace(
        floor=100,
        rate_ai=True,
        counted_kinds=["ranked", "casual"],
        k_schedule=[{"k": 32}],
        tiers=[],
        season_carry="0.5",
        beginner_limits={1: 900},
    )
    assert with_settings(COMMUNITY, ["pair_limit=none"]).pair_limit is None
    assert with_settings(SKILL, ["beginner_limits=none"]).beginner_limits == {}


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("flor=1", "KEY is one of"),
        ("floor", "KEY=VALUE"),
        ("floor=-1", "floor"),
        ("floor=2000", "start_rating must not be under floor"),
        ("divisor=0", "divisor"),
        ("season_carry=1.5", "season_carry"),
        ("counted_kinds=rankd", "counted_kinds"),
        ('k_schedule=[{"k": 40, "under_matches": 5}]', "the last must have none"),
        ('tiers=[{"name": "A", "from_rating": 9}, {"name": "B", "from_rating": 0}]', "tiers"),
    ],
)
def test_a_bad_setting_is_refused_by_name(setting, named):
    with pytest.raises(Refusal, match=named):
        with_settings(TIERED, [setting])
