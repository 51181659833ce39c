"""Taking an import's rows out of the log, in transactions short enough to let results in between.

A large import is stored, and undone, in many transactions, under its ladder's lock and marked
unfinished. So whoever else wins that lock and finds the mark knows that the process has died, and
removes the rest before anything is rated.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ForeignObjectRel, Max, QuerySet
from django.dispatch import receiver

from ratings import db
from ratings.corrections.deleted_players import list_by_id
from ratings.corrections.voiding import void_matches
from ratings.fixtures.following import follow_removal, rename_matches
from ratings.importing.entries import in_chunks
from ratings.journal.signals import unfinished_import_found
from ratings.models import Format, Import, Match, Notice, Participant, Player, PlayerName

ROWS_AT_ONCE = 2000
#: These rows are no reason to keep a player, and go with them.
_TRACES = (Notice, PlayerName)


@receiver(unfinished_import_found)
def remove_unfinished_imports(format: Format, now: datetime, **_: Any) -> None:
    """Call it under the ladder's lock."""
    for import_ in format.imports.filter(is_unfinished=True):
        if not import_.undone_at:
            import_.last_own_player = last_player()
        remove_matches(import_, import_.actor, "The import was interrupted.", now)
        if not import_.undone_at:
            delete_unused_players(import_)
            import_.delete()


def remove_matches(import_: Import, actor: str, reason: str, now: datetime) -> None:
    """Delete its matches, and restore those that it set aside. The dirty marks exist already."""
    for keys in db.paced(
        in_chunks(list(import_.matches.values_list("pk", flat=True)), ROWS_AT_ONCE)
    ):
        with transaction.atomic():
            # Afresh, since a game's server may have reported one as its own meanwhile.
            held = Match.objects.filter(pk__among=keys).select_for_update()
            own = [
                pk
                for pk, import_id in held.values_list("pk", "imported_by")
                if import_id == import_.pk
            ]
            follow_removal(own, now)
            db.delete_rows(Participant.objects.filter(match__among=own))
            db.delete_rows(Match.objects.filter(pk__among=own))
    with transaction.atomic():
        _restore_replaced(import_, actor, reason, now)
        if import_.undone_at:
            Import.objects.filter(pk=import_.pk).update(is_unfinished=False)


def last_player() -> int:
    return Player.objects.aggregate(last=Max("pk"))["last"] or 0


def replaced_by(import_: Import) -> dict[int, str]:
    """The matches that its `--sync` voided: each one's old ID, by its key."""
    ids = [match_id for pair in import_.replaced for match_id in pair]
    others = import_.format.matches.filter(external_id__among=ids).exclude(imported_by=import_)
    keys = dict(others.values_list("external_id", "pk"))
    # A match stays void if its row has come back since, and has its old ID again.
    return {keys[new]: old for new, old in import_.replaced if new in keys and old not in keys}


def _restore_replaced(import_: Import, actor: str, reason: str, now: datetime) -> None:
    restored = replaced_by(import_)
    rename_matches(list(restored.items()))
    void_matches(
        format=import_.format,
        match_ids=restored.keys(),
        voided=False,
        because_of=import_,
        actor=actor,
        reason=reason,
        now=now,
    )


def delete_unused_players(import_: Import) -> None:
    """Forget the players that it brought, or their misspelt names would greet the next import."""
    # Deleting an AI may leave its owner unused, and a deletion fails if a player has just
    # joined a queue. So look again until nobody is left.
    while unused := [pk for (pk,) in _unused_players(import_)]:
        if import_.undone_at:  # an interrupted import was never rated
            list_by_id(unused)
        for keys in db.paced(in_chunks(unused, ROWS_AT_ONCE)):
            with suppress(IntegrityError), transaction.atomic():
                _delete_unless_in_a_match(keys)


def _delete_unless_in_a_match(keys: Sequence[int]) -> None:
    # The lock waits for any result that names them. No constraint would notice its participants.
    held = Player.objects.filter(pk__among=keys).select_for_update().order_by("pk")
    unused = set(held.values_list("pk", flat=True))
    unused -= set(Participant.objects.filter(player__among=keys).values_list("player", flat=True))
    for model in _TRACES:
        db.delete_rows(model.objects.filter(player__among=unused))
    db.delete_rows(Player.objects.filter(pk__among=unused))


def _unused_players(import_: Import) -> QuerySet:
    """The keys of the import's new players to whom nothing in any app refers."""
    brought = (import_.last_earlier_player + 1, import_.last_own_player)
    references = [
        key.model._base_manager.filter(**{f"{key.name}__pk__range": brought}).values_list(key.name)
        for relation in Player._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel) and (key := relation.field).model not in _TRACES
    ]
    players = Player.objects.filter(pk__range=brought, user=None, merged_into=None)
    return players.values_list("pk").difference(*(found.order_by() for found in references))
