"""Rules as an operator types them: `floor=100`, `counted_kinds=ranked,casual`."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import orjson

from ratings.engine.presets import PRESETS
from ratings.engine.rules import Rules
from ratings.messages.message import Fault
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated

_WORDS = {"none": None, "any": None, "yes": True, "no": False, "true": True, "false": False}
_EMPTY: dict[str, Any] = {"tiers": [], "beginner_limits": {}}


def get_preset(name: str) -> Rules:
    if name not in PRESETS:
        message = f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}."
        raise Refusal(message, field="preset")
    return PRESETS[name]


def with_changes(rules: Rules, changes: Mapping[str, Any]) -> Rules:
    return validated(Rules, {**rules.model_dump(), **changes})


def with_settings(rules: Rules, settings: Iterable[str]) -> Rules:
    changed = with_changes(rules, dict(map(_read_setting, settings)))
    check_effect(changed.unlike(rules), [changed])
    return changed


def check_effect(keys: Iterable[str], rulesets: Collection[Rules]) -> None:
    """Refuse newly typed values that none of these rulesets would use. Stored ones are let be."""
    unused = [_unused_values(rules) for rules in rulesets]
    if faults := [
        Fault((key,), f"has no effect {unused[0][key]}")
        for key in keys
        if all(key in some for some in unused)
    ]:
        raise Refusal.of(faults)


def _unused_values(rules: Rules) -> dict[str, str]:
    """The keys whose values do nothing under these rules, each with why."""
    unused: dict[str, str] = {}
    if rules.system == "elo":
        unused |= dict.fromkeys(("start_deviation", "min_deviation", "drift"), "under Elo")
    else:
        unused["k_schedule"] = "under Glicko, which works K out from the deviations"
    if not rules.decay_enabled:
        decay = "decay_grace_days", "decay_per_day", "decay_floor"
        unused |= dict.fromkeys(decay, "while decay is off")
    if rules.beginner_limits and not rules.rate_ai:
        unused["beginner_limits"] = "while matches with AIs are not rated"
    elif rules.beginner_limits and not (rules.sides.holds(2) and rules.team_size.holds(1)):
        unused["beginner_limits"] = "where no match is one against one"
    if not (rules.rank_during_placement or rules.placement_matches):
        unused["rank_during_placement"] = "without placement matches"
    return unused


def _read_setting(setting: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals or key not in Rules.model_fields:
        keys = ", ".join(Rules.model_fields)
        raise Refusal(f"Cannot set {setting!r}. Write KEY=VALUE, where KEY is one of {keys}.")
    if text.lower() in _WORDS:
        value = _WORDS[text.lower()]
        return key, _EMPTY.get(key) if value is None else value
    if key == "counted_kinds" and not text.startswith("["):
        return key, [kind.strip() for kind in text.split(",")]
    try:
        return key, orjson.loads(text)
    except orjson.JSONDecodeError:
        return key, text
