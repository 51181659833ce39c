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


def _faults_of(
    seat: FixtureSeat, earlier: Sequence[FixtureSeat], everyone: Sequence[FixtureSeat], rules: Rules
) -> Iterator[tuple[str, Message]]:
    if any(other.player_id == seat.player_id for other in earlier):
        yield "player", Message("seated_twice", "is already in this match")
    has_teams = any(one.team for one in everyone)
    # Without teams, the players may be waiting for a draft to deal them into sides.
    most = MAX_PARTICIPANTS
    if rules.is_one_against_one or not has_teams:
        most = min(most, rules.sides.most * rules.team_size.most)
    if len(earlier) >= most:
        yield "player", Message("roster_is_full", "is one too many: the most is {most}", most=most)
    if seat.substitute and not any(
        o.team == seat.team and o.team and not o.substitute for o in everyone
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
