"""Each player's totals of the stats in their counted matches, kept so that reading them is cheap.

`resum` compares what some matches have added with what they should add now, and applies the
difference. Its callers first hold the format's `Settlement` row, so they take turns.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import orjson

from ratings import db
from ratings.engine.moments import BEGINNING
from ratings.matches.verdicts import COUNTED, is_verdict_on
from ratings.models import Match, Scope, Settlement
from ratings.models.stats import BILLION, StatTotal, SummedStats

_MATCHES_AT_ONCE = 2000


class _Seat(NamedTuple):
    scope_id: int
    match_id: int
    seat: int
    player_id: int
    stats: str


_SEATS = db.Bulk(SummedStats, _Seat._fields, key_length=3)
_TOTALS = db.Bulk(StatTotal, "scope_id player_id name billionths matches", key_length=3)


class _Sums:
    """By scope, player and name."""

    def __init__(self) -> None:
        self.billionths: Counter[db.Row] = Counter()
        self.matches: Counter[db.Row] = Counter()

    def add(self, seats: Iterable[_Seat], times: int = 1) -> None:
        for seat in seats:
            for name, number in orjson.loads(seat.stats).items():
                key = seat.scope_id, seat.player_id, name
                exact = number if isinstance(number, int) else Decimal(repr(number))
                self.billionths[key] += times * round(exact * BILLION)
                self.matches[key] += times

    def rows(self) -> list[db.Row]:
        return [(*key, str(self.billionths[key]), n) for key, n in self.matches.items() if n]


def note_stats(format_id: int) -> None:
    """Call it in any transaction that stores stats. Until then a format spends nothing on them."""
    Settlement.objects.filter(format=format_id, has_stats=False).update(has_stats=True)


def hold_and_resum(format_id: int, match_ids: Collection[int]) -> None:
    """`resum`, for a caller who does not hold the `Settlement` row yet."""
    with_stats = Settlement.objects.filter(format=format_id, has_stats=True)
    if list(with_stats.select_for_update(no_key=True)):
        resum(format_id, match_ids)


def resum(format_id: int, match_ids: Collection[int]) -> None:
    for some in _in_pieces(sorted(match_ids)):
        wanted, summed = _wanted(format_id, some), _summed(format_id, some)
        added, gone = wanted - summed, summed - wanted
        if not added and not gone:
            continue
        sums = _Sums()
        sums.add(added)
        sums.add(gone, times=-1)
        for *key, billionths, matches in _stored_totals(sums.matches.keys()):
            if tuple(key) in sums.matches:
                sums.billionths[*key] += int(billionths)
                sums.matches[*key] += matches
        _SEATS.delete(sorted(gone))
        _TOTALS.delete([key for key, matches in sums.matches.items() if not matches])
        _SEATS.insert(sorted(added), "replace")
        _TOTALS.insert(sorted(sums.rows()), "replace")


def rebuild_totals(format_id: int) -> None:
    for model in StatTotal, SummedStats:
        db.delete_rows(model.objects.filter(scope__in=_scopes_of(format_id)))
    resum(format_id, _matches_of(format_id))


def wrong_totals(format_id: int) -> list[tuple[int, int]]:
    """The scopes and players whose stored rows differ from what the log and its verdicts give."""
    sums, wrong, matches = _Sums(), set(), _matches_of(format_id)
    for some in _in_pieces(matches):
        sums.add(wanted := _wanted(format_id, some))
        wrong |= {(seat.scope_id, seat.player_id) for seat in wanted ^ _summed(format_id, some)}
    scopes = _scopes_of(format_id)
    of_no_match = SummedStats.objects.filter(scope__in=scopes).exclude(
        match__in=Match.objects.filter(format=format_id, ended_at__gte=BEGINNING)
    )
    wrong.update(of_no_match.values_list("scope", "player"))
    stored = set(StatTotal.objects.filter(scope__in=scopes).values_list(*_TOTALS.columns))
    return sorted(wrong | {(scope, player) for scope, player, *_ in stored ^ set(sums.rows())})


def _wanted(format_id: int, match_ids: Sequence[int]) -> set[_Seat]:
    rows = db.query(
        f"""SELECT s.id, p.match_id, p.seat, p.player_id, p.stats
            FROM ratings_participant p CROSS JOIN ratings_scope s CROSS JOIN ratings_verdict v
            WHERE p.match_id {db.IN_NUMBERS} AND p.stats IS NOT NULL AND s.format_id = %s
              AND {is_verdict_on("p.ended_at", "p.match_id", scope="s.id")} AND {COUNTED}""",
        db.listed(match_ids),
        format_id,
    )
    return set(map(_Seat._make, rows))


def _summed(format_id: int, match_ids: Sequence[int]) -> set[_Seat]:
    seats = SummedStats.objects.filter(scope__among=_scopes_of(format_id), match__among=match_ids)
    return set(map(_Seat._make, seats.values_list(*_Seat._fields)))


def _stored_totals(keys: Collection[db.Row]) -> Iterable[db.Row]:
    scopes, players, names = map(set, zip(*keys, strict=True))
    totals = StatTotal.objects.filter(scope__among=scopes, player__among=players, name__among=names)
    return totals.values_list(*_TOTALS.columns)


def _scopes_of(format_id: int) -> list[int]:
    return list(Scope.objects.filter(format=format_id).values_list("pk", flat=True))


def _matches_of(format_id: int) -> list[int]:
    matches = Match.objects.filter(format=format_id, ended_at__gte=BEGINNING)
    return list(matches.values_list("pk", flat=True))


def _in_pieces(keys: Sequence[int]) -> Iterator[Sequence[int]]:
    return (keys[at : at + _MATCHES_AT_ONCE] for at in range(0, len(keys), _MATCHES_AT_ONCE))
