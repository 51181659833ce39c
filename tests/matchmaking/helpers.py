from datetime import timedelta

from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import Ticket
from matchmaking.queue.configuring import configure_queue
from matchmaking.queue.passes import run_pass
from matchmaking.queue.tickets import join_queue
from ratings.corrections.players import merge_players
from ratings.engine.moments import BEGINNING
from ratings.engine.rulebook import Rulebook
from ratings.models import Participant, Player
from ratings.models.fixtures import Fixture
from tests.factories import day, play

NOW = day(30)
BLITZ = "/api/v1/games/chess/formats/blitz"
STAFF = {"actor": "mod", "reason": "The server went down."}


def later(seconds=0, **more):
    return NOW + timedelta(seconds=seconds, **more)


def join(format, player, at=NOW, **options):
    return join_queue(format=format, player=player, now=at, **options)[0]


def make_match(format, first="ann", second="bob", at=NOW, **options):
    """Pair two players through the queue, last opponents or not, and return the match's ID."""
    tickets = [
        join(format, player, at, already_waited=timedelta(seconds=30), **options)
        for player in (first, second)
    ]
    run_pass(format, at)
    [match_id] = {fresh(ticket).fixture.external_id for ticket in tickets}
    return match_id


def fresh(ticket):
    return Ticket.objects.get(pk=ticket.pk)


def ending(ticket):
    return fresh(ticket).status, fresh(ticket).reason


def status_of(match_id):
    return Fixture.objects.get(external_id=match_id).status


def configure(format, **values):
    configure_queue(format, now=NOW, **STAFF, **values)


def let_members_report(format):
    rules = format.rules.replace(run_by="members")
    format.set_rulebook(Rulebook([(BEGINNING, rules)]))
    format.save()


def abandon(format, player="ann", at=NOW, **fields):
    return play(format, player, "stayer", "abandoned", at=at, now=at, **fields)


def player(external_id):
    return Player.objects.get(external_id=external_id)


def merge(old, into):
    merge_players(source=player(old), into=player(into), now=NOW, **STAFF)


def results_of(match_id):
    seats = Participant.objects.filter(match__external_id=match_id)
    return dict(seats.values_list("player__external_id", "result"))


def restricted_until(format, who="ann", at=NOW):
    return conduct_in(format.game_id, player(who).pk, at).restricted_until
