from io import BytesIO

from django.test import Client
from django.utils import timezone
from PIL import Image

from ratings.accounts.players import ensure_player
from ratings.site import ladder_links
from ratings.site.site_settings import configure_site
from tests.factories import UserFactory

PASSWORD = "correct horse battery"


def configure(**settings):
    configure_site(actor="kim", now=timezone.now(), **settings)


def share(format, purpose):
    return ladder_links.share(format, purpose, actor="kim", now=timezone.now())


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def organiser():
    return signed_in(UserFactory(is_staff=True, is_superuser=True))


def member(name):
    return ensure_player(UserFactory(username=name))


def sign_up(client, username, **fields):
    return client.post("/accounts/signup/", {"username": username, "password1": PASSWORD, **fields})


def picture(size=(64, 64), kind="PNG", mode="RGB"):
    Image.new(mode, size, "orange").save(file := BytesIO(), kind)
    return file.getvalue()
