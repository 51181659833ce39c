"""Storing a file's starting ratings, and taking them back. None replaces one that staff set."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import set_starting_ratings, store_starts, unused_deviation
from ratings.engine.moments import to_datetime
from ratings.engine.records import Start
from ratings.importing.bad_rows import BadRow
from ratings.importing.entries import FiledStart, Reading
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated
from ratings.messages.words import plural
from ratings.models import Format, Import, Participant, Player, StartingRating
from ratings.players.identities import (
    Newcomer,
    StoredPlayer,
    find_or_create_players,
    find_players,
    human_cannot_become_ai,
)


def new_starts(
    format: Format, reading: Reading, players: Mapping[str, StoredPlayer]
) -> list[FiledStart]:
    """Those that would change anything. Bad ones join the reading's bad rows."""
    stored = _stored(format, [player.id for player in players.values()]) if reading.starts else {}
    veterans = _veterans(format, reading, players)
    said: dict[int | str, FiledStart] = {}
    new, of_staff = [], 0
    for filed in sorted(reading.starts, key=lambda filed: filed.seen_at or 0):
        player = players.get(filed.entrant.player)
        first = said.setdefault(player.id if player else filed.entrant.player, filed)
        old = stored.get(player.id) if player else None
        if filed.seen_at is not None and (
            first is not filed or old or (player and player.id in veterans)
        ):
            continue
        if cause := _fault(filed, first, format, player):
            reading.bad_rows.append(BadRow(filed.line, "", cause))
        elif first is filed and (not old or Start(old.rating, old.deviation) != filed.start):
            if old and not old.imported_by_id:
                of_staff += 1
            else:
                new.append(filed)
    if of_staff:
        reading.notes.append(
            Message(
                "starts_kept",
                "Kept as staff set them: {ratings}.",
                ratings=plural(of_staff, "starting rating"),
            )
        )
    rules = format.rules
    if unused := [why for filed in new if (why := unused_deviation(rules, filed.start))]:
        reading.notes.append(
            Message(
                "deviations_unused",
                "A deviation {why}: {rows}.",
                why=unused[0],
                rows=plural(len(unused), "row"),
            )
        )
    return new


def _veterans(format: Format, reading: Reading, players: Mapping[str, StoredPlayer]) -> set[int]:
    """Those who played here before the file begins, so that its ratings are not their first."""
    moments = [filed.seen_at for filed in reading.starts if filed.seen_at is not None]
    if not moments or not format.pk:
        return set()
    earlier = Participant.objects.filter(
        player__among=[player.id for player in players.values()],
        format=format,
        ended_at__lt=to_datetime(min(moments)),
    )
    return set(earlier.values_list("player", flat=True).distinct())


def _fault(
    filed: FiledStart, first: FiledStart, format: Format, player: StoredPlayer | None
) -> Message | None:
    try:
        _item(filed)
    except Refusal as refusal:
        return refusal.message
    if filed.rating < format.rules.floor:
        return Message(
            "row_rating_under_floor",
            "the rating {rating} is under the floor of {floor}",
            rating=filed.rating,
            floor=format.rules.floor,
        )
    if player and player.ai_level is None and filed.entrant.ai_level is not None:
        return human_cannot_become_ai(filed.entrant.player)
    if filed.start != first.start:
        return Message(
            "rating_on_two_lines",
            "{player!r} has another rating on line {line}",
            player=filed.entrant.player,
            line=first.line,
        )
    return None


def _item(filed: FiledStart) -> StartingItem:
    who = {name: getattr(filed.entrant, name) for name in ("player", "name", "ai_level")}
    return validated(StartingItem, {**who, "rating": filed.rating, "deviation": filed.deviation})


def _stored(format: Format, player_ids: list[int]) -> dict[int, StartingRating]:
    starts = StartingRating.objects.filter(format=format.pk, player__among=player_ids)
    return {start.player_id: start for start in starts}


def store_new_starts(import_: Import, starts: list[FiledStart], now: datetime) -> None:
    """Call it inside the import's transaction, and save the import afterwards."""
    if not starts:
        return
    players = find_players([filed.entrant.player for filed in starts])
    stored = _stored(import_.format, [player.id for player in players.values()])
    import_.replaced_starts = [
        [pk, old.rating, old.deviation, old.imported_by_id] for pk, old in stored.items()
    ]
    # Staff may have set one since the plan was made.
    of_staff = {
        key for key, p in players.items() if p.id in stored and not stored[p.id].imported_by_id
    }
    set_starting_ratings(
        format=import_.format,
        items=[_item(filed) for filed in starts if filed.entrant.player not in of_staff],
        actor=import_.actor,
        reason=f"Imported {import_.file_name}",
        now=now,
        imported_by=import_,
    )
    for _, entrant, *_ in starts:
        if entrant.owner and entrant.ai_level is not None and entrant.player not in players:
            [owner] = find_or_create_players({entrant.owner: Newcomer(entrant.owner)}).values()
            if owner.ai_level is None:
                Player.objects.filter(external_id=entrant.player).update(owner=owner.id)


def starts_without(import_: Import) -> dict[int | None, dict[int, Start | None]]:
    """What its players start from once it is undone, by the import that then says so."""
    imports = import_.format.imports.exclude(replaced_starts=[]).only("replaced_starts")
    replaced = {(i.pk, pk): rest for i in imports for pk, *rest in i.replaced_starts}
    standing = set(import_.format.imports.filter(undone_at=None).values_list("pk", flat=True))
    starts: dict[int | None, dict[int, Start | None]] = defaultdict(dict)
    for pk in import_.format.starting_ratings.filter(imported_by=import_).values_list(
        "player", flat=True
    ):
        earlier = replaced.get((import_.pk, pk))
        while earlier and earlier[-1] not in standing:
            earlier = replaced.get((earlier[-1], pk))
        starts[earlier[-1] if earlier else None][pk] = Start(*earlier[:2]) if earlier else None
    return starts


def take_back_starts(import_: Import, now: datetime) -> int:
    by_import = starts_without(import_)
    for import_id, starts in by_import.items():
        store_starts(import_.format, starts, now, Import.objects.filter(pk=import_id or 0).first())
    return sum(map(len, by_import.values()))
