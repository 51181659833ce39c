from matchmaking.challenges.offers import offer_challenge
from ratings.accounts.players import ensure_account
from tests.factories import PlayerFactory, make_format
from tests.matchmaking.helpers import NOW, player

PAGE = "/games/chess/blitz/challenges/"


def members(*names):
    for name in names:
        ensure_account(PlayerFactory(external_id=name))
    return names


def make_club():
    """A format that its members run, and four of them."""
    members("ann", "bob", "cat", "dan")
    return make_format(run_by="members")


def challenge(format, one="ann", other="bob", at=NOW):
    return offer_challenge(format=format, player=player(one), opponent=player(other), now=at)
