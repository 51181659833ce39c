"""Rules as an operator types them: `floor=100`, `counted_kinds=ranked,casual`."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import orjson

from ratings.engine.presets import PRESETS
from ratings.engine.rules import Rules
from ratings.messages.message import Fault, Joined, Message
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated

_WORDS = {"none": None, "any": None, "yes": True, "no": False, "true": True, "false": False}
_EMPTY: dict[str, Any] = {"tiers": [], "beginner_limits": {}}


def get_preset(name: str) -> Rules:
    if name not in PRESETS:
        raise Refusal(
            "no_such_preset",
            "There is no preset {preset!r}. Choose from {presets}.",
            preset=name,
            presets=Joined(list(PRESETS)),
            field="preset",
        )
    return PRESETS[name]


def with_changes(rules: Rules, changes: Mapping[str, Any]) -> Rules:
    return validated(Rules, {**rules.model_dump(), **changes})


def with_settings(rules: Rules, settings: Iterable[str]) -> Rules:
    changed = with_changes(rules, dict(map(_read_setting, settings)))
    check_effect(changed.unlike(rules), [changed])
    return changed


def check_effect(keys: Iterable[str], rulesets: Collection[Rules]) -> None:
    """Refuse newly typed values that none of these rulesets would use. Stored ones may stay."""
    unused = [_unused_values(rules) for rules in rulesets]
    if faults := [
        Fault((key,), unused[0][key]) for key in keys if all(key in some for some in unused)
    ]:
        raise Refusal.of(faults)


def _unused_values(rules: Rules) -> dict[str, Message]:
    """The keys whose values do nothing under these rules, each with why."""
    unused: dict[str, Message] = {}
    if rules.system == "elo":
        unused |= dict.fromkeys(("start_deviation", "min_deviation", "drift"), unused_under_elo())
    else:
        unused["k_schedule"] = Message(
            "unused_under_glicko",
            "has no effect under Glicko, which works K out from the deviations",
        )
    if not rules.decay_enabled:
        decay = "decay_grace_days", "decay_per_day", "decay_floor"
        unused |= dict.fromkeys(
            decay, Message("unused_without_decay", "has no effect while decay is off")
        )
    if rules.beginner_limits and not rules.rate_ai:
        unused["beginner_limits"] = Message(
            "unused_without_rated_ais", "has no effect while matches with AIs are not rated"
        )
    elif rules.beginner_limits and not rules.allows_duels:
        unused["beginner_limits"] = Message(
            "unused_without_duels", "has no effect where no match is one against one"
        )
    if not (rules.rank_during_placement or rules.placement_matches):
        unused["rank_during_placement"] = Message(
            "unused_without_placement", "has no effect without placement matches"
        )
    return unused


def unused_under_elo() -> Message:
    return Message("unused_under_elo", "has no effect under Elo")


def split_setting(setting: str, keys: Collection[str]) -> tuple[str, str]:
    """The two parts of `KEY=VALUE`, where the key must be one of these."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals or key not in keys:
        raise Refusal(
            "bad_setting",
            "Cannot set {setting!r}. Write KEY=VALUE, where KEY is one of {keys}.",
            setting=setting,
            keys=Joined(list(keys)),
        )
    return key, text


def _read_setting(setting: str) -> tuple[str, Any]:
    key, text = split_setting(setting, Rules.model_fields)
    if text.lower() in _WORDS:
        value = _WORDS[text.lower()]
        return key, _EMPTY.get(key) if value is None else value
    if key == "counted_kinds" and not text.startswith("["):
        return key, [kind.strip() for kind in text.split(",")]
    try:
        return key, orjson.loads(text)
    except orjson.JSONDecodeError:
        return key, text
