"""Where django-allauth asks for our decisions."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib.auth.models import User
from django.contrib.sites.requests import RequestSite
from django.db import transaction
from django.http import HttpRequest

from pages.accounts.claiming import claim_on_return, claim_player
from pages.accounts.invitations import may_sign_up
from pages.accounts.mail import send_soon
from ratings.accounts.players import ensure_player
from ratings.models.site_lease import current_site
from ratings.site.client_address import client_address
from ratings.site.mail_headers import sender, with_site_name


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return may_sign_up(request)

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def is_reauthentication_required(self, **details: Any) -> bool:
        """An account with no password has none to confirm, and could never set its first."""
        has_password = self.request.user.has_usable_password()
        return has_password and super().is_reauthentication_required(**details)

    def send_mail(self, template_prefix: str, email: str, context: dict) -> None:
        site = RequestSite(self.request)
        site.name = current_site().name
        usual = {"request": self.request, "email": email, "current_site": site}
        send_soon(self.render_mail(template_prefix, email, usual | context))

    def format_email_subject(self, subject: str) -> str:
        return with_site_name(subject)

    def get_from_email(self) -> str:
        return sender()


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def list_providers(self, request: HttpRequest) -> list:
        """Plain OpenID is installed only because Steam builds on it."""
        return [p for p in super().list_providers(request) if p.id != "openid"]

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        claim_on_return(request, sociallogin)

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        user = super().save_user(request, sociallogin, form)
        claim_player(user, sociallogin.account)
        ensure_player(user)
        return user
