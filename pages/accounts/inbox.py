"""The whole inbox, the choice to have it by email, and dismissing its news."""

from datetime import datetime
from typing import cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from matchmaking.challenges.offers import dismiss_answer
from matchmaking.inbox.entries import dismiss_claim_answer, entries_for
from matchmaking.inbox.items import dismiss_corrections
from matchmaking.inbox.mail import choose_mail, inbox_to_unsubscribe, verified_addresses
from matchmaking.models import Inbox
from pages.layout.addresses import next_address
from ratings.accounts.players import ensure_player
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal


class Buttons(forms.Form):
    mail = forms.ChoiceField(choices=[("on", "on"), ("off", "off")], required=False)
    corrections = forms.DateTimeField(required=False)
    challenge = forms.IntegerField(required=False)
    claim_answer = forms.BooleanField(required=False)
    status = forms.CharField(required=False)


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def show_inbox(request: HttpRequest) -> HttpResponse:
    user, now = cast(User, request.user), timezone.now()
    if request.method == "POST":
        try:
            _act(request.POST, user, now)
        except Refusal as refusal:
            messages.error(request, FormDoor().word(refusal.message))
        return redirect(next_address(request.POST, request.path))
    context = {
        "entries": entries_for(user, now),
        "here": request.path,
        "sends_email": settings.SENDS_EMAIL,
        "address": verified_addresses(user).first(),
        "wants_mail": Inbox.objects.filter(user=user, wants_mail=True).exists(),
    }
    return render(request, "pages/accounts/inbox.html", context)


@never_cache
@login_not_required
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """RFC 8058: a mail program posts here with no cookies, and follows no redirect.

    A GET only asks, because mail scanners open every link.
    """
    if not (inbox := inbox_to_unsubscribe(token)):
        raise Http404
    if request.method == "POST":
        inbox.wants_mail = False
        Inbox.objects.filter(pk=inbox.pk).update(wants_mail=False)
    return render(request, "account/unsubscribe.html", {"wants_mail": inbox.wants_mail})


def _act(posted: QueryDict, user: User, now: datetime) -> None:
    form = Buttons(posted)
    pressed = form.cleaned_data if form.is_valid() else {}
    if mail := pressed.get("mail"):
        choose_mail(user=user, wanted=mail == "on")
    elif until := pressed.get("corrections"):
        dismiss_corrections(user=user, until=until, now=now)
    elif challenge := pressed.get("challenge"):
        dismiss_answer(player=ensure_player(user), challenge_id=challenge, status=pressed["status"])
    elif pressed.get("claim_answer"):
        dismiss_claim_answer(user)
    else:
        raise Refusal("no_inbox_button", _("Use one of the buttons on this page."))
