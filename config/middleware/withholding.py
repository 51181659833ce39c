"""A private site keeps the names of one game's players from the keys of another.

Any key can put any ID in a match. So the names are taken out of the finished answer, which covers
every endpoint, and leaves the caches that all readers share as they are.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from django.http import HttpResponse, HttpResponseBase

from ratings.corrections.introductions import of_other_games
from ratings.live.deferred import Deferred
from ratings.models import ApiKey

#: The game names the fields of these as it likes.
_FREE_FORM = ("metadata", "stats", "tags", "connection", "attributes", "regions", "party_roles")


def withhold_names(response: HttpResponse, key: ApiKey) -> HttpResponse:
    """A player whom another game introduced gets their ID for a name, and no tags."""
    if key.is_trusted or not key.has_other_games:
        return response
    if isinstance(response, Deferred):
        work = response.work
        response.work = work._replace(
            group=(work.group, key.game_id),  # Keys that see every name are grouped apart.
            answer_all=lambda items: _withhold(work.answer_all(items), key.game_id),
        )
    else:
        _withhold([response], key.game_id)
    return response


def _withhold(answers: Sequence[HttpResponseBase], game_id: int) -> Sequence[HttpResponseBase]:
    bodies = {
        answer: orjson.loads(answer.content)
        for answer in answers
        if isinstance(answer, HttpResponse) and b'"name"' in answer.content
        if answer["Content-Type"].startswith("application/json")
    }
    named = {answer: list(_named_players(body)) for answer, body in bodies.items()}
    foreign = of_other_games({one["player"] for some in named.values() for one in some}, game_id)
    for answer, players in named.items():
        if withheld := [one for one in players if one["player"] in foreign]:
            for one in withheld:
                one["name"] = one["player"]
                one.get("tags", {}).clear()
            answer.content = orjson.dumps(bodies[answer])
            answer["Content-Length"] = len(answer.content)
    return answers


def _named_players(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _named_players(item)
    elif isinstance(value, dict):
        if "player" in value and "name" in value:
            yield value
        for field, item in value.items():
            if field not in _FREE_FORM:
                yield from _named_players(item)
