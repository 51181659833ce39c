"""One pool's waiting tickets, put to the pure functions that match them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import orjson

from matchmaking.models import QueueSettings
from matchmaking.queue.backfill import Request
from matchmaking.queue.circles import (
    Accepted,
    Attributes,
    agree_on,
    circles_of,
    party_rule,
    regions_in,
)
from matchmaking.queue.composing import Lineup, compose, start_short
from matchmaking.queue.grouping import group_up
from matchmaking.queue.ordering import Party
from matchmaking.queue.pairing import Seeker, pair_up
from matchmaking.queue.regions import best_region, within_reach
from matchmaking.queue.roles import ANY_ROLE, Composition, Wishes, one_seat
from matchmaking.queue.starting import Draft
from matchmaking.queue.substitutes import Vacancy, fill_vacancies
from ratings.engine.moments import SECOND, Moment
from ratings.fixtures.opening import team_name
from ratings.models import Format, Player
from ratings.players.identities import aliases_of


class Waiting(NamedTuple):
    """One player's row of a ticket. The lists, the regions and the attributes are JSON."""

    id: int
    leader_id: int | None
    player_id: int
    mode: str
    pool: str
    avoid: str | None
    regions: str | None
    last_opponents: str | None
    noted_rating: int
    rating: int
    joined_at: Moment
    waiting_since: Moment
    seen_at: Moment | None
    roles: str | None
    attributes: str | None
    takes_backfill: bool


#: A party's rows, the leader's first.
Rows: TypeAlias = list[Waiting]


def wishes_of(ticket: Rows, composition: Composition) -> Wishes:
    wish = composition.wish
    return tuple([wish(orjson.loads(row.roles)) if row.roles else ANY_ROLE for row in ticket])


class Pool:
    """The tickets of one mode and pool. Each step takes from those that the last one left."""

    def __init__(self, tickets: list[Rows], format: Format, now: Moment) -> None:
        self.tickets, self.rules, self.now = tickets, format.rules, now
        self.settings = QueueSettings.of(format)
        self.shape = self.settings.shape_under(self.rules)
        self.composition = self.settings.composition_under(self.rules)
        self.attribute_waits = self.settings.attribute_waits
        self.latencies = [orjson.loads(t[0].regions) if t[0].regions else None for t in tickets]
        self.region_bits: dict[str, int] = {}
        self.parties = self._as_parties()
        self.left: Sequence[int] = range(len(tickets))

    def draft(self, requests: Sequence[Request]) -> list[Draft]:
        drafts = list(self._backfill(requests)) if requests else []
        if self.attribute_waits or self.settings.solo_seconds:
            waits = [party.waited_seconds for party in self.parties]
            circles = circles_of([*self._agreements, self._party_rule()], waits)
            self.parties = [
                p._replace(regions=c) for p, c in zip(self.parties, circles, strict=True)
            ]
        drafts += self._as_drafts(self._full_matches())
        shortfall = self.settings.shortfall_under(self.rules)
        soonest = min(shortfall.short_seconds, shortfall.bot_seconds)
        if any(self.parties[n].waited_seconds >= soonest for n in self.left):
            parties, policy = [self.parties[n] for n in self.left], self.settings.policy
            short, with_bots = start_short(parties, policy, self.shape, self.composition, shortfall)
            drafts += self._as_drafts(short + with_bots, with_bots_from=len(short))
        return drafts

    @cached_property
    def _present(self) -> dict[str, int]:
        """The waiting players by ID. A list may name one by an ID that has been merged away."""
        ids = [row.player_id for ticket in self.tickets for row in ticket]
        present = dict(Player.objects.filter(pk__among=ids).values_list("external_id", "pk"))
        return present | aliases_of(ids)

    def _players_in(self, ids: Sequence[str]) -> set[int]:
        return {self._present[id] for id in ids if id in self._present}

    def _as_parties(self) -> list[Party]:
        parties, limit_ms, composition = [], self.settings.latency_limit_ms, self.composition
        for ticket, measured in zip(self.tickets, self.latencies, strict=True):
            players, total, last = [], 0, []
            for row in ticket:
                players.append(row.player_id)
                total += row.rating
                if row.last_opponents:
                    last += orjson.loads(row.last_opponents)
            waited, listed = max(0, self.now - ticket[0].waiting_since) / SECOND, ticket[0].avoid
            avoid = self._players_in(orjson.loads(listed)) if listed else ()
            near = within_reach(measured, limit_ms(waited) if measured else 0, self.region_bits)
            wishes = wishes_of(ticket, composition) if composition.has_roles else ()
            parties.append(Party(players, total, waited, last, avoid, near, wishes))
        return parties

    @cached_property
    def _attributes(self) -> list[Attributes]:
        """Where values must be equal, a list of them counts as one value."""
        equal = self.settings.equal_attribute_names
        return [
            {
                name: [",".join(sorted(values))] if name in equal else values
                for name, values in orjson.loads(ticket[0].attributes or "{}").items()
            }
            for ticket in self.tickets
        ]

    @cached_property
    def _agreements(self) -> list[list[Accepted]]:
        """What each ticket accepts of the regions, and then of each attribute."""
        rules = [regions_in([party.regions for party in self.parties])]
        for name, wait in self.attribute_waits.items():
            rules.append(
                [
                    attributes.get(name) if wait is None or party.waited_seconds < wait else None
                    for attributes, party in zip(self._attributes, self.parties, strict=True)
                ]
            )
        return rules

    def _is_kept_from_solos(self, party: Party) -> bool:
        is_full = len(party.players) == self.shape.team_size > 1
        return is_full and party.waited_seconds < self.settings.solo_seconds

    def _party_rule(self) -> list[Accepted]:
        return [party_rule(len(p.players), self._is_kept_from_solos(p)) for p in self.parties]

    def _backfill(self, requests: Sequence[Request]) -> Iterator[Draft]:
        willing = [
            n
            for n, party in enumerate(self.parties)
            if self.tickets[n][0].takes_backfill and not self._is_kept_from_solos(party)
        ]
        playing = {id: key for request in requests for id, key in request.playing.items()}
        parties = [self.parties[n] for n in willing]
        for place, n in enumerate(willing):
            if listed := self.tickets[n][0].avoid:
                seated = {playing[id] for id in orjson.loads(listed) if id in playing}
                parties[place] = parties[place]._replace(avoid={*parties[place].avoid, *seated})
        rules = [[accepted[n] for n in willing] for accepted in self._agreements]
        vacancies = [self._vacancy(request) for request in requests]
        filled = fill_vacancies(vacancies, parties, rules, self.settings.policy, self.composition)
        for request, found in zip(requests, filled, strict=True):
            if found:
                draft = self._as_draft([[(willing[n], roles) for n, roles in found]])
                yield draft._replace(backfill=request.id)
        taken = {willing[n] for found in filled for n, _ in found}
        self.left = [n for n in self.left if n not in taken]

    def _vacancy(self, request: Request) -> Vacancy:
        choices = {0: self.region_bits.get(request.region)} if request.region else {}
        for rule, name in enumerate(self.attribute_waits, 1):
            if name in request.attributes:
                choices[rule] = request.attributes[name]  # type: ignore[assignment]
        return Vacancy(
            match=request.fixture,
            seats=request.seats,
            room=self.composition.room_beside(request.roles),
            rating=request.rating,
            waited_seconds=max(0, self.now - request.asked_at) / SECOND,
            playing=set(request.playing.values()),
            barred=request.ever_seated | self._players_in(request.avoid),
            choices=choices,
        )

    def _full_matches(self) -> list[Lineup]:
        parties, policy = [self.parties[n] for n in self.left], self.settings.policy
        least_sides = self.rules.sides.least
        if self.composition.has_roles:
            return compose(parties, policy, self.shape, least_sides, self.composition)
        if self.shape.players > 2:
            matches = group_up(parties, policy, self.shape, least_sides)
            return [[[(n, ()) for n in side] for side in sides] for sides in matches]
        seekers = [
            Seeker(players[0], rating, waited, min(last) if len(last) == 1 else None, avoid, near)
            for players, rating, waited, last, avoid, near, _ in parties
        ]
        return [[[(one, ())], [(other, ())]] for one, other in pair_up(seekers, policy)]

    def _as_drafts(self, lineups: list[Lineup], with_bots_from: int | None = None) -> list[Draft]:
        """The lineups number the tickets that were left, and theirs are left no longer."""
        left, drafts = self.left, []
        if len(left) < len(self.tickets):
            lineups = [[[(left[n], r) for n, r in side] for side in sides] for sides in lineups]
        for number, sides in enumerate(lineups):
            draft = self._as_draft(sides)
            if with_bots_from is not None and number >= with_bots_from:
                draft = draft._replace(bot_seats=self._bot_seats(sides) or None)
            drafts.append(draft)
        taken = {n for sides in lineups for side in sides for n, _ in side}
        self.left = [n for n in left if n not in taken]
        return drafts

    def _as_draft(self, sides: Lineup) -> Draft:
        names, numbers = self.composition.names, []
        tickets, players, side_numbers, parties = [], [], [], []
        for number, side in enumerate(sides):
            for n, _ in side:
                numbers.append(n)
                rows = self.tickets[n]
                # A party is called after its ticket, so one that joins later gets another label.
                party = f"ticket-{rows[0].id}" if len(rows) > 1 else None
                for row in rows:
                    tickets.append(row.id)
                    players.append(row.player_id)
                    side_numbers.append(number)
                    parties.append(party)
        roles = None
        if self.composition.has_roles:
            roles = [names[role] for side in sides for _, given in side for role in given]
        return Draft(
            tickets,
            players,
            side_numbers,
            self.shape.team_size,
            self.tickets[0][0].pool,
            best_region([self.latencies[n] for n in numbers]),
            roles,
            parties if any(parties) else None,
            self._agreed_attributes(numbers) if self.attribute_waits else None,
        )

    def _agreed_attributes(self, numbers: list[int]) -> dict[str, str] | None:
        agreed = {}
        oldest_first = sorted(numbers, key=lambda n: -self.parties[n].waited_seconds)
        for name, accepted in zip(self.attribute_waits, self._agreements[1:], strict=True):
            insisted = [values for n in numbers if (values := accepted[n])]
            wished = [self._attributes[n].get(name, ()) for n in oldest_first]
            if (value := agree_on(insisted, wished)) is not None:
                agreed[name] = value
        return agreed or None

    def _bot_seats(self, sides: Lineup) -> list[dict[str, str | None]]:
        return [
            {"team": team_name(number, self.shape.team_size), "role": role}
            for number, side in enumerate(sides)
            for role in self.composition.names_in(
                self.composition.side - sum(one_seat(r) for _, roles in side for r in roles)
            )
        ]
