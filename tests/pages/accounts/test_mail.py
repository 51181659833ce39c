import re
from threading import Event
from unittest import mock

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from ratings.accounts.links import create_claim_link
from ratings.players.identities import get_player
from ratings.site.mail_delivery import mail_failure
from tests.factories import UserFactory, play
from tests.system.processes import wait_for

# The threads that send mail have database connections of their own.
pytestmark = pytest.mark.django_db(transaction=True)

NEW_ACCOUNT = {"username": "annie", "password1": "correct horse battery"}
SEND = "django.core.mail.backends.locmem.EmailBackend.send_messages"


@pytest.fixture(autouse=True)
def _with_mail(settings):
    settings.SENDS_EMAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*"]


@pytest.fixture
def ann():
    user = UserFactory(username="ann", email="ann@example.com")
    EmailAddress.objects.create(user=user, email=user.email, verified=True, primary=True)
    return user


@pytest.fixture
def mail_is_down():
    """In each such test, staff must also be told."""
    with mock.patch(SEND, side_effect=ConnectionRefusedError):
        yield
        assert "could not be reached" in wait_for(mail_failure, "a failure", seconds=10).cause
    cache.clear()


def reset(email):
    return Client().post("/accounts/password/reset/", {"email": email})


def test_a_password_is_reset_by_email(client, ann, mailoutbox):
    reset(ann.email)
    [mail] = wait_for(lambda: mailoutbox)
    form = client.get(re.search(r"http\S+/key/\S+", mail.body)[0]).url
    client.post(form, {"password1": "a new secret phrase", "password2": "a new secret phrase"})
    ann.refresh_from_db()
    assert ann.check_password("a new secret phrase")


def test_sign_up_takes_a_registered_address_like_any_other_and_its_owner_keeps_it(
    client, ann, mailoutbox
):
    assert client.post("/accounts/signup/", NEW_ACCOUNT | {"email": ann.email}).url == "/me/"
    wait_for(lambda: mailoutbox)
    reset(ann.email)
    wait_for(lambda: len(mailoutbox) == 2)
    assert re.search(r"username is (\w+)", mailoutbox[1].body)[1] == "ann"


def test_a_reset_does_not_wait_for_the_mail_server_which_would_give_the_address_away(
    ann, monkeypatch
):
    answered, was_answered = Event(), []
    monkeypatch.setattr(SEND, lambda *_: was_answered.append(answered.wait(2)))
    reset(ann.email)
    answered.set()
    assert wait_for(lambda: was_answered) == [True]


def test_with_mail_down_a_reset_answers_alike_for_any_address(ann, mail_is_down):
    assert reset(ann.email).url == reset("nobody@example.com").url


def test_with_mail_down_sign_up_makes_an_account_and_its_player(client, mail_is_down):
    assert client.post("/accounts/signup/", NEW_ACCOUNT | {"email": "a@example.com"}).url == "/me/"
    assert get_user(client).player.name == "annie"


def test_with_mail_down_a_record_is_claimed(client, blitz, mail_is_down):
    play(blitz)
    claim = create_claim_link(get_player("ann"), timezone.now())
    assert client.post(claim, NEW_ACCOUNT | {"email": "a@example.com"}).url == "/me/"
    assert get_user(client).player.external_id == "ann"


def test_with_mail_down_an_address_is_added(client, ann, settings, mail_is_down):
    settings.ACCOUNT_REAUTHENTICATION_REQUIRED = False
    client.force_login(ann)
    client.post("/accounts/email/", {"action_add": "", "email": "new@example.com"})
    assert ann.emailaddress_set.count() == 2


def test_an_account_is_not_kept_if_its_player_cannot_be_made(client, monkeypatch):
    monkeypatch.setattr("ratings.models.Player.save", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        client.post("/accounts/signup/", NEW_ACCOUNT)
    assert not User.objects.exists()
