"""The AIs of each leading owner, each beside the one that its owner brought out before it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple

from pages.players.standings import RankedStanding, places_of
from ratings import db
from ratings.engine.moments import Moment
from ratings.models import Player, Scope
from ratings.strengths.showing import Tally, tallies_of
from ratings.tables.base import TableRow
from ratings.tables.by_strength import ranking_fits

MOST_OWNERS, MOST_VERSIONS = 6, 5


class Version(NamedTuple):
    place: RankedStanding
    previous: Player | None = None
    gain: int | None = None  # in strength where that ranks the format, and otherwise in rating
    is_unclear: bool = False  # the margins could explain the gain
    record: Tally | None = None  # against the previous one


class Stable(NamedTuple):
    owner: Player
    versions: list[Version]  # the newest first
    has_older: bool


def stables_of(leaders: Mapping[Scope, Sequence[TableRow]]) -> dict[int, list[Stable]]:
    """By the scope's ID, in the order of each owner's best AI."""
    owners = _owners_in(leaders)
    lineages = _lineages(owners)
    ais = Player.objects.in_bulk({key for keys in lineages.values() for key in keys})
    places = places_of(ais.values(), leaders) if ais else {}
    fits = ranking_fits({scope.pk: scope.format for scope in leaders if owners[scope]})
    stables = defaultdict(list)
    for scope, some in owners.items():
        keys = {key for owner in some for key in lineages[scope.pk, owner.pk]}
        tallies = tallies_of(fits[scope.pk], keys, against=keys) if scope.pk in fits else {}
        for owner in some:
            own = list(
                filter(None, (places.get((k, scope.pk)) for k in lineages[scope.pk, owner.pk]))
            )
            pairs = zip(own[:MOST_VERSIONS], [*own[1:], None], strict=False)
            versions = [_version(place, older, tallies) for place, older in pairs]
            stables[scope.pk].append(Stable(owner, versions, len(own) > MOST_VERSIONS))
    return stables


def _owners_in(leaders: Mapping[Scope, Sequence[TableRow]]) -> dict[Scope, list[Player]]:
    ids = [row["player"] for rows in leaders.values() for row in rows]
    owned = Player.objects.filter(external_id__among=ids, owner__hidden=False).select_related(
        "owner"
    )
    owner_of = {ai.external_id: ai.owner for ai in owned} if ids else {}
    return {
        scope: list(dict.fromkeys(filter(None, (owner_of.get(row["player"]) for row in rows))))[
            :MOST_OWNERS
        ]
        for scope, rows in leaders.items()
    }


def _lineages(owners: Mapping[Scope, list[Player]]) -> defaultdict[tuple[int, int], list[int]]:
    """By scope and owner, the keys of their latest AIs, by when each first played the format."""
    rows: list[tuple[Moment, int, int, int]] = db.query_each(
        f"""SELECT (SELECT MIN(ended_at) FROM ratings_participant
                    WHERE player_id = ai.id AND format_id = %s) AS debut,
                   ai.id, s.scope_id, ai.owner_id
            FROM ratings_player ai CROSS JOIN ratings_standing s
            WHERE ai.owner_id = %s AND NOT ai.hidden AND s.player_id = ai.id AND s.scope_id = %s
            ORDER BY 1 DESC, 2 DESC LIMIT {MOST_VERSIONS + 1:d}""",
        [(scope.format_id, owner.pk, scope.pk) for scope, some in owners.items() for owner in some],
    )
    lineages = defaultdict(list)
    # A merged AI keeps its standing for a moment after its matches have moved, and has no debut.
    for _, key, scope_id, owner_id in sorted((row for row in rows if row[0]), reverse=True):
        lineages[scope_id, owner_id].append(key)
    return lineages


def _version(
    place: RankedStanding, older: RankedStanding | None, tallies: dict[int, dict[int, Tally]]
) -> Version:
    if not older:
        return Version(place)
    previous, new, old = older.standing.player, place.fitted, older.fitted
    if not (new and old):
        return Version(place, previous, place.standing.rating - older.standing.rating)
    if new.strength is None or old.strength is None:
        return Version(place, previous)
    gain = new.strength - old.strength
    record = tallies.get(place.standing.player_id, {}).get(previous.pk)
    return Version(
        place, previous, gain, abs(gain) <= hypot(new.margin or 0, old.margin or 0), record
    )
