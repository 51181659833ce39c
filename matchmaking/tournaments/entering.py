"""Who is in a tournament: entries, presence, withdrawals, byes, seeds and who is kept apart."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import pairwise

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from matchmaking.conduct.bans import check_not_banned
from matchmaking.reporting.people import create_guest
from matchmaking.tournaments.advancing import check_not_finished, holding, take_out
from matchmaking.tournaments.models import Entrant, Member, Status, System, Tournament
from matchmaking.tournaments.scoreboard import EntrantRow, Scoreboard, entrants_of, no_such_entrant
from matchmaking.tournaments.setup import MAX_ENTRANTS, MAX_ROUNDS, Name, check_team_size
from matchmaking.tournaments.systems.qualifying import seed_qualifiers
from matchmaking.tournaments.systems.sheet import Outcome
from ratings import db
from ratings.matches.schema import Input
from ratings.messages.refusals import Conflict, Forbidden, NotFound, Refusal
from ratings.messages.validation import validated
from ratings.models import Format, Player
from ratings.players.identities import check_not_erased, find_players, no_such_player
from ratings.predicting.contenders import known_records

_SEEDS = db.Bulk(Entrant, "id seed")


class _Team(Input):
    name: Name | None


def enter(
    tournament: Tournament,
    players: Sequence[Player],
    *,
    now: datetime,
    name: str | None = None,
    present: bool | None = None,
) -> tuple[Entrant, bool]:
    """The entrant, and whether it is new. Entering one who has withdrawn brings them back."""
    with holding(tournament, now):
        return _enter(tournament, players, now, name, present)


def sign_up(
    tournament: Tournament,
    player: Player,
    *,
    now: datetime,
    teammates: Sequence[Player] = (),
    name: str | None = None,
) -> Entrant:
    """A member enters themselves. Only a club night lets them once it has begun."""
    with holding(tournament, now):
        if not takes_sign_ups(tournament):
            raise Forbidden("sign_up_closed", _("Ask the organiser to enter you."))
        return _enter(tournament, [player, *teammates], now, name, None)[0]


def takes_sign_ups(tournament: Tournament) -> bool:
    is_club_night = (tournament.system, tournament.status) == (System.SOCIAL, Status.RUNNING)
    return tournament.sign_up and (tournament.status == Status.REGISTERING or is_club_night)


def enter_guest(tournament: Tournament, name: str, *, actor: str, now: datetime) -> Entrant:
    """A new player with no account, who is present. Call it outside any transaction."""
    with db.lock("guests"), holding(tournament, now):
        guest = create_guest(format=tournament.format, name=name, actor=actor, now=now)
        return _enter(tournament, [guest], now, None, True)[0]


def withdraw(tournament: Tournament, entrant: int, *, now: datetime) -> None:
    """Their results stay. They forfeit any open match, and all that a schedule still has."""
    with holding(tournament, now):
        if not get_entrant(tournament, entrant).is_withdrawn:
            check_not_finished(tournament)
            take_out(tournament, [entrant])


def set_present(
    tournament: Tournament, entrants: Collection[int], present: bool, *, now: datetime
) -> None:
    """Only those present are paired. One who missed the start comes in as a late entry."""
    with holding(tournament, now):
        check_not_finished(tournament)
        for entrant in [get_entrant(tournament, key) for key in entrants]:
            entrant.is_present = present
            entrant.save(update_fields=["is_present"])
            _join_field(tournament, entrant)


def set_byes(
    tournament: Tournament, entrant: int, rounds: Collection[int], *, now: datetime
) -> None:
    """All the rounds that they ask to miss. In a Swiss, those may include rounds already missed."""
    with holding(tournament, now):
        check_not_finished(tournament)
        asking = get_entrant(tournament, entrant)
        if tournament.is_knockout:
            raise Conflict("bye_in_knockout", _("Nobody can miss a round of a knockout."))
        last = tournament.rounds or max(MAX_ROUNDS, 2 * tournament.entrants.count())
        if not all(1 <= round <= last for round in rounds):
            raise Refusal(
                "no_such_round", _("Choose rounds from 1 to {last}."), last=last, field="byes"
            )
        past = {round for round in {*rounds} ^ {*asking.byes} if round <= tournament.round}
        for round in sorted(past):
            _change_past_bye(tournament, asking, round, round in rounds)
        asking.byes = sorted(set(rounds))
        asking.save(update_fields=["byes"])


def keep_apart(tournament: Tournament, groups: Sequence[Collection[int]], *, now: datetime) -> None:
    """From the next pairing on, no two entrants of a group meet. It replaces the earlier groups."""
    with holding(tournament, now):
        if groups and tournament.system not in (System.SWISS, System.SOCIAL):
            raise Conflict(
                "cannot_keep_apart", _("Only a Swiss or a club night can keep entrants apart.")
            )
        if sum(map(len, groups)) > 2 * MAX_ENTRANTS:
            raise Refusal(
                "too_many_kept_apart",
                _("The groups can hold at most {most} names in all."),
                most=2 * MAX_ENTRANTS,
                field="groups",
            )
        board = Scoreboard(tournament)
        keys = [sorted({board.entrant(key).id for key in group}) for group in groups]
        tournament.apart = [group for group in keys if len(group) > 1]
        tournament.save(update_fields=["apart"])


def set_seeds(tournament: Tournament, order: Sequence[int], *, now: datetime) -> None:
    """These come first, and the rest follow by rating. A knockout can change until a result."""
    with holding(tournament, now):
        board = Scoreboard(tournament)
        first = dict.fromkeys(board.entrant(key).id for key in order)
        if tournament.status == Status.REGISTERING:
            tournament.entrants.update(seed=None)
            store_seeds(list(first))
            return
        if not tournament.is_knockout or any(one.has_result for one in board.pairings.values()):
            raise Conflict("too_late_to_seed", _("It is too late to change the seeds."))
        rest = sorted(board.field, key=lambda one: (-one.rating, one.id))
        field = first | dict.fromkeys(one.id for one in rest)
        store_seeds([key for key in field if key in board.seeds])


def take_qualifiers(
    tournament: Tournament, groups: Sequence[Tournament], *, top: int, now: datetime
) -> list[tuple[Tournament, list[EntrantRow]]]:
    """Its entrants become the best of each group, seeded. They replace any that it had.

    Returns each group that had a tie for its last place, with those whom their seeds left out.
    """
    with holding(tournament, now):
        if tournament.status != Status.REGISTERING:
            raise Conflict("qualifiers_too_late", _("This tournament has begun already."))
        qualified: dict[int, EntrantRow] = {}
        best, ties = [], []
        for group in dict.fromkeys(groups):
            group.refresh_from_db()
            if group.status != Status.FINISHED:
                raise Conflict(
                    "group_not_over", _("{name} is not over yet."), name=str(group), field="groups"
                )
            rows = [row for row in Scoreboard(group).standings if not row.entrant.is_withdrawn]
            qualified |= {row.entrant.id: row.entrant for row in rows[:top]}
            best.append([row.entrant.id for row in rows[:top]])
            if level := [row.entrant for row in rows[top:] if row.rank == rows[top - 1].rank]:
                ties.append((group, level))
        if len(qualified) > MAX_ENTRANTS:
            raise _too_many()
        tournament.entrants.all().delete()
        order = []
        for one in map(qualified.__getitem__, seed_qualifiers(best)):
            players = [Player(external_id=player.id) for player in one.players]
            order.append(_enter(tournament, players, now, one.team_name, True)[0].pk)
        store_seeds(list(dict.fromkeys(order)))
        tournament.qualified_from = [group.slug for group in dict.fromkeys(groups)]
        tournament.sign_up = False  # Whoever went out in a group must not simply enter.
        tournament.save(update_fields=["qualified_from", "sign_up"])
    return ties


def get_entrant(tournament: Tournament, key: int) -> Entrant:
    if entrant := tournament.entrants.filter(pk=key).first():
        return entrant
    raise no_such_entrant()


def store_seeds(order: Sequence[int]) -> None:
    _SEEDS.update([(key, seed) for seed, key in enumerate(order, 1)])


def ladder_ratings(format: Format, teams: Sequence[Sequence[int]]) -> list[int]:
    """The mean of each team's all-time ratings today."""
    records = known_records(format, [player for team in teams for player in team])
    start = format.rules.start_rating
    return [
        round(sum(records[one].rating if one in records else start for one in team) / len(team))
        for team in teams
    ]


def _enter(
    tournament: Tournament,
    given: Sequence[Player],
    now: datetime,
    name: str | None,
    present: bool | None,
) -> tuple[Entrant, bool]:
    check_not_finished(tournament)
    name = validated(_Team, {"name": name or None}).name
    players = _eligible(tournament, given, now)
    _check_size(tournament, len(players))
    entrant = _earlier_entry(tournament, players)
    if is_new := entrant is None:
        if tournament.entrants.count() >= MAX_ENTRANTS:
            raise _too_many()
        [rating] = ladder_ratings(tournament.format, [[player.pk for player in players]])
        entrant = Entrant(tournament=tournament, rating=rating, is_present=not tournament.check_in)
    assert entrant
    entrant.name = name if name and len(players) > 1 else entrant.name
    entrant.is_present = entrant.is_present if present is None else present
    entrant.is_withdrawn = False
    entrant.save()
    if is_new:
        Member.objects.bulk_create(Member(entrant=entrant, player=player) for player in players)
    _join_field(tournament, entrant)
    return entrant, is_new


def _eligible(tournament: Tournament, given: Sequence[Player], now: datetime) -> list[Player]:
    """The players as they are now, held so that none is merged or erased meanwhile."""
    found = find_players([player.external_id for player in given])
    rows = Player.objects.in_bulk([one.id for one in found.values()])
    for player in given:
        if player.external_id not in found:
            raise NotFound.saying(no_such_player(player.external_id), field="players")
    players = [rows[found[player.external_id].id] for player in given]
    if len(set(players)) < len(players):
        raise Refusal("entered_player_twice", _("A player is named twice."), field="players")
    for player in players:
        check_not_erased(player)
        check_not_banned(tournament.format.game_id, player.pk, player, now)
    return players


def _check_size(tournament: Tournament, size: int) -> None:
    if tournament.team_size is None:
        check_team_size(tournament.format, size, "players")
        tournament.team_size = size
        tournament.save(update_fields=["team_size"])
    wanted = 1 if tournament.system == System.SOCIAL else tournament.team_size
    if size != wanted:
        raise Refusal(
            "wrong_entrant_size",
            ngettext(
                "An entrant here is {count} player.", "An entrant here is {count} players.", wanted
            ),
            count=wanted,
            field="players",
        )


def _earlier_entry(tournament: Tournament, players: Sequence[Player]) -> Entrant | None:
    """The entry of exactly these players, if there is one. None of them may be in another."""
    entries = Member.objects.filter(entrant__tournament=tournament, player__in=players)
    same = None
    for member in entries.select_related("entrant", "player").order_by(
        "entrant__is_withdrawn", "pk"
    ):
        team = member.entrant.members.values_list("player", flat=True)
        if set(team) == {player.pk for player in players}:
            same = same or member.entrant
        elif not member.entrant.is_withdrawn:
            raise Conflict(
                "already_in_a_team",
                _("{name} is already in another team."),
                name=member.player,
                field="players",
            )
    return same


def _join_field(tournament: Tournament, entrant: Entrant) -> None:
    """Seed a late entry: in a Swiss by rating if the others are, and otherwise last."""
    if tournament.status == Status.REGISTERING or entrant.seed or not entrant.is_present:
        return
    field = [one for one in entrants_of(tournament).values() if one.seed]
    place = len(field)
    if tournament.system == System.SWISS and all(a.rating >= b.rating for a, b in pairwise(field)):
        place = sum(one.rating >= entrant.rating for one in field)
    order = [one.id for one in field]
    store_seeds([*order[:place], entrant.pk, *order[place:]])
    entrant.seed = place + 1
    if tournament.is_knockout and Scoreboard(tournament).to_undo():
        raise Conflict(
            "no_place_in_bracket", _("The bracket has no place left that is still open.")
        )


def _change_past_bye(tournament: Tournament, entrant: Entrant, round: int, is_wanted: bool) -> None:
    pairings = tournament.pairings.filter(round=round)
    theirs = next((one for one in pairings if entrant.pk in one.first + one.second), None)
    if is_wanted and theirs:
        raise Conflict(
            "bye_when_paired",
            _("They are paired in round {round}. Mark them absent and change that round first."),
            round=round,
            field="byes",
        )
    if is_wanted and tournament.system == System.SWISS and entrant.seed:
        tournament.pairings.create(round=round, first=[entrant.pk], outcome=Outcome.REQUESTED_BYE)
    elif theirs and theirs.outcome == Outcome.REQUESTED_BYE:
        theirs.delete()


def _too_many() -> Conflict:
    return Conflict(
        "too_many_entrants",
        _("A tournament takes at most {most} entrants."),
        most=f"{MAX_ENTRANTS:,}",
    )
