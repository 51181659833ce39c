"""Likely mistakes in a typed match. The log would accept them, so staff are asked first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ratings.admin.resubmission import digest
from ratings.engine.eligibility import has_rated_shape
from ratings.engine.rules import Rules
from ratings.engine.sides import Seat, contradictions_in, sides_of
from ratings.matches.scores import Scored, first_upset
from ratings.matches.uneven import how_to_count
from ratings.matches.wording import side_name
from ratings.messages.words import plural
from ratings.models import Player
from ratings.models.names import searchable

#: A player, and what was typed for them: any of a participant's fields.
Member = tuple[Player, Mapping[str, Any]]


class SlipCheck(NamedTuple):
    slips: list[str]
    answer: str  # what the form must post to go on, which holds for these slips alone
    is_answered: bool


def question_about(slips: list[str], posted: str | None) -> SlipCheck | None:
    answer = digest(slips)
    return SlipCheck(slips, answer, posted == answer) if slips else None


def slips_in(members: Sequence[Member], rules: Rules) -> list[str]:
    return [
        *_repeated_players(members),
        *_like_teams(members),
        *_wrong_shape(members, rules),
        *_scores_against_result(members),
    ]


def _repeated_players(members: Sequence[Member]) -> list[str]:
    return [
        f"{player.name_and_id} is in this match more than once, so it would not count."
        for player, seats in Counter(player for player, _ in members).items()
        if seats > 1
    ]


def _like_teams(members: Sequence[Member]) -> list[str]:
    spellings = defaultdict(list)
    for team in dict.fromkeys(typed["team"] for _, typed in members if typed.get("team")):
        spellings["".join(searchable(team).split())].append(f"“{team}”")
    return [
        f"{' and '.join(teams)} are spelt differently, so they would be different teams."
        for teams in spellings.values()
        if len(teams) > 1
    ]


def _wrong_shape(members: Sequence[Member], rules: Rules) -> list[str]:
    sides = sides_of(_seats_of(members))
    if has_rated_shape(sides, rules):
        return []
    starters = [side.starters for side in sides]
    if rules.allows_shape(starters):
        return ["A format of one against one rates no substitute, so this match would not count."]
    sizes = " or ".join(map(str, sorted(set(starters))))
    kind = "sides" if rules.allows_uneven_sides else "equal sides"
    slip = (
        f"This match has {plural(len(sides), 'side')} of {sizes}. The format rates "
        f"{rules.sides} {kind} of {rules.team_size}, so it would not count."
    )
    return [f"{slip} {advice}" if (advice := how_to_count(starters, rules)) else slip]


def _seats_of(members: Sequence[Member]) -> list[Seat]:
    return [
        Seat(
            typed.get("result") or "",
            team=typed.get("team"),
            place=typed.get("place"),
            substitute=typed.get("substitute"),
            part=typed.get("part"),
        )
        for _, typed in members
    ]


def _scores_against_result(members: Sequence[Member]) -> list[str]:
    seats = _seats_of(members)
    if any(contradictions_in(seats)):  # Those are refused, with their own message.
        return []
    scored = []
    for side in sorted(sides_of(seats), key=lambda side: side.place):
        scores: set[Any] = {members[n][1].get("score") for n in side.seats} - {None}
        # Whoever left loses, even from in front.
        if len(scores) == 1 and not any(seats[n].has_left for n in side.seats):
            name = side_name(members[n][0].name_and_id for n in side.seats)
            scored.append(Scored(name, side.place, scores.pop()))
    if not (upset := first_upset(scored)):
        return []
    one, other = upset
    return [
        f"{one.name} would beat {other.name} with the lower score, "
        f"{one.score:.15g} against {other.score:.15g}."
    ]
