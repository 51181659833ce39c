"""Where django-allauth asks for our decisions."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from ratings.accounts.players import ensure_player
from ratings.models import SiteSettings


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return SiteSettings.load().sign_up_open

    def post_login(
        self, request: HttpRequest, user: User, *, signup: bool, **details: Any
    ) -> HttpResponse:
        if signup:
            ensure_player(user)
        return super().post_login(request, user, signup=signup, **details)


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def list_providers(self, request: HttpRequest) -> list:
        """Plain OpenID is installed only because Steam builds on it."""
        return [p for p in super().list_providers(request) if p.id != "openid"]
