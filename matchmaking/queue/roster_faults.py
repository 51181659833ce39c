"""What is wrong with a roster that a server gives, which no result could make good."""

from collections.abc import Iterator, Sequence

from ratings.engine.rules import MAX_PARTICIPANTS, Rules
from ratings.messages.message import Message, Named
from ratings.models.fixtures import FixtureSeat


def contradictions_among(
    rules: Rules, seated: Sequence[FixtureSeat], new: Sequence[FixtureSeat]
) -> Iterator[tuple[int, str, Message]]:
    """Each with the number of the newcomer, and their field."""
    everyone = [*seated, *new]
    for number, seat in enumerate(new):
        for field, message in _faults_of(seat, everyone[: len(seated) + number], everyone, rules):
            yield number, field, message


def awaits_draft(rules: Rules, roster: Sequence[FixtureSeat]) -> bool:
    """Whether it is left to the result to deal these players into teams."""
    return rules.team_size.most > 1 and not any(seat.team for seat in roster)


def _faults_of(
    seat: FixtureSeat, earlier: Sequence[FixtureSeat], everyone: Sequence[FixtureSeat], rules: Rules
) -> Iterator[tuple[str, Message]]:
    if any(other.player_id == seat.player_id for other in earlier):
        yield "player", Message("seated_twice", "is already in this match")
    has_teams = any(one.team for one in everyone)
    is_draft = awaits_draft(rules, everyone)
    most, counted = MAX_PARTICIPANTS, earlier
    if len(earlier) < most and (rules.is_one_against_one or not has_teams):
        most = min(most, rules.sides.most * rules.team_size.most)
        if is_draft:
            # Only starters have a seat of their own.
            counted = [] if seat.substitute else [one for one in earlier if not one.substitute]
    if len(counted) >= most:
        yield "player", Message("roster_is_full", "is one too many: the most is {most}", most=most)
    if seat.substitute and not any(
        o.team == seat.team and (o.team or is_draft) and not o.substitute for o in everyone
    ):
        message = Message(
            "substitute_replaces_nobody",
            "needs the {team} of the player whom they replace",
            team=Named("team"),
        )
        yield "substitute", message
    if has_teams:
        yield from _faults_of_team(seat, earlier, rules)


def _faults_of_team(
    seat: FixtureSeat, earlier: Sequence[FixtureSeat], rules: Rules
) -> Iterator[tuple[str, Message]]:
    mates = [other for other in earlier if seat.team and other.team == seat.team]
    if not mates and len({other.team or other.player_id for other in earlier}) >= rules.sides.most:
        message = Message(
            "roster_has_too_many_sides",
            "must be one of the match's teams, as this format has at most {most} sides",
            most=rules.sides.most,
        )
        yield "team", message
    if not seat.substitute and sum(not mate.substitute for mate in mates) >= rules.team_size.most:
        message = Message(
            "side_is_full",
            "has no seat left, as a side here has at most {most}: only a substitute can join",
            most=rules.team_size.most,
        )
        yield "team", message
    rivals = [other for other in earlier if not seat.team or other.team != seat.team]
    if seat.party and any(rival.party == seat.party for rival in rivals):
        yield "party", Message("party_on_two_sides", "has a member on another side")
