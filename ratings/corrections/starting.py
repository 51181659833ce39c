"""Starting ratings: one more fact of the log, set and previewed like any correction."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from ratings import db
from ratings.corrections.careers import first_match_of, mark_matches_of
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.schema import StartingItem
from ratings.engine.moments import to_moment
from ratings.engine.records import Start
from ratings.engine.rounding import nearest
from ratings.engine.rules import Rules
from ratings.formats.typed_rules import unused_under_elo
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import NO_MATCHES
from ratings.messages.message import Fault, Message, Named
from ratings.messages.refusals import Refusal
from ratings.models import Cause, Format, Import, Player, StartingRating
from ratings.players.identities import Newcomer, StoredPlayer, find_or_create_players, find_players
from ratings.settling.preview import WhatIf
from ratings.settling.stored import starts_of

_STARTS = db.Bulk(StartingRating, "format_id player_id rating deviation imported_by_id", 2)
_AUDITED = 1000


def set_starting_ratings(
    *,
    format: Format,
    items: Sequence[StartingItem],
    actor: str,
    reason: str,
    now: datetime,
    imported_by: Import | None = None,
) -> int:
    """All of them or none. Returns how many changed."""

    def store() -> int:
        wanted = {
            i.player: Newcomer(i.name or i.player, i.ai_level, format.game_id)
            for i in items
            if i.rating is not None
        }
        players = find_players([item.player for item in items]) | find_or_create_players(wanted)
        # The lock waits for results that are being stored for them, so that the mark covers those.
        keys = [player.id for player in players.values()]
        list(Player.objects.filter(pk__among=keys).select_for_update().order_by("pk").values("pk"))
        # A file may come from another ladder, so it keeps even a deviation that this one ignores.
        starts = _changed_starts(format, items, players, now, is_typed=not imported_by)
        if starts:
            store_starts(format, starts, now, imported_by)
            only = Player.objects.get(pk=next(iter(starts))) if len(starts) == 1 else None
            shown = [[pk, *(start or ())] for pk, start in list(starts.items())[:_AUDITED]]
            audit(
                "set starting ratings",
                actor=actor,
                reason=reason,
                now=now,
                format=format,
                player=only,
                players=len(starts),
                starts=shown,
            )
        return len(starts)

    return db.atomic_with_retry(store)


def preview_starting_ratings(
    *, format: Format, items: Sequence[StartingItem], now: datetime
) -> Impact:
    players = find_players([item.player for item in items])
    starts = _changed_starts(format, items, players, now, is_typed=True)
    return impact_of(format, WhatIf(format.pk, first_match_of(format, starts), starts=starts), now)


def store_starts(
    format: Format,
    starts: Mapping[int, Start | None],
    now: datetime,
    imported_by: Import | None = None,
) -> None:
    """By player, where None removes one. Call it inside a transaction."""
    import_id = imported_by.pk if imported_by else None
    _STARTS.delete([(format.pk, pk) for pk, start in starts.items() if not start])
    _STARTS.insert(
        [(format.pk, pk, *start, import_id) for pk, start in starts.items() if start], "replace"
    )
    mark_matches_of(format, starts, Cause.START, now)


def _changed_starts(
    format: Format,
    items: Sequence[StartingItem],
    players: Mapping[str, StoredPlayer],
    now: datetime,
    *,
    is_typed: bool,
) -> dict[int, Start | None]:
    """The starts that would change, of players who exist. A bad item is refused by its index."""
    floor, faults = format.rules.floor, []
    stored = starts_of(format.pk, [player.id for player in players.values()])
    said: dict[int | str, Start | None] = {}
    why: Message | None
    for index, item in enumerate(items):
        player = players.get(item.player)
        deviation = nearest(item.deviation * 100) if item.deviation else None
        start = None if item.rating is None else Start(item.rating, deviation)
        old = stored.get(player.id) if player else None
        is_new_deviation = is_typed and deviation != (old and old.deviation)
        if start and start.rating < floor:
            why = Message(
                "rating_under_floor", "must not be under the floor of {floor}", floor=floor
            )
            faults.append(Fault((index, "rating"), why))
        elif start and is_new_deviation and (why := _why_unused(format, player, start, now)):
            faults.append(Fault((index, "deviation"), why))
        elif player and item.ai_level is not None and player.ai_level is None:
            why = Message("ai_level_for_human", "{player!r} is a human", player=item.player)
            faults.append(Fault((index, "ai_level"), why))
        elif said.setdefault(player.id if player else item.player, start) != start:
            why = Message(
                "two_starting_ratings", "{player!r} is given two ratings", player=item.player
            )
            faults.append(Fault((index, "player"), why))
    if faults:
        raise Refusal.of(faults)
    starts = {pk: start for pk, start in said.items() if isinstance(pk, int)}
    return {pk: start for pk, start in starts.items() if start != stored.get(pk)}


def _why_unused(
    format: Format, player: StoredPlayer | None, start: Start, now: datetime
) -> Message | None:
    """A deviation is used under the rules of the player's first match, or else today's."""
    if not any(unused_deviation(era.rules, start) for era in format.rulebook.eras):
        return None
    first = first_match_of(format, [player.id]) if player else NO_MATCHES
    rules = format.rulebook.at(to_moment(now) if first == NO_MATCHES else first)
    return unused_deviation(rules, start)


def unused_deviation(rules: Rules, start: Start) -> Message | None:
    """Why these rules would ignore its deviation, if they would."""
    if start.deviation and rules.system == "elo":
        return unused_under_elo()
    if start.deviation and start.deviation > nearest(rules.start_deviation * 100):
        return Message(
            "deviation_over_start",
            "has no effect above the ladder's {rule} of {most:g}",
            rule=Named("start_deviation"),
            most=rules.start_deviation,
        )
    return None
