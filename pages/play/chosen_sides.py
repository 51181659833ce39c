"""Who played, as the Record page's address holds it. Each tap on a name is a plain link."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any

from django.http import QueryDict
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from matchmaking.reporting.people import nameable_players, players_to_offer
from matchmaking.reporting.recording import Substitution
from pages.layout.namesakes import distinct_names
from pages.matches.explanations import period_of
from pages.play.stakes import is_past_pair_limit
from ratings.engine.rules import MAX_PARTICIPANTS, Span
from ratings.engine.vocabulary import Kind
from ratings.matches.uneven import how_to_count
from ratings.matches.wording import side_name
from ratings.models import Format, Player
from ratings.predicting.predictions import MOST_PREDICTED, Stakes, stakes_by_player

_SUBSTITUTION_FIELDS = ("substitute", "replaced", "percent")
_PERCENT = Span(1, 99)


def sheet_fields(sides: Sequence[Sequence[Player]], sizes: Sequence[int]) -> list[tuple[str, Any]]:
    """Even sides have one `size`, and uneven ones have one each."""
    given = sizes if len(set(sizes)) > 1 else sizes[:1]
    seats = [(f"side{n}", player.external_id) for n, side in enumerate(sides) for player in side]
    return [("sides", len(sides)), *(("size", size) for size in given), *seats]


def sheet_query(sides: Sequence[Sequence[Player]], sizes: Sequence[int]) -> str:
    return "?" + urlencode(sheet_fields(sides, sizes))


def _within(span: Span, typed: str, most: int) -> int:
    number = int(typed) if typed.isdecimal() and len(typed) < 5 else 0
    return max(span.least, min(number, span.most, most))


class Sheet:
    """The sides chosen so far, read from the query string and kept within the format's rules."""

    def __init__(
        self, format: Format, player: Player, is_keeper: bool, query: QueryDict, now: datetime
    ) -> None:
        self.format, self.player, self.is_keeper, self.now = format, player, is_keeper, now
        self.search, rules = query.get("q", "").strip(), format.rules
        largest = MAX_PARTICIPANTS // rules.sides.least
        typed = query.getlist("size")[: rules.sides.most if rules.allows_uneven_sides else 1]
        sizes = [_within(rules.team_size, size, largest) for size in typed or [""]]
        count = _within(rules.sides, query.get("sides", ""), MAX_PARTICIPANTS // max(sizes))
        self.sizes = (sizes + sizes[-1:] * count)[:count]
        named = [query.getlist(f"side{n}")[:size] for n, size in enumerate(self.sizes)]
        named[1] += query.getlist("against")[:1]
        if not (is_keeper and "sides" in query):
            named[0].insert(0, player.external_id)
        self.sides = self._seated(named)
        numbers = {str(n): n for n in range(count)} if rules.advantage else {}
        self.advantage = numbers.get(query.get("advantage", ""))
        self.substitutions = self._substituted(query) if self.takes_substitutes else []

    @property
    def takes_substitutes(self) -> bool:
        return self.filling is None and not self.format.rules.is_one_against_one

    def _substituted(self, query: QueryDict) -> list[Substitution]:
        """Each is a `substitute`, whom they `replaced`, and the `percent` that they played."""
        given = list(zip(*map(query.getlist, _SUBSTITUTION_FIELDS), strict=False))
        named = nameable_players(self.player).filter(external_id__among=[row[0] for row in given])
        free = {one.external_id: one for one in named if one not in self.players} if given else {}
        starters = {one.external_id: one for one in self.players}
        found = [
            Substitution(
                free.pop(coming), starters.pop(going), _within(_PERCENT, percent, 99) / 100
            )
            for coming, going, percent in given
            if coming in free and going in starters
        ]
        return found[: MAX_PARTICIPANTS - len(self.players)]

    @property
    def rosters(self) -> list[list[Player]]:
        """The sides, each with its substitutes after its starters."""
        return [
            [*side, *(one.substitute for one in self.substitutions if one.starter in side)]
            for side in self.sides
        ]

    @property
    def substitution_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "substitute": one.substitute,
                "starter": one.starter,
                "percent": round(100 * one.part),
                "stakes": self.stakes.get(one.substitute.external_id),
                "without": "?"
                + urlencode(self._fields_with([o for o in self.substitutions if o != one])),
            }
            for one in self.substitutions
        ]

    @property
    def all_fields(self) -> list[tuple[str, Any]]:
        return self._fields_with(self.substitutions)

    def _fields_with(self, substitutions: Sequence[Substitution]) -> list[tuple[str, Any]]:
        fields = self.fields + ([] if self.advantage is None else [("advantage", self.advantage)])
        for substitute, starter, part in substitutions:
            values = substitute.external_id, starter.external_id, round(100 * part)
            fields += zip(_SUBSTITUTION_FIELDS, values, strict=True)
        return fields

    @property
    def replaceable(self) -> list[tuple[str, str]]:
        """The IDs and names of the starters whom nobody has replaced yet."""
        replaced = {one.starter.external_id for one in self.substitutions}
        return [(id, name) for id, name in self._names.items() if id not in replaced]

    @property
    def on_the_bench(self) -> list[tuple[str, str]]:
        seated = list(chain(*self.rosters))
        players = players_to_offer(self.format, self.player, seated, self.search)
        return list(distinct_names({one.external_id: one.name for one in players}).items())

    def _seated(self, named: list[list[str]]) -> list[list[Player]]:
        """An old ID finds the player whom it was merged into. Nobody gets a second seat."""
        rows = Player.objects.filter(external_id__among=list(chain(*named)))
        keys = {row.external_id: row.merged_into_id or row.pk for row in rows}
        free = nameable_players(self.player).in_bulk(keys.values())
        return [
            [player for id in ids if (player := free.pop(keys.get(id, 0), None))][:size]
            for ids, size in zip(named, self.sizes, strict=True)
        ]

    @property
    def players(self) -> list[Player]:
        return list(chain(*self.sides))

    @property
    def fields(self) -> list[tuple[str, Any]]:
        return sheet_fields(self.sides, self.sizes)

    @property
    def uneven_advice(self) -> str | None:
        """How to count uneven sides, where the rules have teams of several sizes but do not."""
        rules = self.format.rules
        return how_to_count([*rules.team_size, *self.sizes[2:]], rules)

    @property
    def has_shapes(self) -> bool:
        rules = self.format.rules
        return any(span.least < span.most for span in (rules.sides, rules.team_size))

    @cached_property
    def filling(self) -> int | None:
        """The side that the next name joins, or None once all are full."""
        return next((n for n, size in enumerate(self.sizes) if len(self.sides[n]) < size), None)

    @property
    def question(self) -> str:
        if self.player not in self.sides[0]:
            return _("Who played on side {number}?").format(number=(self.filling or 0) + 1)
        return _("Who played against you?") if self.filling else _("Who played with you?")

    @property
    def offered(self) -> list[tuple[str, str]]:
        """Names, each with the query that seats its player."""
        players = players_to_offer(self.format, self.player, self.players, self.search)
        names = distinct_names({one.external_id: one.name for one in [*players, *self.players]})
        return [(names[player.external_id], self.query_with(player)) for player in players]

    def query_with(self, player: Player) -> str:
        sides = [[*s, player] if n == self.filling else s for n, s in enumerate(self.sides)]
        return sheet_query(sides, self.sizes)

    @property
    def side_names(self) -> list[str]:
        return [side_name(self._names[one.external_id] for one in side) for side in self.sides]

    @cached_property
    def _names(self) -> dict[str, str]:
        return distinct_names({player.external_id: player.name for player in self.players})

    @property
    def rows(self) -> list[tuple[list[dict[str, Any]], int]]:
        """Each side's chosen players, and how many it is to have."""
        return list(
            zip([list(map(self._row, side)) for side in self.sides], self.sizes, strict=True)
        )

    def _row(self, player: Player) -> dict[str, Any]:
        others = [[other for other in side if other != player] for side in self.sides]
        is_fixed = player == self.player and not self.is_keeper
        return {
            "name": self._names[player.external_id],
            "stakes": self.stakes.get(player.external_id),
            "without": "" if is_fixed else sheet_query(others, self.sizes),
        }

    @cached_property
    def why_uncounted(self) -> str:
        rules = self.format.rules
        if Kind.CUSTOM not in rules.counted_kinds:
            return _("This ladder's rules leave out recorded games.")
        keys = [player.pk for player in chain(*self.rosters)]
        limit = rules.pair_limit
        if limit and self.filling is None and is_past_pair_limit(self.format, keys, self.now):
            return ngettext(
                "These players have had the {count} that counts in {period}.",
                "These players have had the {count} that count in {period}.",
                limit.matches,
            ).format(count=limit.matches, period=period_of(limit))
        if self._predicted and all(one["win"] is None for one in self._predicted.values()):
            return _("This ladder's rules leave out a game between these players.")
        return ""

    @property
    def stakes(self) -> dict[str, Stakes]:
        return {} if self.why_uncounted else self._predicted

    @cached_property
    def _predicted(self) -> dict[str, Stakes]:
        if self.filling is not None or sum(map(len, self.rosters)) > MOST_PREDICTED:
            return {}
        return stakes_by_player(
            format=self.format,
            sides=[[player.external_id for player in side] for side in self.rosters],
            now=self.now,
            advantage=self.advantage,
            kind=Kind.CUSTOM.value,
            substitutes=[one.substitute.external_id for one in self.substitutions],
            parts={
                player.external_id: part
                for one in self.substitutions
                for player, part in one.parts.items()
            },
        )
