"""Whom a player might challenge, at a cost that does not grow with the ladder."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import F

from matchmaking.challenges.reading import available_players, seats_against
from ratings.models import Board, Format, Player, Standing
from ratings.players.search import Listing, search_players

LATELY = timedelta(days=14)
_SUGGESTED, _FOUND = 6, 12
_NEIGHBOURS = 50  # looked at on each side of a rating, and among the newest accounts


class Opponent(NamedTuple):
    player: Player
    rating: int  # all time


def suggest_opponents(
    format: Format, player: Player, now: datetime, besides: Collection[int] = ()
) -> list[Opponent]:
    """The players closest in rating, less recent opponents. New accounts fill any room left."""
    own = _ratings(format, [player.pk])[player.pk]
    neighbours: set[int] = set()
    for board in Board.HUMANS, Board.PLACING_HUMANS:
        table = Standing.objects.filter(scope=format.all_time_id, board=board)
        above = table.filter(rating__gte=own).order_by("rating", "player_id")
        below = table.filter(rating__lt=own).order_by("-rating", "-player_id")
        for side in above, below:
            neighbours.update(side.values_list("player", flat=True)[:_NEIGHBOURS])
    accounts = Player.objects.filter(user__isnull=False).order_by("-user_id")
    newest = accounts.values_list("pk", flat=True)[:_NEIGHBOURS]
    met = seats_against(player, format, now - LATELY).values_list(F("opponent"), flat=True)
    wanted = {*neighbours, *newest} - {player.pk, *met, *besides}
    return sorted(
        _opponents(format, wanted, now),
        key=lambda one: (one.player.pk not in neighbours, abs(one.rating - own), one.player.pk),
    )[:_SUGGESTED]


def find_opponents(format: Format, player: Player, text: str, now: datetime) -> list[Opponent]:
    others = available_players(format, now).exclude(pk=player.pk)
    listing = Listing(
        rows=User.objects.filter(player__in=others).annotate(player_id=F("player__pk")),
        among=lambda keys: set(others.filter(pk__among=keys).values_list("pk", flat=True)),
    )
    found = search_players(text, _FOUND, listing)
    return sorted(_opponents(format, found, now), key=lambda one: found.index(one.player.pk))


def _opponents(format: Format, keys: Collection[int], now: datetime) -> list[Opponent]:
    ratings = _ratings(format, keys)
    players = available_players(format, now).filter(pk__among=keys)
    return [Opponent(player, ratings[player.pk]) for player in players]


def _ratings(format: Format, keys: Collection[int]) -> dict[int, int]:
    ratings = dict.fromkeys(keys, format.rules.start_rating)
    for rows in format.starting_ratings.all(), Standing.objects.filter(scope=format.all_time_id):
        # Fetch whole rows. Asked for the rating alone, SQLite scans the scope's rating index.
        ratings |= {row.player_id: row.rating for row in rows.filter(player__among=keys)}
    return ratings
