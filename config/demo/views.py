"""Looking round the demo as its sample player."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from config.demo.cast import SAMPLE_PLAYER
from ratings.accounts.backends import sign_in_without_password
from ratings.accounts.players import ensure_account
from ratings.players.identities import get_player


@require_POST
def sign_in_as_sample_player(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    sign_in_without_password(request, ensure_account(get_player(SAMPLE_PLAYER.id)))
    return redirect("me")
