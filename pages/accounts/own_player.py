"""The pages where a member claims, renames, downloads or erases their own player."""

from typing import cast

import orjson
from allauth.account.decorators import reauthentication_required
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from pages.accounts.forms import EraseForm, NameForm, ThisIsMeForm
from ratings.accounts.claim_requests import ask_to_claim
from ratings.accounts.own_player import own_data, rename_self
from ratings.accounts.players import ensure_player, viewing_player
from ratings.corrections.anonymising import anonymise_player, queue_matches_of
from ratings.journal.audit import THEMSELVES
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import ClaimRequest
from ratings.models.players import SELF_REGISTERED


@login_required
def ask(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    asked = ClaimRequest.objects.filter(user=user).first()
    form = ThisIsMeForm(
        request.POST or None, initial={"record": asked and asked.player.external_id}
    )
    if not form.is_valid():
        return render(request, "account/this_is_me.html", {"form": form})
    ask_to_claim(user=user, player=form.cleaned_data["record"], now=timezone.now())
    return redirect("account")


@login_required
def rename(request: HttpRequest) -> HttpResponse:
    if (player := viewing_player(request)) is None:
        return redirect("account")
    form = NameForm(request.POST or None, initial={"name": player.name})
    if form.is_valid():
        try:
            rename_self(player=player, name=form.cleaned_data["name"], now=timezone.now())
            return redirect("account")
        except Refusal as refusal:
            form.add_error("name", FormDoor(form).word(refusal.message))
    return render(request, "account/rename.html", {"form": form})


@login_required
@never_cache
@require_safe
def download(request: HttpRequest) -> HttpResponse:
    return HttpResponse(
        orjson.dumps(own_data(cast(User, request.user)), option=orjson.OPT_UTC_Z),
        content_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="my-data.json"'},
    )


@login_required
@reauthentication_required
def erase(request: HttpRequest) -> HttpResponse:
    own = viewing_player(request)
    if settings.DEMO and own and not own.external_id.startswith(SELF_REGISTERED):
        raise Forbidden(
            "demo_player",
            _("All of the demo's visitors share this player, so nobody can erase them."),
        )
    form = EraseForm(request.POST or None)
    if not form.is_valid():
        return render(request, "account/erase.html", {"form": form})
    with transaction.atomic():
        player = ensure_player(cast(User, request.user))
        if queue_matches_of(player).exists():
            raise Conflict("erasing_during_a_match", _("You are in a match. Finish it first."))
        reason = "Their own choice."
        anonymise_player(player=player, actor=THEMSELVES, reason=reason, now=timezone.now())
    logout(request)
    messages.success(request, _("Your name and account are erased."))
    return redirect("account_login")
