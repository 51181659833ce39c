"""What the OpenAPI document needs for readers and for generated clients."""

from typing import Any

_DUEL = {
    "id": "m17",
    "participants": [
        {"player": "ann", "name": "Ann", "result": "win"},
        {"player": "bob", "name": "Bob", "result": "loss"},
    ],
}
_RACE = {
    "id": "r4",
    "participants": [{"player": p, "place": n} for n, p in enumerate(["ann", "bob", "cy"], 1)],
}
#: A request body, by the ID of its operation.
EXAMPLES: dict[str, dict[str, Any]] = {
    "report_match": _DUEL,
    "report_batch": {"matches": [_DUEL, _RACE]},
    "void": {"matches": ["m17"], "reason": "The server crashed."},
    "restore": {"matches": ["m17"], "reason": "It was played to the end."},
    "fix": {"match": "m17", "results": {"ann": "draw", "bob": "draw"}, "reason": "Misreported."},
    "set_starts": {"items": [{"player": "ann", "rating": 1400}]},
    "join_queue": {"player": "ann", "name": "Ann"},
    "cancel_open_match": {"requeue": True},
    "open_match": {"id": "m18", "participants": [{"player": "cy"}, {"player": "dee"}]},
    "make_sign_in_link": {"player": "ann"},
    "rename_player": {"name": "Annie", "tags": {"country": "NO"}},
}
_PATH_EXAMPLES = {"game": "chess", "format": "blitz"}
#: Reads need no key on a public site, but one shows more, and a private site demands it.
_OPTIONAL_KEY: list[dict] = [{}, {"GameKey": []}]
_RETRY_AFTER = {"description": "Seconds to wait.", "schema": {"type": "integer"}}


def polish(document: Any) -> Any:
    for path in document["paths"].values():
        for operation in path.values():
            operation.setdefault("security", _OPTIONAL_KEY)
            for status in operation["responses"].keys() & {429, 503}:
                operation["responses"][status]["headers"] = {"Retry-After": _RETRY_AFTER}
            for parameter in operation["parameters"]:
                if parameter["in"] == "path" and parameter["name"] in _PATH_EXAMPLES:
                    parameter["example"] = _PATH_EXAMPLES[parameter["name"]]
            for body in operation.get("requestBody", {}).get("content", {}).values():
                # Generators drop an endpoint whose whole body has a default.
                body["schema"].pop("default", None)
                if example := EXAMPLES.get(operation["operationId"]):
                    body["example"] = example
    return document
