"""Finding players by any part of their name, or by their exact ID."""

from django.db.models import IntegerField
from django.db.models.functions import Coalesce, Length

from ratings.models import Player, Standing
from ratings.models.fields import fold_name
from ratings.models.players import MAX_ID_LENGTH

# Bounds the work of a search for one common letter.
_CANDIDATES = 2000


def search_players(
    text: str, limit: int, scope_id: int | None = None, *, merged_names: bool = False
) -> list[int]:
    """Player IDs, the closest names first. With a scope, only those who have a standing in it.

    With `merged_names`, a player is also found by the names of those merged into them.
    """
    wanted = fold_name(text)
    if not wanted or "\0" in text or len(text) > MAX_ID_LENGTH:
        return []
    survivor = Coalesce("merged_into", "pk", output_field=IntegerField())
    players = Player.objects.values_list(survivor, flat=True)
    named = players.filter(
        folded_name__contains=wanted, **{} if merged_names else {"merged_into": None}
    )
    found = [
        *players.filter(external_id=text.strip()),
        *named.order_by(Length("folded_name"), "pk")[:_CANDIDATES],
    ]
    if scope_id:
        standings = Standing.objects.filter(scope=scope_id, player__among=found)
        listed = set(standings.values_list("player", flat=True))
        found = [player_id for player_id in found if player_id in listed]
    return list(dict.fromkeys(found))[:limit]
