"""Rules as an operator types them: `floor=100`, `counted_kinds=ranked,casual`."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from ratings.engine.presets import PRESETS
from ratings.engine.rules import Rules
from ratings.errors import Refusal, validated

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
    return with_changes(rules, dict(map(_read_setting, settings)))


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
