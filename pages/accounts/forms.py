from allauth.account.forms import SignupForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from ratings.accounts.players import ensure_player


class PlayerSignupForm(SignupForm):
    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        """The account and its player, or neither."""
        user = super().save(request)
        ensure_player(user)
        return user
