"""All that can be done to a club's fixtures.

A step is prepared from what the database holds now, as a form is opened, and is taken later. So
taking one again, or after others, is a repeated or a stale form.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone
from django.utils.http import urlencode

from matchmaking import tasks
from matchmaking.models import Ban, OpenMatch, PlayerReport, Ticket
from matchmaking.tournaments.models import Pairing
from matchmaking.tournaments.systems.sheet import FORFEITS, PLAYED
from matchmaking.tournaments.tasks import advance_tournaments
from ratings.models import Match, Player
from ratings.models.fixtures import Fixture, State
from tests.admin_actions import list_url
from tests.matchmaking.lives.club import PAGES

_BUTTONS = [
    *({"claim": claim} for claim in ("won", "won", "lost", "opponent_left")),
    *({name: ""} for name in ("confirm", "dispute", "dispute", "call_off", "take_back")),
]


class Step(NamedTuple):
    take: Callable
    about: object  # for the log
    actor: Player | None = None  # the member who takes it


# Members, on pages


def queue(club):
    def join_and_wait():
        for player in players:
            club.browser(player).post(f"{PAGES}play/", {"join": "ranked"})
        Ticket.objects.waiting().update(waiting_since=timezone.now() - timedelta(minutes=5))
        tasks.pair_queues()

    players = club.lineup(mostly_free=True)
    return Step(join_and_wait, players)


def record(club):
    players = club.lineup()
    players[-1] = club.guest() if club.dice.random() < 0.2 else players[-1]
    return _record(club, players)


def record_the_same(club):
    """Asked "this game, or another?", the member says that it is this one."""
    match_id, seats = club.contest()
    players = [seat.player for seat in sorted(seats, key=lambda seat: seat.team or "")]
    return _record(club, players[:: club.dice.choice([1, -1])], same_as=match_id)


def _record(club, players, **answer):
    form = {"token": next(club.serial), "claim": club.dice.choice(["won", "won", "lost"])}
    known = [model.objects.values_list("external_id", flat=True) for model in (Fixture, Match)]
    form["other_than"] = sorted({*known[0], *known[1]})
    form |= answer
    sides = [(f"side{n // club.team_size}", one.external_id) for n, one in enumerate(players)]
    send = partial(club.browser(players[0]).post, f"{PAGES}record/?{urlencode(sides)}", form)
    return Step(send, (players, answer), players[0])


def challenge(club):
    def offer_and_record():
        club.browser(players[0]).post(f"{PAGES}challenges/", {"opponent": players[-1].external_id})
        return recording.take()

    recording = _record(club, players := club.lineup())
    return recording._replace(take=offer_and_record)


def press(club):
    match_id, seats = club.contest()
    who, form = club.dice.choice(seats).player, {"match": match_id, **club.dice.choice(_BUTTONS)}
    return Step(lambda: club.browser(who).post(f"{PAGES}play/", form), form, who)


def dispute_a_plain_result(club):
    """It has no fixture until then."""

    def report_and_dispute():
        club.call("post", "matches", {"id": match_id, "participants": seats})
        return club.browser(players[0]).post(f"{PAGES}play/", {"match": match_id, "dispute": ""})

    players, match_id = club.lineup(), f"plain{next(club.serial)}"
    seats = [
        seat | {"result": "win" if seat["team"] == "2" else "loss"}
        for seat in _in_teams(club, players)
    ]
    return Step(report_and_dispute, match_id, players[0])


# The game's server, through the API


def _call(club, method, path, body=None):
    return Step(partial(club.call, method, path, body), (path, body))


def _in_teams(club, players):
    return [
        {"player": one.external_id, "team": str(n // club.team_size + 1)}
        for n, one in enumerate(players)
    ]


def open_match(club):
    seats = _in_teams(club, club.lineup(mostly_free=True))
    body = {"id": f"own{next(club.serial)}", "participants": seats}
    return _call(club, "post", "open-matches", body)


def substitute(club):
    match_id, seats = club.contest()
    body = {
        "player": club.lineup(mostly_free=True)[0].external_id,
        "team": seats[0].team,
        "substitute": True,
    }
    return _call(club, "post", f"open-matches/{match_id}/seats", body)


def release(club):
    match_id, seats = club.contest()
    player = club.dice.choice(seats).player.external_id
    return _call(club, "delete", f"open-matches/{match_id}/seats/{player}")


def report(club):
    match_id, seats = club.contest()
    club.dice.shuffle(seats)
    won = [seat is seats[0] or (seat.team and seat.team == seats[0].team) for seat in seats]
    participants = [
        {"player": seat.player.external_id, "team": seat.team, "result": "win" if w else "loss"}
        | ({"part": 0.25} if any(one.substitute for one in seats) else {})
        for seat, w in zip(seats, won, strict=True)
    ]
    return _call(club, "post", "matches", {"id": match_id, "participants": participants})


def cancel(club):
    body = {"requeue": club.dice.random() < 0.5}
    return _call(club, "post", f"open-matches/{club.contest()[0]}/cancel", body)


def fix(club):
    if not (match := club.match()):
        return None
    seats = list(match.participants.order_by("seat").values_list("player__external_id", "result"))
    turned = {"results": {name: "loss" if was == "win" else "win" for name, was in seats}}
    reseated = {"players": {club.dice.choice(seats)[0]: club.lineup()[0].external_id}}
    body = {"match": match.external_id, "reason": "Why", **club.dice.choice([turned, reseated])}
    return _call(club, "post", "corrections/fix", body)


def tournament(club):
    def start():
        club.call("post", "tournaments", {"id": slug, "name": "Cup", "system": system} | teams)
        for side in names[:size], names[size:]:
            club.call("post", f"tournaments/{slug}/entrants", {"players": side})
        return club.call("post", f"tournaments/{slug}/rounds", {"round": 1})

    names, size = [one.external_id for one in club.lineup()], club.team_size
    slug, system = f"cup{next(club.serial)}", club.dice.choice(["round_robin", "knockout"])
    teams = {"team_size": size}
    return Step(start, (slug, system, names))


def organise(club):
    pairings = Pairing.objects.filter(Q(fixture=club.focus) if club.focus else Q())
    if not (pairing := club.recent(pairings)):
        return None
    path = f"tournaments/{pairing.tournament.slug}/pairings/{pairing.pk}"
    return _call(club, "put", path, {"outcome": club.dice.choice([None, *PLAYED, *FORFEITS])})


# Staff, in admin


def _confirm(club, url, **fields):
    """Open the form, and preview it if it asks for that. The step is to apply it."""
    page = club.admin().post(url, fields)
    if page.status_code == 200 and "opened" in page.context and page.context["has_preview"]:
        page = club.admin().post(url, fields | {"step": "preview"})
    if page.status_code != 200 or not page.context.get("can_apply"):
        return None
    shown = {name: page.context[name] for name in ("opened", "seal")}
    form = {"reason": "Why", "step": "apply", **shown, **fields}
    return Step(lambda: club.admin().post(url, form), (url, fields))


def _action(club, action, row, **fields):
    chosen = {"action": action, "_selected_action": row and row.pk}
    return row and _confirm(club, list_url(type(row)), **chosen, **fields)


def staff_cancel(club):
    fixture = OpenMatch.objects.open().filter(external_id=club.contest()[0]).first()
    return _action(club, "cancel", fixture, requeue=club.dice.random() < 0.5)


def rule(club):
    disputes = PlayerReport.objects.filter(fixture__state=State.DISPUTED)
    if not (
        dispute := club.recent(disputes.filter(fixture=club.focus) if club.focus else disputes)
    ):
        return None
    first, second = club.dice.sample([1, 2], 2)
    outcome = "win/loss" if first == 1 else "loss/win"
    outcome = outcome if dispute.fixture.seats.count() == 2 else "places"
    ruling = {"outcome": club.dice.choice([outcome, outcome, "none"])}
    url = f"{list_url(PlayerReport)}{dispute.pk}/change/"
    return _confirm(club, url, **ruling, place_0=first, place_1=second)


def void(club):
    return (match := club.match()) and _action(club, "restore" if match.voided else "void", match)


def merge(club):
    source, into = club.dice.sample([club.guest(), club.someone()], 2)
    return _action(club, "merge", source, into=into.pk)


def ban(club):
    def ban_a_cheater():
        theirs = list(Fixture.objects.of_player(player.pk).values_list("pk", flat=True))
        was_banned, answer = bans.exists(), step.take()
        if bans.exists() and not was_banned:
            unrated = Fixture.objects.filter(pk__in=theirs, match=None)
            club.closed_by_a_ban.update(unrated.values_list("external_id", flat=True))
        return answer

    player, is_cheater, reason = club.someone(), club.dice.random() < 0.6, f"#{next(club.serial)}"
    bans = Ban.objects.filter(reason=reason)
    fields = {"player": player.pk, "is_cheater": is_cheater, "reason": reason}
    step = _confirm(club, f"{list_url(Ban)}add/", **fields)
    return step._replace(take=ban_a_cheater) if step and is_cheater else step


def lift(club):
    return _action(club, "lift", club.recent(Ban.objects.filter(lifted_at=None)))


def erase(club):
    return _action(club, "anonymise", club.someone())


# Workers


def sweep(club):
    """As if that much time had passed, so that reports stand and matches time out."""

    def run():
        tasks.close_stale_matches(then)
        advance_tournaments(then)

    then = timezone.now() + timedelta(hours=club.dice.choice([0, 2, 24]))
    return Step(run, then)


#: One for each origin.
OPENINGS = (queue, open_match, record, challenge, tournament, dispute_a_plain_result)
#: How often each is chosen.
WEIGHTS = (
    {queue: 7, record: 4, record_the_same: 3, challenge: 2, press: 24, dispute_a_plain_result: 1}
    | {open_match: 3, substitute: 2, release: 2, report: 4, cancel: 1, fix: 2}
    | {tournament: 2, organise: 3}
    | {staff_cancel: 1, rule: 8, void: 2, merge: 1, ban: 1, lift: 2, erase: 1, sweep: 3}
)
_IN_A_RACE = dict.fromkeys(OPENINGS, 1) | {press: 12, cancel: 2, merge: 2, ban: 2, erase: 2}


def prepare(club, kind=None):
    """A step of this kind, or of any that is possible now."""
    weights = WEIGHTS | (_IN_A_RACE if club.focus else {})
    while True:
        [chosen] = [kind] if kind else club.dice.choices(list(weights), list(weights.values()))
        if step := chosen(club):
            return step._replace(about=f"{chosen.__name__} {step.actor or ''} {step.about}")
