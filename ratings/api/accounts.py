from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from ratings.accounts.links import LIFETIMES, Purpose, create_sign_in_link
from ratings.api.auth import key_of, key_that_can, own_game
from ratings.api.responses import PROBLEMS, respond
from ratings.matches.schema import Input, Text
from ratings.players.identities import get_player

router = Router(tags=["Accounts"])


class SignInRequest(Input):
    player: Text = Field(description="Your own ID for a human who has a match in this game.")


class SignInLink(TypedDict):
    url: str
    expires_at: datetime


@router.post(
    "/games/{game}/sign-in-links",
    auth=key_that_can("sign-in"),
    response={201: SignInLink, **PROBLEMS},
)
def make_sign_in_link(request: HttpRequest, game: str, wanted: SignInRequest) -> HttpResponse:
    """A link that signs one of the game's players in to the site, once, within five minutes.

    The key needs its own permission for this. Unless it is trusted, the player must be one whom
    its game introduced, and any account of theirs one that a link made. Never a staff account.
    """
    own_game(request, game)
    now = timezone.now()
    url = create_sign_in_link(key=key_of(request), player=get_player(wanted.player), now=now)
    return respond({"url": url, "expires_at": now + LIFETIMES[Purpose.SIGN_IN]}, 201)
