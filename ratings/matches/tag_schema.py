"""Tags as input, from the API, admin or a file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ratings.matches.schema import Text
from ratings.messages.message import Invalid
from ratings.players.tags import MAX_TAG_NAME, MAX_TAG_VALUE, MAX_TAGS


def _within_limits(given: dict[str, str]) -> dict[str, str]:
    tags = {name.strip(): value.strip() for name, value in given.items()}
    if len(tags) < len(given):
        raise Invalid("tag_name_twice", "must not have two names that differ only by spaces")
    for name, value in tags.items():
        if len(name) > MAX_TAG_NAME or ":" in name:
            raise Invalid(
                "bad_tag_name",
                "has the name {name!r}, but a name has at most {most} characters and no colon",
                name=name,
                most=MAX_TAG_NAME,
            )
        if len(value) > MAX_TAG_VALUE:
            raise Invalid(
                "tag_value_too_long",
                "has a value for {name!r} that is longer than {most} characters",
                name=name,
                most=MAX_TAG_VALUE,
            )
    return tags


Tags = Annotated[dict[Text, Text], Field(max_length=MAX_TAGS), AfterValidator(_within_limits)]
