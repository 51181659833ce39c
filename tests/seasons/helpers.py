from ratings.corrections.players import hide_player, merge_players
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from seasons.schedule import create_season
from seasons.tables import choose_table
from tests.factories import START, day

SIGNED = {"actor": "kim", "reason": "A cheat was found."}


def add_season(format, slug="spring", starts=10, ends=20, now=START, **more):
    dates = {"starts_at": day(starts), "ends_at": day(ends)}
    return create_season(game=format.game, slug=slug, **dates, now=now, **more)


def spring_table(format, **choice):
    return choose_table(format, season="spring", now=day(99), **choice).table


def ranks(format, **choice):
    return [(row["rank"], row["player"]) for row in spring_table(format, **choice)]


def hide(format, *names, hidden=True):
    for name in names:
        hide_player(player=get_player(name), hidden=hidden, now=day(22), **SIGNED)
    settle(format, day(22))


def merge(format, source, into):
    merge_players(source=get_player(source), into=get_player(into), now=day(22), **SIGNED)
    settle(format, day(22))
