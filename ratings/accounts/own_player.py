"""What a member can do to their own player: rename them, and download their data."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from ratings.accounts.names import is_taken, name_is_taken
from ratings.corrections.renaming import RENAME
from ratings.exporting.player import PlayerExport, Sections, account_sections, all_about
from ratings.formats.registry import check_name
from ratings.journal.audit import THEMSELVES, audit
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import AuditEntry, Player
from ratings.models.names import searchable
from ratings.players.identities import remember_names


@transaction.atomic
def rename_self(*, player: Player, name: str, now: datetime) -> None:
    """They cannot take another's name or change one that staff chose, and no result undoes it."""
    name = " ".join(name.split())
    check_name(name)
    if not any(character.isalnum() for character in name):
        raise Refusal("name_without_letters", _("A name needs a letter or a digit."), field="name")
    player, folded = (
        Player.objects.select_for_update(no_key=True).get(pk=player.pk),
        searchable(name),
    )
    if player.user_id is None:
        raise Conflict("player_no_longer_yours", _("This record is no longer yours."))
    renamings = AuditEntry.objects.filter(player=player, action=RENAME).order_by("pk")
    if player.keeps_name and renamings.values_list("actor", flat=True).last() != THEMSELVES:
        raise Conflict(
            "staff_chose_name", _("Staff chose this name. Ask them to change it."), field="name"
        )
    if folded != player.folded_name and is_taken(name):
        raise Conflict.saying(name_is_taken(), field="name")
    if name != player.name or not player.keeps_name:
        audit(RENAME, actor=THEMSELVES, reason="Their own choice.", now=now, player=player)
    remember_names([(player.pk, player.name, name)])
    player.name, player.keeps_name = name, True
    player.save(update_fields=["name", "folded_name", "keeps_name"])


def own_data(user: User) -> PlayerExport | dict[str, Sections]:
    player = Player.objects.filter(user=user).first()
    return all_about(player) if player else {"records": account_sections(user)}
