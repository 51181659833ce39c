"""A browser drops the first click's answer, cookies and all, unless it came before the second."""

from copy import deepcopy
from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from config.operations.first_staff import first_staff_path
from ratings.accounts.links import create_claim_link, create_sign_in_link
from ratings.accounts.players import ensure_player
from ratings.players.identities import get_player
from ratings.site.api_keys import create_api_key
from tests.concurrency import all_at_once
from tests.factories import UserFactory, play

PASSWORD = "correct horse battery"
FIELDS = {"username": "annie", "password1": PASSWORD, "password2": PASSWORD}


class Page:
    """A form that is open in a browser."""

    def __init__(self, url, leads_to="/me/", user=None):
        self.url, self.leads_to = url, leads_to
        self.browser = Client(enforce_csrf_checks=True)
        if user:
            self.browser.force_login(user)
        token = str(self.browser.get(url).context["csrf_token"])
        self.fields = FIELDS | {"csrfmiddlewaretoken": token}

    def as_it_stands(self):
        browser = Client(enforce_csrf_checks=True)
        browser.cookies = deepcopy(self.browser.cookies)
        return browser

    def click(self, browser):
        """Whom the click signs in, if it leads where it should."""
        response = browser.post(self.url, self.fields, follow=True)
        has_arrived = response.status_code == 200 and response.wsgi_request.path == self.leads_to
        return get_user(browser) if has_arrived else None


@pytest.fixture(params=["sign-up", "claim", "claim when signed in", "sign-in link", "first staff"])
def page(request, blitz):
    play(blitz)
    ann, now = get_player("ann"), timezone.now()
    match request.param:
        case "sign-up":
            return Page("/accounts/signup/")
        case "claim":
            return Page(create_claim_link(ann, now))
        case "claim when signed in":
            return Page(create_claim_link(ann, now), user=ensure_player(UserFactory()).user)
        case "sign-in link":
            key, _ = create_api_key(game=blitz.game, can_sign_in_players=True)
            return Page(create_sign_in_link(key=key, player=ann, now=now))
        case "first staff":
            return Page(first_staff_path(), "/admin/")


@pytest.mark.django_db(transaction=True)
def test_two_clicks_at_once_both_sign_in_to_one_account(page):
    clicks = [partial(page.click, page.as_it_stands()) for _ in range(2)]
    assert all_at_once(*clicks) == [User.objects.get()] * 2


def test_a_second_click_signs_in_though_the_first_answer_was_dropped(page):
    page.click(page.as_it_stands())
    assert page.click(page.browser) == User.objects.get()


def test_a_second_click_after_the_first_answer_leads_to_the_same_place(page):
    page.click(page.browser)
    assert page.click(page.browser) == User.objects.get()


@pytest.mark.parametrize("page", ["sign-up", "claim", "sign-in link", "first staff"], indirect=True)
def test_a_repeat_signs_in_no_other_browser_and_nobody_a_minute_later(page):
    stranger = Page(page.url, page.leads_to)
    page.click(page.as_it_stands())
    assert stranger.click(stranger.browser) is None
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert page.click(page.browser) is None


def test_a_repeat_does_not_sign_in_an_account_that_has_been_disabled(page):
    page.click(page.as_it_stands())
    User.objects.update(is_active=False)
    assert page.click(page.browser) is None


@pytest.mark.django_db(transaction=True)
def test_of_two_people_who_want_one_name_at_once_one_is_told_that_it_is_taken():
    sign_ups = [partial(Client().post, "/accounts/signup/", FIELDS) for _ in range(2)]
    assert sorted(response.status_code for response in all_at_once(*sign_ups)) == [200, 302]


def test_a_form_without_its_token_is_still_refused(page):
    assert Client(enforce_csrf_checks=True).post(page.url, FIELDS).status_code == 403
