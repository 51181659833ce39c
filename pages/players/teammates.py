"""Whom a player has lately played with and against, and where they finished."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

from pages.layout.namesakes import distinct_names
from pages.players import career
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.engine.sides import Seat, sides_of
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.matches.verdicts import OwnChange
from ratings.models import Participant, Player

_SHOWN = 8
#: The most participants to read for one page. So the larger the matches, the fewer are read.
_MOST_SEATS = 4000


class Tally(NamedTuple):
    player: str
    name: str
    wins: int
    losses: int
    draws: int
    points: int


class RivalsAndPartners(NamedTuple):
    rivals: list[Tally]  # the most met
    partners: list[Tally]  # those with whom most was gained
    average_place: float | None  # among three sides or more
    matches: int  # how far back it looks


class Meeting(NamedTuple):
    match: int
    player: int
    is_partner: bool
    half_points: int


def rivals_and_partners(
    player_id: int, latest: Sequence[OwnChange], matches: int
) -> RivalsAndPartners:
    """From the changes of the player's last so many `matches`."""
    meetings = meetings_in(player_id, latest)
    gains = {own.match_id: own.change.rating_after - own.change.rating_before for own in latest}
    against: dict[int, list[Meeting]] = defaultdict(list)
    beside: dict[int, list[Meeting]] = defaultdict(list)
    for meeting in meetings:
        (beside if meeting.is_partner else against)[meeting.player].append(meeting)

    def gained(in_meetings: list[Meeting]) -> int:
        return sum([gains[meeting.match] for meeting in in_meetings])

    rivals = nsmallest(_SHOWN, against, key=lambda pk: (-len(against[pk]), pk))
    partners = nsmallest(_SHOWN, beside, key=lambda pk: (-gained(beside[pk]), -len(beside[pk]), pk))
    shown = Player.objects.filter(pk__among=rivals + partners)
    players = {who.id: who for who in shown.values_list("id", "external_id", "name", named=True)}
    names = distinct_names({who.external_id: who.name for who in players.values()})

    def tally(theirs: list[Meeting]) -> Tally:
        player = players[theirs[0].player].external_id
        own = Counter(meeting.half_points for meeting in theirs)
        return Tally(player, names[player], own[WON], own[LOST], own[DREW], gained(theirs))

    places = [own.change.place for own in latest if own.change.place]
    average_place = fmean(places) if places else None
    return RivalsAndPartners(
        [tally(against[pk]) for pk in rivals],
        [tally(beside[pk]) for pk in partners],
        average_place,
        matches,
    )


def matches_recalled(rulebook: Rulebook) -> int:
    """How many of a player's latest matches go into their tallies with others."""
    largest = max(era.rules.sides.most * era.rules.team_size.most for era in rulebook.eras)
    return min(career.RIVALRY_MATCHES, _MOST_SEATS // min(largest, MAX_PARTICIPANTS))


def meetings_in(player_id: int, changes: Sequence[OwnChange]) -> list[Meeting]:
    duels = [
        Meeting(own.match_id, own.opponent_id, False, own.change.half_points)
        for own in changes
        if own.opponent_id
    ]
    larger = [own.match_id for own in changes if not own.opponent_id]
    return [*duels, *_meetings_in_larger_matches(player_id, larger)]


def _meetings_in_larger_matches(player_id: int, match_ids: list[int]) -> Iterator[Meeting]:
    """A rival is beaten by finishing ahead of them. With a partner, the side's result counts."""
    if not match_ids:
        return
    everyone = Participant.objects.filter(match__among=match_ids).order_by("match_id", "seat")
    rows = everyone.values_list("match", "player", *Seat._fields)
    for match, group in groupby(rows, itemgetter(0)):
        players, seats = zip(*((row[1], Seat._make(row[2:])) for row in group), strict=True)
        if player_id not in players:  # merged away, and about to be rated again
            continue
        own, sides = players.index(player_id), sides_of(seats)
        ours = next(side for side in sides if own in side.seats)
        for side in sides:
            if side is ours:
                result = ours.outcome_for(seats[own])
            elif seats[own].has_left or side.place < ours.place:
                result = LOST
            else:
                result = DREW if side.place == ours.place else WON
            for seat in set(side.seats) - {own}:
                yield Meeting(match, players[seat], side is ours, result)
