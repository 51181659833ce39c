"""Where one visitor stands with a format's queue, for the Play page."""

import json
import zlib
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.utils.http import urlencode
from django.utils.translation import gettext as _

from matchmaking.conduct.bans import ban_on
from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import Ban, PartyMember, PlayerReport, QueueSettings, Ticket
from matchmaking.models.reports import Decision
from matchmaking.queue.admission import fixtures_holding, may_use_play
from matchmaking.queue.parties import members_of, party_of
from matchmaking.queue.reading import describe_ticket
from matchmaking.queue.ready_check import must_wait_until
from matchmaking.queue.tickets import current_ticket
from matchmaking.reporting.endings import sides_from
from matchmaking.reporting.steps import report_of
from matchmaking.reporting.wording import awaited_in_words, ending_in_words
from pages.matches.explanations import period_of
from pages.play.stakes import is_past_pair_limit, records_of, stakes_in
from ratings.engine.records import Record
from ratings.engine.tiers import Badges
from ratings.engine.vocabulary import Kind
from ratings.matches.reading import describe_fixtures
from ratings.matches.shapes import ParticipantView
from ratings.matches.wording import side_name
from ratings.messages.words import kind_name, series
from ratings.models import Format, Participant, Player
from ratings.models.fixtures import Fixture, FixtureSeat

#: How long the page goes on saying what became of a ticket that found no match.
_NEWS_FOR = timedelta(minutes=10)


class Lobby:
    """What the page shows one visitor. A poll reads only the little that it needs."""

    def __init__(
        self, format: Format, player: Player | None, now: datetime, token: str = ""
    ) -> None:
        """`token` is from the invitation link that they followed."""
        self.format, self.player, self.now, self.token = format, player, now, token
        self.settings = QueueSettings.of(format)
        self.shape = self.settings.shape_under(format.rules)
        self.held = current_ticket(format, player) if player else None
        self.fixture = self.held.fixture if self.held else None
        self.ticket = describe_ticket(self.held, now) if self.held else None
        self.match = self.ticket["match"] if self.ticket else None
        if player and (not self.held or self.held.ended_at):
            self._follow_roster(player)

    def _follow_roster(self, player: Player) -> None:
        """A server can release them from their ticket's match, or seat them without a ticket."""
        if self.match and self.match["status"] == "open":
            own = (one for one in self._participants if one["player"] == player.external_id)
            if not any(one["released"] for one in own):
                return
            self.held = self.ticket = self.fixture = self.match = None
        holding = fixtures_holding(player.pk, self.format.game_id).filter(format=self.format)
        if fixture := holding.first():
            self.fixture = fixture
            [self.match] = describe_fixtures(self.format, [fixture], with_metadata=True)

    @cached_property
    def stage(self) -> str:
        if self.held and self.held.status in (Ticket.Status.WAITING, Ticket.Status.PROPOSED):
            return self.held.status
        if not self.match or self.match["status"] != "open":
            return "idle"
        if not self.report:
            return "playing"
        return "answering" if self.roster[self._seat].is_awaited else "reported"

    @cached_property
    def state(self) -> str:
        """What else, beside the stage, makes a poll reload the page when it changes."""
        unusual = {
            "paused": self.settings.paused,
            "closed": self.may_choose and (self.ban or self.waits_until),
            "restricted": self.may_choose and self.is_restricted,
            "accepted": self.stage == "proposed" and self.held and self.held.answer,
            "call-off": self.stage != "idle" and self.calling_off,
        }
        parts = [name for name, holds in unusual.items() if holds]
        parts += (f"{member.pk}{''.join(member.roles or ())}" for member in self.party)
        # After a requeue, the next match can reach the same stage between two polls.
        if self.fixture:
            parts.append(f"{self.fixture.pk}-{self.fixture.state}")
            released = [one["released"] for one in self._participants]
            parts.append(str(zlib.crc32(repr((released, self.connection)).encode())))
        elif self.held and self.stage == "proposed":
            parts.append(str(self.held.proposal))
        return ".".join(parts)

    @property
    def mode(self) -> str:
        """The name of the kind of match that they are queued for."""
        return kind_name(self.ticket["mode"]) if self.ticket else ""

    @property
    def kind(self) -> str:
        return kind_name(self.match["kind"]) if self.match else ""

    @property
    def poll(self) -> str:
        return "?" + urlencode({"stage": self.stage, "state": self.state})

    @property
    def may_choose(self) -> bool:
        """Whether they may queue. A player who has reported need not wait for the answer."""
        return self.stage in ("idle", "reported")

    @cached_property
    def party(self) -> list[PartyMember]:
        return party_of(self.format, self.player) if self.player else []

    @cached_property
    def role_choices(self) -> list[tuple[str, bool]]:
        """Each of the queue's roles, and whether the visitor chose it last time."""
        membership = next((member for member in self.party if member.player == self.player), None)
        earlier = self.held if self.may_search else membership
        chosen = (earlier.roles if earlier else None) or ()
        names = self.settings.composition_under(self.format.rules).names
        return [(name, name in chosen) for name in names if name]

    @property
    def role_seats(self) -> str:
        """Such as "1 × tank, 2 × other". It is empty for a queue without roles."""
        side = self.settings.composition_under(self.format.rules)
        seats = zip(side.names, side.seats, strict=True)
        return series([f"{count} × {name}" for name, count in seats if name])

    @property
    def attributes(self) -> list[tuple[str, str]]:
        return list((self.fixture.attributes or {}).items()) if self.fixture else []

    @property
    def connection(self) -> list[tuple[str, str]]:
        """Where to play, as the server put it. A value that is not text is shown as JSON."""
        details = (self.match["connection"] if self.match else None) or {}
        return [
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in details.items()
        ]

    @property
    def bot_count(self) -> int:
        return len(self.fixture.bot_seats or ()) if self.fixture else 0

    @cached_property
    def invitation(self) -> list[PartyMember]:
        invited = members_of(self.format, self.token) if self.token else []
        return [] if invited == self.party else invited

    @property
    def shows_party(self) -> bool:
        """During a search or a match, only a party or an invitation to one is worth the room."""
        return bool(self.may_choose or self.party or self.token) and self.is_known and not self.ban

    @property
    def may_search(self) -> bool:
        return not self.party or self.party[0].player == self.player

    @cached_property
    def is_known(self) -> bool:
        if not self.player:
            return self.format.rules.run_by == "members"
        return may_use_play(self.format, self.player)

    @cached_property
    def ban(self) -> Ban | None:
        return ban_on(self.format.game_id, self.player.pk, self.now) if self.player else None

    @cached_property
    def waits_until(self) -> datetime | None:
        return must_wait_until(self.format, self.player.pk, self.now) if self.player else None

    @property
    def seconds_to_accept(self) -> int:
        accept_by = (self.held.accept_by if self.held else None) or self.now
        return max(0, round((accept_by - self.now).total_seconds()))

    @cached_property
    def report(self) -> PlayerReport | None:
        return report_of(self.fixture) if self.fixture else None

    @property
    def confirmed_fixture(self) -> Fixture | None:
        """Their last, if it ended as reported. The page says so, and the inbox need not."""
        return self.fixture if self.report and self.report.status == Decision.CONFIRMED else None

    @cached_property
    def roster(self) -> list[FixtureSeat]:
        return list(self.fixture.seats.select_related("player")) if self.fixture else []

    @property
    def reporter(self) -> Player | None:
        return self.report.reporter if self.report else None

    @property
    def reported_result(self) -> str:
        return self.roster[self._seat].result

    @property
    def reported_ending(self) -> str:
        return ending_in_words(self.roster)

    @property
    def awaited(self) -> str:
        return awaited_in_words(self.roster)

    @cached_property
    def calling_off(self) -> set[int]:
        return {seat.seat for seat in self.roster if seat.calls_off}

    @property
    def has_called_off(self) -> bool:
        return any(member["seat"] in self.calling_off for member in self.sides[0]["members"])

    @property
    def own_seat(self) -> ParticipantView:
        return self._participants[self._seat]

    @cached_property
    def sides(self) -> list[dict[str, Any]]:
        """The visitor's own comes first. `number` is each one's order in the match."""
        seats = [
            {"seat": seat, **participant, **self._standing(record)}
            for seat, (participant, record) in enumerate(
                zip(self._participants, self._records, strict=True)
            )
        ]
        sides = sides_from([participant["team"] for participant in self._participants])
        return [
            {
                "number": number,
                "name": side_name(self._participants[seat]["name"] for seat in side),
                "members": [seats[seat] for seat in side],
            }
            for number, side in sorted(enumerate(sides), key=lambda s: self._seat not in s[1])
        ]

    @property
    def opponents(self) -> str:
        return series([side["name"] for side in self.sides[1:]] or [_("bots")])

    @property
    def has_news(self) -> bool:
        return bool(self.held and self.held.ended_at and self.now - self.held.ended_at < _NEWS_FOR)

    @cached_property
    def is_restricted(self) -> bool:
        conduct = self.player and conduct_in(self.format.game_id, self.player.pk, self.now)
        return bool(conduct and conduct.restricted_until)

    @property
    def counts_casual(self) -> bool:
        return Kind.CASUAL in self.format.rules.counted_kinds

    @property
    def waiting_count(self) -> int:
        return Ticket.objects.waiting().filter(format=self.format).count()

    @property
    def search_range(self) -> tuple[int, int] | None:
        if not self.ticket or self.ticket["overdue"]:
            return None
        rating, tolerance = self.ticket["rating"], self.ticket["tolerance"]
        return max(self.format.rules.floor, rating - tolerance), rating + tolerance

    @cached_property
    def own(self) -> dict[str, Any]:
        if not self.player:
            return self._standing(Record(self.format.rules.start_rating))
        return self._standing(records_of(self.format, [self.player.pk])[0])

    @cached_property
    def is_past_pair_limit(self) -> bool:
        return is_past_pair_limit(self.format, self._players, self.now)

    @property
    def pair_limit_period(self) -> str:
        limit = self.format.rules.pair_limit
        return period_of(limit) if limit else ""

    @property
    def roster_has_changed(self) -> bool:
        return any(one["substitute"] or one["released"] for one in self._participants)

    @property
    def stakes(self) -> dict[str, Any] | None:
        """What each result would do to the all-time rating, if the match can count."""
        if not self.match or self.bot_count or self.roster_has_changed or self.is_past_pair_limit:
            return None
        return stakes_in(self.format, self.match, self._records, self._seat, self.now)

    @property
    def _participants(self) -> list[ParticipantView]:
        return self.match["participants"] if self.match else []

    @cached_property
    def _players(self) -> list[int]:
        """In the order of the match's participants, which a server's result may have changed."""
        if not (self.fixture and self.fixture.match_id):
            return [seat.player_id for seat in self.roster]
        seats = Participant.objects.filter(match=self.fixture.match_id).order_by("seat")
        return list(seats.values_list("player", flat=True))

    @cached_property
    def _records(self) -> list[Record]:
        return records_of(self.format, self._players)

    @cached_property
    def _seat(self) -> int:
        return (
            self._players.index(self.player.pk)
            if self.player and self.player.pk in self._players
            else 0
        )

    def _standing(self, record: Record) -> dict[str, Any]:
        badges = Badges(self.format.rules)
        division = badges.earned(record.rating, record.played) if record.played else None
        return {"rating": record.rating, "division": division}
