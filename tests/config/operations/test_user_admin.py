from functools import partial

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client

from tests.concurrency import all_at_once
from tests.factories import UserFactory

pytestmark = pytest.mark.django_db

USERS = "/admin/auth/user/"
RIGHTS = {"is_active": True, "is_staff": True, "is_superuser": True}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def edit(client, user, without=None):
    fields = {"username": user.username, "date_joined_0": "2025-01-01", "date_joined_1": "00:00"}
    kept = {right: "on" for right in RIGHTS if right != without}
    return client.post(f"{USERS}{user.pk}/change/", fields | kept)


def delete(client, user):
    return client.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})


def delete_selected(client, *users):
    chosen = [user.pk for user in users]
    body = {"action": "delete_selected", "_selected_action": chosen, "post": "yes"}
    return client.post(USERS, body)


def disable_password(client, user):
    body = {"usable_password": "false", "unset-password": ""}
    return client.post(f"{USERS}{user.pk}/password/", body)


ROUTES = [*(partial(edit, without=r) for r in RIGHTS), delete, delete_selected, disable_password]


def superusers():
    return list(User.objects.filter(**RIGHTS).exclude(password__startswith="!"))


@pytest.mark.parametrize("route", ROUTES)
def test_the_only_superuser_cannot_step_down_until_there_is_another(route):
    boss = UserFactory(**RIGHTS)
    UserFactory(**RIGHTS | {"is_active": False})
    client = signed_in(boss)
    assert "Make another superuser first" in route(client, boss).text
    assert superusers() == [boss]
    heir = UserFactory(**RIGHTS)
    route(client, boss)
    assert superusers() == [heir]


def test_the_only_superuser_can_make_other_changes():
    boss = UserFactory(**RIGHTS)
    assert edit(signed_in(boss), boss).status_code == 302


def test_other_staff_cannot_delete_every_superuser():
    bosses, clerk = UserFactory.create_batch(2, **RIGHTS), UserFactory(is_staff=True)
    clerk.user_permissions.set(Permission.objects.filter(codename__endswith="_user"))
    delete_selected(signed_in(clerk), *bosses)
    assert len(superusers()) == 2


@pytest.mark.django_db(transaction=True)
def test_of_two_superusers_who_step_down_at_once_one_stays():
    bosses = UserFactory.create_batch(2, **RIGHTS)
    all_at_once(*(partial(delete_selected, signed_in(boss), boss) for boss in bosses))
    assert len(superusers()) == 1
