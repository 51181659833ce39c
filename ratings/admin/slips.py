"""Likely mistakes in a typed match. The log would accept them, so staff are asked first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ratings.admin.resubmission import digest
from ratings.engine.rules import Rules
from ratings.engine.sides import Seat, sides_of
from ratings.messages.words import plural
from ratings.models import Player
from ratings.models.names import searchable

#: A player, and the team that was typed for them.
Member = tuple[Player, str | None]


class Question(NamedTuple):
    slips: list[str]
    answer: str  # what the form must post to go on, which holds for these slips alone
    is_answered: bool


def question_about(slips: list[str], posted: str | None) -> Question | None:
    answer = digest(slips)
    return Question(slips, answer, posted == answer) if slips else None


def slips_in(members: Sequence[Member], rules: Rules) -> list[str]:
    return [*_repeated_players(members), *_like_teams(members), *_wrong_shape(members, rules)]


def _repeated_players(members: Sequence[Member]) -> list[str]:
    return [
        f"{player.name_and_id} is in this match more than once, so it would not count."
        for player, seats in Counter(player for player, _ in members).items()
        if seats > 1
    ]


def _like_teams(members: Sequence[Member]) -> list[str]:
    spellings = defaultdict(list)
    for team in dict.fromkeys(team for _, team in members if team):
        spellings["".join(searchable(team).split())].append(f"“{team}”")
    return [
        f"{' and '.join(teams)} are spelt differently, so they would be different teams."
        for teams in spellings.values()
        if len(teams) > 1
    ]


def _wrong_shape(members: Sequence[Member], rules: Rules) -> list[str]:
    sides = [len(side.seats) for side in sides_of([Seat("", team=team) for _, team in members])]
    if rules.allows_shape(sides):
        return []
    sizes = " or ".join(map(str, sorted(set(sides))))
    return [
        f"This match has {plural(len(sides), 'side')} of {sizes}. The format rates "
        f"{rules.sides} equal sides of {rules.team_size}, so it would not count."
    ]
