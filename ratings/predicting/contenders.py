"""Players as they would go into their next match."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.messages.refusals import Refusal
from ratings.models import Format, Participant, Player, Standing
from ratings.settling.stored import records_now, starts_of


class Contender(NamedTuple):
    record: Record
    ai_level: int | None = None
    player: str = ""
    name: str = ""


def contenders_in(format: Format, players: Sequence[str], field: str) -> list[Contender]:
    """With their all-time records, in the order given. An unknown ID is a newcomer."""
    found = Player.objects.filter(external_id__among=players).select_related("merged_into")
    known = {player.external_id: player.merged_into or player for player in found}
    records = known_records(format, [player.pk for player in known.values()])
    strangers = _strangers(format, [p for p in known.values() if p.pk not in records])
    contenders: dict[str, Contender] = {}
    for given in players:
        who = known.get(given) or Player(external_id=given, name=given)
        if twin := contenders.get(who.external_id):
            raise _named_twice(given, twin.player, field)
        record = records.get(who.pk) or Record(format.rules.start_rating)
        name = given if who.pk in strangers else who.name
        contenders[who.external_id] = Contender(record, who.ai_level, given, name)
    return list(contenders.values())


def _named_twice(player: str, earlier: str, field: str) -> Refusal:
    if player == earlier:
        return Refusal(
            "contender_named_twice", "{player!r} is named twice.", player=player, field=field
        )
    return Refusal(
        "contender_named_by_two_ids",
        "{player!r} is named twice, also as {other!r}.",
        player=player,
        other=earlier,
        field=field,
    )


def known_records(format: Format, players: Sequence[int]) -> dict[int, Record]:
    """The all-time records of those who have played, or have a starting rating."""
    records = {
        pk: Record(start.rating, deviation=start.deviation)
        for pk, start in starts_of(format.pk, players).items()
    }
    return records | {pk: record for _, pk, record in records_now([format.all_time_id], players)}


def _strangers(format: Format, players: Sequence[Player]) -> set[int]:
    """Those whom only other games know. On a private site, this game's key may not read them."""
    others = [player.pk for player in players if player.introduced_by_id != format.game_id]
    if not others:
        return set()
    formats = Format.objects.filter(game=format.game_id)
    seats = Participant.objects.filter(player=OuterRef("pk"), format__in=formats)
    return set(Player.objects.filter(~Exists(seats), pk__among=others).values_list("pk", flat=True))


def record_of(standing: Standing) -> Record:
    """As much of a standing as the next match depends on, with any decay taken off."""
    last_played = to_moment(standing.last_played_at)
    return Record(
        standing.rating, standing.played, last_played=last_played, deviation=standing.deviation
    )
