"""Why a match is void. It counts again only when every cause has been lifted.

A cause is stored as `match`, `player:KEY` or `import:KEY`.
"""

from collections.abc import Iterable

from ratings.models import Import, Player

ON_ITS_OWN = "match"


def cause_of(subject: Player | Import | None) -> str:
    """For all of a player's matches, for an import's sync, or for matches chosen one by one."""
    return f"{subject._meta.model_name}:{subject.pk}" if subject else ON_ITS_OWN


def causes_of(voided: bool, stored: list[str] | None) -> frozenset[str]:
    return frozenset(stored or ([ON_ITS_OWN] if voided else []))


def is_set_aside(stored: list[str] | None) -> bool:
    return any(cause.startswith("import:") for cause in stored or ())


def describe_causes(causes: Iterable[str]) -> list[str]:
    return [_describe(*cause.split(":")) for cause in sorted(causes)]


def _describe(kind: str, key: str = "") -> str:
    if kind == "import":
        return f"replaced or removed by import {key}"
    if kind == "player":
        player = Player.objects.filter(pk=int(key)).first()
        return f"voided with all the matches of {player.name_and_id if player else 'a player'}"
    return "voided on its own"
