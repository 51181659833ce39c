"""The account page, and the pages that sign-in links and claim links open."""

from allauth.account.forms import SignupForm
from allauth.account.utils import complete_signup, get_next_redirect_url
from allauth.account.views import password_reset
from django.conf import settings
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from pages.accounts.double_clicks import survives_double_click
from ratings.accounts.backends import sign_in_without_password
from ratings.accounts.claim_requests import may_ask
from ratings.accounts.links import (
    Purpose,
    find_link,
    unclaimed_players,
    use_claim_link,
    use_sign_in_link,
)
from ratings.accounts.players import viewing_player
from ratings.models import ClaimRequest


@login_required
def show_account(request: HttpRequest) -> HttpResponse:
    player = viewing_player(request)
    context = {
        "player": player,
        "asked": ClaimRequest.objects.filter(user=request.user.pk).first(),
        "may_ask": may_ask(player) and unclaimed_players().exists(),
        "sends_email": settings.SENDS_EMAIL,
        "has_providers": bool(settings.SOCIALACCOUNT_PROVIDERS),
    }
    return render(request, "account/overview.html", context)


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponse:
    if settings.SENDS_EMAIL:
        return password_reset(request)
    return render(request, "account/no_email.html")


@login_not_required
@never_cache
@survives_double_click
def follow_sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    now = timezone.now()
    if request.method != "POST":
        link = find_link(Purpose.SIGN_IN, token, now)
        return render(request, "account/link.html", {"link": link})
    sign_in_without_password(request, use_sign_in_link(token=token, now=now))
    return redirect(get_next_redirect_url(request) or "me")


@login_not_required
@never_cache
@survives_double_click
def follow_claim_link(request: HttpRequest, token: str) -> HttpResponse:
    """A visitor creates an account here, even while sign-up is closed."""
    now, is_sent = timezone.now(), request.method == "POST"
    context = {"player": find_link(Purpose.CLAIM, token, now).player}
    if isinstance(request.user, User):
        if is_sent:
            use_claim_link(token=token, user=request.user, now=now)
            return redirect("me")
        return render(request, "account/claim.html", context)
    form = SignupForm(request.POST if is_sent else None)
    if not form.is_valid():
        return render(request, "account/claim.html", context | {"form": form})
    with transaction.atomic():
        user = form.save(request)
        use_claim_link(token=token, user=user, now=now)
    return complete_signup(request, user, settings.ACCOUNT_EMAIL_VERIFICATION, None)
