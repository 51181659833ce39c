"""The events that `settle` sends.

Every standing that it writes, decay aside, is named by an event: by `match.rated` where a new
match explains it, and otherwise by `ratings.corrected`. Late results can come by the hundred, so
their corrections are gathered.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.packing import PackedVerdict, unpack
from ratings.engine.records import fields_of
from ratings.engine.rules import Rules
from ratings.journal.outbox import emit, emit_for_matches
from ratings.models import (
    AnnouncedBadges,
    Board,
    Cause,
    DirtyMark,
    Event,
    Format,
    MovedPlayers,
    Scope,
    Settlement,
    Standing,
)
from ratings.models.settling import ARRIVALS
from ratings.settling import stored
from ratings.settling.log import Setup
from ratings.settling.milestones import StandingChange, announce_milestones
from ratings.settling.rewrite import Rewrite
from ratings.settling.rows import StandingRow

GATHERED_FOR = timedelta(minutes=1)
PLAYERS_PER_ROW = 500
#: A correction that rewrites more standings than this sends no event for each player.
MAX_TOLD_ONE_BY_ONE = 1000

Key = tuple[int, int]  # a scope and a player
_match = fields_of(PackedVerdict, "match_id")


class Announcer:
    """For one run of `settle`. It adds no query to a result that only moves its own players."""

    def __init__(self, setup: Setup, causes: Collection[str], now: datetime) -> None:
        self._format_id, self._causes, self._now = setup.format_id, set(causes), now
        self._rules = setup.rulebook.at(to_moment(now))
        self._only_results = self._causes <= {Cause.RESULT}
        self._moved = self._unexplained = 0
        self._has_listed = False

    def before_writing(self, rewrite: Rewrite) -> None:
        """Call it in the transaction that writes these rows, while the old ones still stand."""
        self._moved += len(rewrite.notices)
        newly_rated = {*map(_match, rewrite.first_verdicts)}
        told = emit_for_matches(Event.Type.MATCH_RATED, newly_rated, self._now)
        if not (self._causes or newly_rated):
            return  # only decay
        is_explained = rewrite.standings and told == len(newly_rated)
        began = _beginnings(rewrite) if is_explained else {}
        changes, unexplained = [], {}
        for new in rewrite.standings:
            key = new.scope_id, new.player_id
            if key not in began:
                unexplained[key] = new
            elif new.board != Board.HIDDEN:
                played, rating = began[key]
                changes.append(
                    StandingChange(*key, rating, played - 1, new.undecayed_rating, new.played)
                )
        gone = [(old.scope_id, old.player_id) for old in rewrite.stale_standings]
        if unexplained or gone:
            changes += self._corrected(unexplained | dict.fromkeys(gone))
        announce_milestones(self._format_id, self._rules, changes, self._now)

    def finish(self) -> None:
        """Call it in the transaction that ends the run."""
        format_id = self._format_id
        if self._only_results:
            if self._moved or self._has_listed:
                _gather(format_id, self._moved, self._now)
            return
        if Cause.RULES in self._causes:
            list_if_badges_changed(format_id, self._rules)
        is_correction = self._causes - {*ARRIVALS, Cause.SEASON}
        if self._moved or is_correction or _unannounced().filter(format=format_id).exists():
            announce_correction(format_id, self._causes, self._moved, self._now)

    def _corrected(self, written: dict[Key, StandingRow | None]) -> list[StandingChange]:
        """List who moved. Return their changes if they are few enough for an event each."""
        self._unexplained += len(written)
        is_small = self._unexplained <= MAX_TOLD_ONE_BY_ONE and Cause.IMPORT not in self._causes
        old = _stored_standings(written) if is_small or self._only_results else {}
        if self._only_results:  # then the rest have only decayed
            written = {
                key: new
                for key, new in written.items()
                if not (new and key in old and new.record == old[key].record)
            }
        for scope_id, player_ids in _by_scope(written).items():
            _list_moved(self._format_id, scope_id, player_ids)
            self._has_listed = True
        if not is_small:
            return []
        return [
            StandingChange(*key, *_figures(old.get(key)), *_figures(new))
            for key, new in written.items()
            if (row := new or old.get(key)) and row.board != Board.HIDDEN
        ]


def _beginnings(rewrite: Rewrite) -> dict[Key, tuple[int, int]]:
    """For whoever has only gained new matches: the number of the first, and the rating before."""
    first: dict[Key, tuple[int, int]] = {}
    for verdict in map(PackedVerdict._make, rewrite.first_verdicts):
        for player_id, change in unpack(verdict.changes).items():
            first.setdefault((verdict.scope_id, player_id), (change.played, change.rating_before))
    for key in rewrite.replaced:
        first.pop(key, None)
    return first


def _figures(standing: StandingRow | None) -> tuple[int, int]:
    return (standing.rating, standing.played) if standing else (0, 0)


def _by_scope(keys: Iterable[Key]) -> dict[int, list[int]]:
    players = defaultdict(list)
    for scope_id, player_id in keys:
        players[scope_id].append(player_id)
    return players


def _stored_standings(keys: Iterable[Key]) -> dict[Key, StandingRow]:
    return {
        (scope_id, player_id): standing
        for scope_id, player_ids in _by_scope(keys).items()
        for player_id, _, standing in stored.standings_of(scope_id, player_ids)
        if standing
    }


def _list_moved(format_id: int, scope_id: int, player_ids: Sequence[int]) -> None:
    starts = range(0, len(player_ids), PLAYERS_PER_ROW)
    MovedPlayers.objects.bulk_create(
        MovedPlayers(format_id=format_id, scope_id=scope_id, count=len(ids), players=db.listed(ids))
        for ids in (player_ids[start : start + PLAYERS_PER_ROW] for start in starts)
    )


def badge_rules(rules: Rules) -> dict:
    return rules.model_dump(mode="json", include={"tiers", "placement_matches"})


def list_if_badges_changed(format_id: int, rules: Rules) -> bool:
    """New tiers change badges without moving a rating, so everyone has to be read again."""
    told, _ = AnnouncedBadges.objects.select_for_update().get_or_create(
        format_id=format_id, defaults={"rules": {}}
    )
    if told.rules == badge_rules(rules):
        return False
    told.rules = badge_rules(rules)
    told.save()
    for scope_id in Scope.objects.filter(format=format_id).values_list("pk", flat=True):
        standings = Standing.objects.filter(scope=scope_id, board__isnull=False)
        _list_moved(format_id, scope_id, list(standings.values_list("player", flat=True)))
    return True


def announce_late_results(now: datetime) -> None:
    # While marks stand, a run is still listing players, and will announce them itself.
    left_over = Q(format__in=_unannounced().values("format")) & ~Q(
        format__in=DirtyMark.objects.values("format")
    )
    due = Settlement.objects.exclude(announced_at__gt=now - GATHERED_FOR)
    for format_id in due.filter(Q(unannounced__gt=0) | left_over).values_list("pk", flat=True):
        with transaction.atomic():
            _gather(format_id, 0, now)


def _unannounced() -> QuerySet[MovedPlayers]:
    return MovedPlayers.objects.filter(event=None)


def _gather(format_id: int, moved: int, now: datetime) -> None:
    state = Settlement.objects.select_for_update().get(format=format_id)
    state.unannounced += moved
    is_due = not state.announced_at or now - state.announced_at >= GATHERED_FOR
    if is_due and (state.unannounced or _unannounced().filter(format=format_id).exists()):
        announce_correction(format_id, [Cause.RESULT], state.unannounced, now)
        state.announced_at, state.unannounced = now, 0
    state.save(update_fields=["announced_at", "unannounced"])


def announce_correction(format_id: int, causes: Collection[str], moved: int, now: datetime) -> None:
    event = emit(
        Event.Type.RATINGS_CORRECTED,
        game_id=Format.objects.get(pk=format_id).game_id,
        format_id=format_id,
        causes=sorted(causes),
        ratings_moved=moved,
        now=now,
    )
    _unannounced().filter(format=format_id).update(event=event)
