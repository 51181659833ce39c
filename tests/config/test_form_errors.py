"""However long a form is, the top of its page links to each field that is wrong."""

import re

import pytest
from django.urls import reverse
from pytest_django.asserts import assertNotContains

from config.operations.first_staff import first_staff_path
from ratings.models import Import, Match
from tests.admin_actions import list_url


def check_summary(page, *labels):
    top, summary, rest = re.split(r'(?s)role="alert">That did not go through(.*?)</p>', page.text)
    assert "errorlist" not in top
    links = re.findall(r'href="#(\w+)">([^<]+)', summary)
    assert {*labels} <= {label for _, label in links}
    assert all(f'id="{target}"' in rest for target, _ in links)


@pytest.mark.parametrize(
    ("url", "label"),
    [
        (lambda _: f"{list_url(Match)}add/", "First player"),
        (lambda _: f"{list_url(Match)}add/?players=64", "Ended at"),
        (lambda _: f"{list_url(Import)}add/", "File"),
        (lambda format: reverse("admin:ratings_format_rules", args=[format.pk]), "Reason"),
        (lambda format: reverse("admin:matchmaking_queue_change", args=[format.pk]), "Reason"),
        (lambda _: reverse("admin:password_change"), "Old password"),
        (lambda _: reverse("account_change_password"), "Current Password"),
    ],
)
def test_for_staff(admin_client, blitz, url, label):
    assertNotContains(admin_client.get(url(blitz)), "did not go through")
    check_summary(admin_client.post(url(blitz), {"step": "apply", "ended_at_0": "soon"}), label)


def test_for_visitors(client, db):
    check_summary(client.post(reverse("account_signup"), {"username": "ann"}), "Password")
    check_summary(client.post(first_staff_path(), {"username": "ann"}), "Password")
