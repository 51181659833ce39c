"""Names in a file that members already go by.

Anyone can sign up under a champion's name, or take it later, so a name alone gives a member
nobody's results. But a second player of that name is seldom wanted either, so the import asks.
"""

from collections import Counter
from collections.abc import Collection

from django.db.models import Q

from ratings.corrections.renaming import RENAME
from ratings.importing.options import SameOrDifferent
from ratings.journal.audit import THEMSELVES
from ratings.messages.message import Joined, Message, Named, Setting
from ratings.messages.refusals import Conflict
from ratings.models import AuditEntry, Player
from ratings.models.names import searchable
from ratings.models.players import ANONYMOUS_ID, SELF_REGISTERED

_NAMES_SHOWN = 10


class Namesakes(Conflict):
    """Asks whether the names mean the members. Call again with the answer."""


def self_named_players() -> set[int]:
    """The keys of those who were last renamed by themselves."""
    renamings = AuditEntry.objects.filter(action=RENAME).order_by("pk")
    last = dict(renamings.values_list("player", "actor"))
    return {pk for pk, actor in last.items() if actor == THEMSELVES}


def match_members(new_names: Collection[str], answer: SameOrDifferent) -> dict[str, str]:
    """Of the names that would become new players, those that mean a member, with that one's ID."""
    if answer == "different" or not new_names:
        return {}
    keys = {name: searchable(name) for name in new_names}
    signed_up = Q(user__isnull=False, external_id__startswith=SELF_REGISTERED)
    members = Player.objects.filter(signed_up | Q(pk__among=self_named_players()))
    members = members.filter(merged_into=None).exclude(external_id__startswith=ANONYMOUS_ID)
    found = list(members.values_list("folded_name", "external_id"))
    ids, bearers = dict(found), Counter(key for key, _ in found)
    matched = {name: ids[key] for name, key in keys.items() if key in ids}
    if matched and not answer:
        raise Namesakes(
            "members_have_these_names",
            "Members already go by {listed}. Say whether the file means them, "
            "with {same} or {different}.",
            listed=_listed(matched),
            names=sorted(matched),
            option=Named("members"),
            same=Setting("members", "same"),
            different=Setting("members", "different"),
            field="members",
        )
    if shared := [name for name in matched if bearers[keys[name]] > 1]:
        raise Conflict(
            "name_of_several_members",
            "Several members go by {listed}: write the ID exactly.",
            listed=_listed(shared),
            names=sorted(shared),
        )
    return matched


def _listed(names: Collection[str]) -> Joined | Message:
    shown = Joined([repr(name) for name in sorted(names)[:_NAMES_SHOWN]])
    if (more := len(names) - _NAMES_SHOWN) > 0:
        return Message("names_and_more", "{names} and {more:,} more", names=shown, more=more)
    return shown
