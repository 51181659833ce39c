"""Forgetting who a player is, wherever it was written. No rating changes."""

import re
import secrets
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import reduce
from operator import or_

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Model, Q, QuerySet

from ratings.audit import audit
from ratings.corrections.belonging import games_of, require_own
from ratings.corrections.deleted_players import forget_listed_ids
from ratings.errors import Conflict
from ratings.models import (
    AuditEntry,
    Event,
    Game,
    Import,
    Match,
    Participant,
    Player,
    PlayerLink,
    PlayerName,
    Upload,
)
from ratings.models.players import ANONYMOUS_ID
from ratings.outbox import emit
from ratings.players import all_names_of
from ratings.signals import player_anonymised

ANONYMOUS_NAME = "Anonymous"


class Redaction:
    """Takes one person's names and IDs out of what others have typed."""

    def __init__(self, words: Collection[str], new_ids: Mapping[str, str]) -> None:
        self.new_ids = new_ids  # by the old
        self._words = sorted(set(words) - {""}, key=len, reverse=True)
        # Whole words, and not a number inside a date or a score.
        either = "|".join(map(re.escape, self._words))
        self._pattern = re.compile(rf"(?<!\w)(?<!\d[-:/.])({either})(?!\w|[-:/.]\d)", re.IGNORECASE)

    def finds(self, text: str | None) -> bool:
        return bool(text and self._pattern.search(text))

    def apply(self, rows: QuerySet, field: str) -> None:
        suspects = reduce(or_, (Q((f"{field}__icontains", w)) for w in self._words), Q(pk__in=[]))
        longest = getattr(rows.model._meta.get_field(field), "max_length", None)
        for pk, text in rows.filter(suspects).values_list("pk", field):
            rows.filter(pk=pk).update(**{field: self._pattern.sub(ANONYMOUS_NAME, text)[:longest]})

    def apply_to_scores(self, rows: QuerySet) -> None:
        """A bare number in a score is no one's ID."""
        names = [word for word in self._words if not word.isdecimal()]
        Redaction(names, self.new_ids).apply(rows, "score_text")


@transaction.atomic
def erase_for_game(*, player: Player, game: Game, actor: str, now: datetime) -> None:
    """Anonymise a player on one game's word, which holds only for those who are its alone."""
    # The lock holds back any result that another game is about to store for them.
    list(player.identities.select_for_update().order_by("pk"))
    player.refresh_from_db()
    require_own(player, game)
    if games_of(player) - {game.pk}:
        raise Conflict("They also play another game, so only staff can erase them.", field="id")
    if player.user and player.user.has_usable_password():
        raise Conflict("Their account has a password, so only staff can erase them.", field="id")
    anonymise_player(player=player, actor=actor, reason="The game's server asked.", now=now)


@transaction.atomic
def anonymise_player(*, player: Player, actor: str, reason: str, now: datetime) -> None:
    identities = list(player.identities.select_for_update().order_by("pk"))
    if player.participations.filter(match__status=Match.Status.OPEN).exists():
        raise Conflict("They are in a match, whose result will name them. Wait, or cancel it.")
    user = User.objects.filter(player=player).first()
    if user and (user.is_staff or user.is_superuser):
        raise Conflict("Their account is staff. Take that away, or unlink the account, first.")
    audit("anonymise player", actor=actor, reason=reason, now=now, player=player)
    words = [*(old.external_id for old in identities), *all_names_of(player)]
    words += [word for old in identities for word in _forget_admin_actions(old)]
    words += _scrub_account(user) if user else []
    new_ids = {old.external_id: f"{ANONYMOUS_ID}{secrets.token_hex(8)}" for old in identities}
    _announce(player, identities, now)
    for identity in identities:
        identity.external_id, identity.name = new_ids[identity.external_id], ANONYMOUS_NAME
        identity.user, identity.keeps_name = None, True
        identity.save()
    for model in PlayerLink, PlayerName:
        model.objects.filter(player__in=identities).delete()
    redaction = Redaction(words, new_ids)
    theirs = Match.objects.filter(pk__in=player.participations.values("match"))
    theirs.exclude(metadata=None).update(metadata=None)
    redaction.apply(theirs, "event")
    redaction.apply_to_scores(theirs)
    named_teams = player.participations.exclude(team=None).values_list("match", "team", "seat")
    for match_id, team, seat in named_teams:
        if redaction.finds(team):  # each gets a name of its own, or two sides could become one
            Participant.objects.filter(match=match_id, team=team).update(
                team=f"{ANONYMOUS_NAME} {seat + 1}"
            )
    forget_listed_ids(new_ids)
    redaction.apply(AuditEntry.objects.all(), "reason")
    player_anonymised.send(Player, player=player, redaction=redaction, now=now)
    player.refresh_from_db()


def _announce(player: Player, identities: list[Player], now: datetime) -> None:
    """Tell each of their games which IDs to forget. Their own comes first."""
    ids = [one.external_id for one in sorted(identities, key=lambda one: one.pk != player.pk)]
    for game_id in sorted(games_of(player)):
        emit(Event.Type.PLAYER_ERASED, game_id=game_id, player_id=player.pk, old_ids=ids, now=now)


def _scrub_account(user: User) -> list[str]:
    """Leave a disabled account that says nothing, and return what it said."""
    addresses = user.emailaddress_set.all()  # type: ignore[attr-defined]
    connections = user.socialaccount_set.all()  # type: ignore[attr-defined]
    words = [user.username, user.email, user.get_full_name(), *(a.email for a in addresses)]
    for subject in user, *addresses, *connections:
        words += _forget_admin_actions(subject)
    addresses.delete()
    connections.delete()
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    username = f"anonymous-{secrets.token_hex(6)}"
    for model in AuditEntry, Import, Upload:  # from any time as staff
        model.objects.filter(actor=user.username).update(actor=username)
    user.username, user.is_active = username, False
    user.email = user.first_name = user.last_name = ""
    user.set_unusable_password()
    user.save()
    return words


def _forget_admin_actions(subject: Model) -> list[str]:
    """Admin keeps the name that a thing had at each change. Returns those names."""
    kind = ContentType.objects.get_for_model(subject)
    entries = LogEntry.objects.filter(content_type=kind, object_id=str(subject.pk))
    names = list(entries.values_list("object_repr", flat=True))
    entries.update(object_repr=ANONYMOUS_NAME)
    return names
