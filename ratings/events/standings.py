"""The ratings and tiers that go with an event.

They are the players' figures at the time of reading, not at the time of the event. So a receiver
can copy them safely, even from an event that comes late, twice or out of order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate

import orjson
from django.db.models import F, QuerySet
from typing_extensions import TypedDict

from ratings import db
from ratings.engine.tiers import Badges
from ratings.matches.shapes import MatchView
from ratings.messages.refusals import NotFound
from ratings.models import Board, Event, MovedPlayers, Player, Scope, Standing
from ratings.settling.announcing import PLAYERS_PER_ROW

Key = tuple[int, str]  # a scope, and a player's ID


class StandingView(TypedDict):
    """`season` is null for all time, and `rating` for a player whom the table does not list."""

    player: str
    format: str
    season: str | None
    rating: int | None
    tier: str | None


class MovedPage(TypedDict):
    items: list[StandingView]
    next_cursor: int | None


def standings_for(
    events: Sequence[Event], rated: Mapping[Event, MatchView]
) -> dict[Event, list[StandingView]]:
    erased = [event for event in events if event.type == Event.Type.PLAYER_ERASED]
    if not rated and not erased:
        return {}
    scopes = _scopes(Scope.objects.filter(format__game__in={event.game_id for event in events}))
    scope_ids = {(scope.format_id, scope.slug): pk for pk, scope in scopes.items()}
    keys: dict[Event, list[Key]] = defaultdict(list)
    for event, match in rated.items():
        for one in match["participants"] if match["counted"] else ():
            for slug in [Scope.ALL_TIME, *([one["season"]["slug"]] if one["season"] else [])]:
                if scope_id := scope_ids.get((event.format_id or 0, slug)):
                    keys[event].append((scope_id, one["player"]))
    for event in erased:
        theirs = Standing.objects.filter(player=event.player_id)
        found = theirs.values_list("scope", "player__external_id")
        keys[event] = [key for key in found if key[0] in scopes]
    views = _describe(scopes, {key for some in keys.values() for key in some})
    return {event: [views[key] for key in some] for event, some in keys.items()}


# Without one snapshot, pruning between the queries could cut a page short unnoticed.
@db.snapshot()
def moved_by(game_id: int, position: int, *, after: int = 0) -> MovedPage:
    """A page of those whom a `ratings.corrected` reached. `after` is the cursor of the last."""
    events = Event.objects.filter(game=game_id, type=Event.Type.RATINGS_CORRECTED)
    if not (event := events.filter(position=position).first()):
        raise NotFound(
            "no_such_correction_event",
            "The feed holds no `ratings.corrected` with the ID {id}.",
            id=position,
            field="id",
        )
    rows = MovedPlayers.objects.filter(event=event, pk__gt=after).order_by("pk")
    counts = dict(rows.values_list("pk", "count")[: PLAYERS_PER_ROW + 1])
    totals = zip(counts, accumulate(counts.values()), strict=True)
    taken = [pk for pk, total in totals if total <= PLAYERS_PER_ROW]
    scopes = _scopes(Scope.objects.filter(format=event.format_id))
    moved = [
        (row.scope_id, player)
        for row in MovedPlayers.objects.filter(pk__among=taken)
        if row.scope_id in scopes
        for player in orjson.loads(row.players)
    ]
    players = Player.objects.filter(pk__among=[p for _, p in moved if isinstance(p, int)])
    ids: dict[int | str, str] = dict(players.values_list("pk", "external_id"))
    ids |= {player: player for _, player in moved if isinstance(player, str)}
    views = _describe(scopes, sorted({(scope_id, ids[p]) for scope_id, p in moved if p in ids}))
    return {
        "items": list(views.values()),
        "next_cursor": taken[-1] if len(taken) < len(counts) else None,
    }


def _scopes(scopes: QuerySet[Scope]) -> dict[int, Scope]:
    return {scope.pk: scope for scope in scopes.select_related("format")}


def _describe(scopes: Mapping[int, Scope], keys: Collection[Key]) -> dict[Key, StandingView]:
    badges = {pk: Badges(scopes[pk].format.rules) for pk in {scope_id for scope_id, _ in keys}}
    figures = _figures(badges, {player for _, player in keys})
    views: dict[Key, StandingView] = {}
    for key in keys:
        scope, found = scopes[key[0]], figures.get(key)
        views[key] = {
            "player": key[1],
            "format": scope.format.slug,
            "season": scope.slug or None,
            "rating": found[0] if found else None,
            "tier": badges[scope.pk].name_of(*found) if found else None,
        }
    return views


def _figures(scope_ids: Iterable[int], players: Collection[str]) -> dict[Key, tuple[int, int]]:
    named = Player.objects.filter(external_id__among=list(players))
    ids = dict(named.values_list("pk", "external_id"))
    # `+ 0` keeps the planner on these players' keys, and off the whole scope's index.
    standings = Standing.objects.alias(own_scope=F("scope_id") + 0).filter(
        own_scope__in=list(scope_ids), player__among=list(ids)
    )
    rows = standings.values_list("scope", "player", "board", "rating", "played")
    return {
        (scope_id, ids[player_id]): (rating, played)
        for scope_id, player_id, board, rating, played in rows
        if board != Board.HIDDEN
    }
