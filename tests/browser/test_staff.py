from playwright.sync_api import expect

from ratings.tasks import settle_ladders
from tests.factories import UserFactory, make_format, play, ratings_of


def test_staff_enter_a_result_and_change_the_rules_through_a_preview(page, sign_in):
    format = make_format()
    play(format, "ann", "bob")
    sign_in(page, UserFactory(is_staff=True, is_superuser=True).username)

    page.goto("/admin/ratings/match/add/")
    page.get_by_label("Format").select_option(label="Chess · Blitz")
    for field, name in ("first", "bob"), ("second", "ann"):
        page.locator(f"#id_{field} + .select2").click()
        page.keyboard.type(name)
        page.get_by_role("option", name=name).click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".messagelist")).to_contain_text("The result is stored")
    assert ratings_of(format) == {"ann": 998, "bob": 1002}

    page.goto(f"/admin/ratings/format/{format.pk}/change/")
    page.get_by_role("button", name="Change the rules").click()
    page.get_by_label("K", exact=True).first.fill("10")
    page.get_by_label("Apply from").select_option("beginning")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview")).to_contain_text("2 ratings would move")
    page.get_by_label("Reason").fill("Steadier ratings")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".messagelist")).to_contain_text("The rules are changed")
    settle_ladders()
    assert ratings_of(format) == {"ann": 1000, "bob": 1000}
