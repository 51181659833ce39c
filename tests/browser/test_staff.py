from playwright.sync_api import expect

from ratings.jobs.tasks import run_previews
from ratings.settling.tasks import settle_ladders
from tests.factories import PlayerFactory, UserFactory, make_format, play, ratings_of
from tests.jobs import leave_jobs_to_workers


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
    expect(page.get_by_role("region", name="Preview")).to_contain_text("2 ratings would move")
    page.get_by_label("Reason").fill("Steadier ratings")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".messagelist")).to_contain_text("The rules are changed")
    settle_ladders()
    assert ratings_of(format) == {"ann": 1000, "bob": 1000}


def test_staff_enter_a_race_and_wait_for_a_long_preview(
    page, sign_in, assert_accessible, monkeypatch
):
    format = make_format(sides=[2, 8])
    for name in "ann", "bob", "cy":
        PlayerFactory(external_id=name)
    sign_in(page, UserFactory(is_staff=True, is_superuser=True).username)

    page.goto("/admin/ratings/match/add/")
    page.get_by_role("link", name="4", exact=True).click()
    page.get_by_label("Format").select_option(label="Chess · Blitz")
    for seat, name in enumerate(["cy", "ann", "bob"]):
        page.locator(f"#id_player_{seat} + .select2").click()
        page.keyboard.type(name)
        page.get_by_role("option", name=name).click()
        page.get_by_label(f"Place of player {seat + 1}").fill(str(seat + 1))
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".messagelist")).to_contain_text("cy 1000 → 1020")

    leave_jobs_to_workers(monkeypatch)
    page.goto(f"/admin/ratings/match/{format.matches.get().pk}/change/")
    page.get_by_role("button", name="Void").click()
    expect(page.locator(".job")).to_contain_text("Waiting for a worker")
    assert_accessible(page)
    monkeypatch.undo()
    run_previews()
    page.get_by_label("Reason").fill("A false start")  # once the page has refreshed itself
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".messagelist")).to_contain_text("Matches voided: 1")
    assert ratings_of(format) == {}
