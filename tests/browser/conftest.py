"""Real Chromium, on a live server.

`page` is one visitor, and `new_page()` makes another. Both take paths, as in `page.goto("/me/")`,
and fail their test on a script error or a breach of the Content-Security-Policy.
"""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.cache import cache
from playwright.sync_api import sync_playwright

PASSWORD = "correct horse battery"
PHONE = {"width": 360, "height": 740}

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser(django_db_setup):
    # Playwright keeps an event loop running in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Takes a browser context's options: `viewport`, `color_scheme`, `java_script_enabled`."""
    cache.clear()  # the sign-in throttle
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def new_page(**options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", note)
        page.on("pageerror", errors.append)
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_up():
    def sign_up(page, username):
        page.goto("/accounts/signup/")
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign up").click()
        page.wait_for_url("/me/")

    return sign_up


@pytest.fixture
def sign_in():
    """For a user from `UserFactory`, staff or not."""

    def sign_in(page, username):
        page.goto("/accounts/login/")
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/me/")

    return sign_in


@pytest.fixture(scope="session")
def assert_accessible():
    """Fails on any violation that axe calls serious or critical."""
    axe = Axe()

    def assert_accessible(page):
        serious = [
            (violation["id"], node["html"], node["failureSummary"])
            for violation in axe.run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not serious, f"{page.url}: {serious}"

    return assert_accessible
