"""Asking for a fit, running it and storing it. No request runs one."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils import timezone

from ratings import db
from ratings.engine.moments import BEGINNING, to_moment
from ratings.engine.rules import Rules
from ratings.models import Board, DirtyMark, Fit, Format, Scope, Settlement, Strength
from ratings.models.derived import PLACING
from ratings.strengths.limits import TooLargeError
from ratings.strengths.ordering import Contender, in_order, rank_ranges
from ratings.tables.tag_lines import relist
from ratings.tables.versions import new_version_with_same_fits

if TYPE_CHECKING:
    from ratings.strengths.scopes import Fitted, ScopeLog

_ROWS = db.Bulk(
    Strength,
    "fit_id number player_id strength margin played group_number board position rank "
    "overall_position overall_rank best_rank worst_rank opponents matchups",
    key_length=3,
)
_BYTES_A_PIECE, _BYTES_A_ROW = 2_000_000, 400
#: A fit that takes longer than this is followed by a rest as long as the excess.
_QUICK_SECONDS = 3
_RANKED_BOARD = {board: ranked for ranked in PLACING for board in (ranked, PLACING[ranked])}


def fit_to_show(format: Format, scope: Scope, now: datetime) -> Fit:
    """The stored fit, which may be yet to come. If it is stale, a worker is asked for another."""
    fit, _ = Fit.objects.get_or_create(scope_id=scope.pk, defaults={"is_wanted": True})
    if not fit.is_wanted and not fit.is_fresh(format, now):
        db.update_unless_busy(Fit.objects.filter(pk=fit.pk), is_wanted=True)
    return fit


def is_being_replayed(format_id: int) -> bool:
    """Whether a replay may be committing in pieces, between which the verdicts are a mixture."""
    return DirtyMark.objects.filter(format=format_id, since=BEGINNING).exists()


def refit(scope_id: int, now: datetime, wait_seconds: float | None = None) -> None:
    """Fit the scope unless its fit is fresh. Call it outside any transaction."""
    with db.lock(f"fit-{scope_id}", wait_seconds) as won:
        if won:
            fit, _ = Fit.objects.get_or_create(scope_id=scope_id)
            _refit(fit, now)


def contenders_in(scope: Scope, rules: Rules) -> list[Contender] | None:
    """A fit under any rules, which is not stored. None if the scope is too large for one."""
    from ratings.strengths.scopes import Fitted, read_scope

    with db.snapshot():
        try:
            log = read_scope(scope, rules)
        except TooLargeError:
            return None
    return Fitted(log).contenders() if log.evidence.matches else []


def _refit(old: Fit, now: datetime) -> None:
    from ratings.strengths.scopes import Fitted, read_scope

    began = time.monotonic()
    with db.snapshot():
        scope = Scope.objects.select_related("format__settlement").get(pk=old.pk)
        era, log = scope.format.rulebook.era_at(to_moment(now)), None
        fit = Fit(scope=scope, number=old.number + 1, fitted_at=now, rules_since=era.starts)
        if not is_being_replayed(scope.format_id):
            fit.version = scope.format.tables_version
        if not (is_fresh := old.is_fresh(scope.format, now)):
            try:
                log = read_scope(scope, era.rules)
            except TooLargeError:
                fit.is_too_large = True
    if is_fresh:
        Fit.objects.filter(pk=old.pk).update(is_wanted=False)
        return
    # The published rows stay until the next fit, for a reader who has only just learnt of them.
    Strength.objects.filter(fit=old.pk).exclude(number=old.number).delete()
    if log and log.evidence.matches:
        for piece in db.paced(_in_pieces(_rows(fit, log, Fitted(log)))):
            with transaction.atomic():
                _ROWS.insert(piece)
    if (excess := time.monotonic() - began - _QUICK_SECONDS) > 0:
        fit.rests_until = timezone.now() + timedelta(seconds=excess)
    _publish(fit, scope.format_id, is_in_tables=era.rules.rank_by == "strength")


def _rows(fit: Fit, log: "ScopeLog", fitted: "Fitted") -> Iterator[db.Row]:
    """Also sets the fit's totals."""
    boards = {pk: _RANKED_BOARD.get(one.board, Board.HIDDEN) for pk, one in log.listings.items()}
    listed = [one for one in fitted.contenders() if boards[one.player_id] != Board.HIDDEN]
    humans, ais = ([c for c in listed if boards[c.player_id] == board] for board in PLACING)
    groups, ranges = fitted.groups(), rank_ranges(listed)
    fit.matches, fit.groups = log.evidence.matches, max(groups)
    fit.humans, fit.ais = len(humans), len(ais)
    fit.ranked_humans, fit.ranked_ais = (sum(c.is_ranked for c in some) for some in (humans, ais))
    fit.next_pairs = fitted.next_pairs([one.player_id for one in listed])

    own, overall, nowhere = _places(humans) | _places(ais), _places(listed), (None, None)
    figures = (fitted.strengths, fitted.margins, log.evidence.played.tolist(), groups)
    for player, matchups, *row in zip(fitted.players, fitted.matchups(), *figures, strict=True):
        places = (
            *own.get(player, nowhere),
            *overall.get(player, nowhere),
            *ranges.get(player, nowhere),
        )
        board = int(boards.get(player, Board.HIDDEN))
        yield fit.pk, fit.number, player, *row, board, *places, *matchups


def _places(contenders: list[Contender]) -> dict[int, tuple[Any, Any]]:
    return {one.player_id: (position, rank) for position, rank, one in in_order(contenders)}


def _in_pieces(rows: Iterator[db.Row]) -> Iterator[list[db.Row]]:
    """By size, as one player's matchups may be a thousand times another's."""
    piece, size = [], 0
    for row in rows:
        piece.append(row)
        size += _BYTES_A_ROW + len(row[-1])
        if size > _BYTES_A_PIECE:
            yield piece
            piece, size = [], 0
    yield piece


@transaction.atomic
def _publish(fit: Fit, format_id: int, *, is_in_tables: bool) -> None:
    settlement = Settlement.objects.select_for_update(no_key=True).get(format=format_id)
    fit.save(force_update=True)
    if settlement.has_tags:
        relist(fit.pk, only_live=True)
    if is_in_tables:
        new_version_with_same_fits(format_id)
