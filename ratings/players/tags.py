"""What a player's tags may be, and how one is written in an address: `country:NO`."""

from collections.abc import Mapping

MAX_TAGS = 8
MAX_TAG_NAME = 32
MAX_TAG_VALUE = 64


def labels_of(tags: Mapping[str, str] | None) -> list[str]:
    return [f"{name}:{value}" for name, value in sorted((tags or {}).items())]


def split_label(label: str) -> tuple[str, str]:
    """The name and the value. A name has no colon, and a value may."""
    name, _, value = label.partition(":")
    return name.strip(), value.strip()
