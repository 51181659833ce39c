from allauth.account.models import EmailAddress

from tests.browser.conftest import PHONE
from tests.factories import PlayerFactory, UserFactory, make_format, play
from tests.pages.helpers import void


def test_a_challenge_on_two_phones(new_page, sign_in, assert_accessible, settings, tmp_path):
    def check(page, name):
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    settings.SENDS_EMAIL = True
    format = make_format(run_by="members")
    for name in "ann", "bob", "Maximiliana-Wolfeschlegelsteinhausen":
        user = PlayerFactory(external_id=name, user=UserFactory(username=name)).user
        EmailAddress.objects.create(user=user, email=f"{name}@example.com", verified=True)
    void(format, play(format, "ann", "guest"))
    ann, bob = new_page(viewport=PHONE), new_page(viewport=PHONE, java_script_enabled=False)
    sign_in(ann, "ann")
    ann.goto(format.get_absolute_url())
    ann.get_by_role("link", name="Challenges").click()
    ann.get_by_role("button", name="Challenge bob").click()
    ann.get_by_text("Has not answered yet").wait_for()
    check(ann, "challenges")

    sign_in(bob, "bob")
    bob.get_by_role("link", name="Accept or decline").click()
    bob.get_by_role("button", name="Accept ann's challenge").click()
    bob.get_by_role("link", name="Record the game against ann").wait_for()

    ann.goto("/accounts/inbox/")
    ann.get_by_text("accepted your challenge").wait_for()
    ann.get_by_role("button", name="Email me").click()
    ann.get_by_role("button", name="Stop these emails").wait_for()
    check(ann, "inbox")
