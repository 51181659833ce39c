"""Forgetting who a player is, wherever it was written. No rating changes."""

import secrets
from datetime import datetime

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Model, Q, QuerySet

from ratings.corrections.deleted_players import forget_listed_ids
from ratings.corrections.erasing_stats import erase_stats
from ratings.corrections.introductions import games_played_by, require_own
from ratings.corrections.redaction import ANONYMOUS_NAME, Redaction
from ratings.corrections.tagging import store_tags
from ratings.fixtures.origins import FOR_SERVERS
from ratings.fixtures.reading import open_fixtures_of
from ratings.fixtures.states import cancel_open
from ratings.journal.audit import audit
from ratings.journal.outbox import emit
from ratings.journal.signals import player_anonymised
from ratings.messages.refusals import Conflict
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
from ratings.models.fixtures import Cancellation, Fixture, FixtureQuerySet, FixtureSeat
from ratings.models.players import ANONYMOUS_ID
from ratings.players.identities import all_names_of, hold_identities


def queue_matches_of(player: Player) -> FixtureQuerySet:
    """Their open fixtures whose result will name them. Others can finish without a name or ID."""
    return open_fixtures_of(player.pk).filter(origin__in=FOR_SERVERS)


@transaction.atomic
def erase_for_game(*, player: Player, game: Game, actor: str, now: datetime) -> None:
    """Anonymise a player at a game's request. It may erase only those who play no other game."""
    # The lock holds back any result that another game is about to store for them.
    hold_identities(player)
    require_own(player, game)
    if games_played_by(player) - {game.pk}:
        raise Conflict(
            "plays_another_game",
            "They also play another game, so only staff can erase them.",
            field="id",
        )
    if player.user and player.user.has_usable_password():
        raise Conflict(
            "erasure_needs_staff",
            "Their account has a password, so only staff can erase them.",
            field="id",
        )
    # Another game can put them in a match with a mere ticket. That must not block the erasure.
    elsewhere = queue_matches_of(player).exclude(format__game=game)
    cancel_open(elsewhere, Cancellation.ERASED, now)
    anonymise_player(player=player, actor=actor, reason="The game's server asked.", now=now)


@transaction.atomic
def anonymise_player(*, player: Player, actor: str, reason: str, now: datetime) -> None:
    identities = hold_identities(player)
    check_erasable(player)
    user = User.objects.filter(player=player).first()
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
    _redact_matches(redaction, theirs, Participant.objects.filter(match__in=theirs))
    fixtures = Fixture.objects.of_player(player.pk)
    _redact_fixtures(redaction, fixtures, FixtureSeat.objects.filter(fixture__in=fixtures))
    elsewhere = redaction.unambiguous()
    _redact_fixtures(elsewhere, Fixture.objects.all(), FixtureSeat.objects.all())
    _redact_matches(elsewhere, Match.objects.all(), Participant.objects.all())
    elsewhere.apply(LogEntry.objects.all(), "object_repr")
    forget_listed_ids(new_ids)
    redaction.apply(AuditEntry.objects.all(), "reason")
    player_anonymised.send(Player, player=player, redaction=redaction, now=now)
    # These come last, as they hold up the rating of results until the commit.
    if player.tags:
        store_tags(player, {})
    erase_stats(player, elsewhere)
    player.refresh_from_db()


def _redact_matches(redaction: Redaction, matches: QuerySet, seats: QuerySet) -> None:
    for field in "event", "pool":
        redaction.apply(matches, field)
    redaction.without_numbers().apply(matches, "score_text")
    redaction.apply_to_json(matches, "metadata")
    for field in "team", "party":
        _redact_labels(redaction, seats, "match", field)


def _redact_fixtures(redaction: Redaction, fixtures: QuerySet, seats: QuerySet) -> None:
    redaction.apply(fixtures, "pool")
    for field in "team", "party":
        _redact_labels(redaction, seats, "fixture", field)
    for field in "attributes", "connection":
        filled = fixtures.filter(**{f"{field}__isnull": False})
        for key, value in filled.values_list("pk", field):
            if (redacted := redaction.of_json(value)) != value:
                filled.filter(pk=key).update(**{field: redacted})


def _redact_labels(redaction: Redaction, seats: QuerySet, parent: str, field: str) -> None:
    """Each team or party gets a name of its own, or two of them could become one."""
    for key, label, seat in redaction.suspects(seats, field).values_list(parent, field, "seat"):
        if redaction.finds(label):
            members = seats.model.objects.filter(**{parent: key, field: label})
            members.update(**{field: f"{ANONYMOUS_NAME} {seat + 1}"})


def check_erasable(player: Player) -> None:
    if queue_matches_of(player).exists():
        raise Conflict(
            "erasure_during_match",
            "They are in a match, whose result will name them. Wait, or cancel it.",
        )
    if User.objects.filter(Q(is_staff=True) | Q(is_superuser=True), player=player).exists():
        raise Conflict(
            "erasure_of_staff",
            "Their account is staff. Take that away, or unlink the account, first.",
        )


def _announce(player: Player, identities: list[Player], now: datetime) -> None:
    """Tell each of their games which IDs to forget. Their own comes first."""
    ids = [one.external_id for one in sorted(identities, key=lambda one: one.pk != player.pk)]
    for game_id in sorted(games_played_by(player)):
        emit(Event.Type.PLAYER_ERASED, game_id=game_id, player_id=player.pk, old_ids=ids, now=now)


def _scrub_account(user: User) -> list[str]:
    """Disable the account, clear its names and addresses, and return those for redaction."""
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
