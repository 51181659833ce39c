"""The AIs nearest to a player's rating, with the tally against each and what a win brings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pages.players.teammates import meetings_in
from ratings import db
from ratings.engine.moments import Moment
from ratings.engine.records import Record
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.matches.verdicts import Career, Pairing, changes_with
from ratings.models import Board, Player, Scope, Standing
from ratings.predicting.contenders import Contender, record_of
from ratings.predicting.stakes import TrialStakes
from ratings.predicting.trials import Trial

_NEAREST = 6


class NearbyAi(NamedTuple):
    ai: Player
    rating: int
    wins: int
    losses: int
    draws: int
    gain: int | None  # none if a win alone against it would not count


def nearest_ais(
    player: Player, records: Mapping[Scope, Record], at: Moment
) -> dict[int, list[NearbyAi]]:
    """By the scope's ID, the strongest first, in as many queries for many formats as for one.

    Give one scope of each format.
    """
    nearest = _nearest(records)
    wanted = {ai for ais in nearest.values() for ai in ais}
    standings = Standing.objects.filter(scope__in=records, player__among=wanted)
    by_key = {(s.scope_id, s.player_id): s for s in standings.select_related("player")}
    results = _results(player, records, by_key.values())

    def nearby(scope: Scope, standing: Standing) -> NearbyAi:
        ai, own = standing.player, results[scope.pk, standing.player_id]
        sides = [[Contender(records[scope])], [Contender(record_of(standing), ai.ai_level)]]
        gain = TrialStakes(Trial(scope.format.rules, sides, at)).in_place(seat=0, place=1)
        return NearbyAi(ai, standing.rating, own[WON], own[LOST], own[DREW], gain)

    return {
        scope.pk: sorted(
            (nearby(scope, s) for ai in nearest[scope.pk] if (s := by_key.get((scope.pk, ai)))),
            key=lambda one: -one.rating,
        )
        for scope in records
    }


def _nearest(records: Mapping[Scope, Record]) -> dict[int, list[int]]:
    ratings = {scope.pk: record.rating for scope, record in records.items()}
    boards = int(Board.AIS), int(Board.PLACING_AIS)
    seeks = [(scope_id, board, rating) for scope_id, rating in ratings.items() for board in boards]
    found = defaultdict(list)
    for comparison, order in ("<", "DESC"), (">=", "ASC"):
        sql = f"""SELECT scope_id, player_id, rating FROM ratings_standing
                  WHERE scope_id = %s AND board = %s AND rating {comparison} %s
                  ORDER BY rating {order}, player_id {order} LIMIT {_NEAREST}"""
        for scope_id, ai, rating in db.query_each(sql, seeks):
            found[scope_id].append((abs(rating - ratings[scope_id]), ai))
    return {pk: [ai for _, ai in sorted(found[pk])[:_NEAREST]] for pk in ratings}


def _results(
    player: Player, records: Mapping[Scope, Record], ais: Iterable[Standing]
) -> defaultdict[tuple[int, int], Counter[int]]:
    """The player's results by scope and rival, counted as the profile's Head to head does."""
    careers = {scope.pk: (Career.of(player.pk, scope), one) for scope, one in records.items()}
    pairings = [
        Pairing(career, ai.player_id, is_other_quieter=ai.played < record.played)
        for ai in ais
        if ai.player_id != player.pk
        for career, record in [careers[ai.scope_id]]
    ]
    changes = changes_with(pairings)
    scope_of = {own.match_id: scope_id for scope_id, own in changes}
    results: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for match, rival, is_partner, half_points in meetings_in(player.pk, [c for _, c in changes]):
        if not is_partner:
            results[scope_of[match], rival][half_points] += 1
    return results
