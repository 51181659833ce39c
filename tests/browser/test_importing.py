from playwright.sync_api import expect

from ratings.models import Upload
from ratings.settling.tasks import settle_ladders
from tests.browser.conftest import PHONE
from tests.factories import UserFactory, make_format, ratings_of
from tests.jobs import run_jobs

FILE = b"Nap;Nyertes;Vesztes\n13.02.2024;Ann;Bob\n"


def test_staff_upload_map_and_import_a_file_without_javascript(new_page, sign_in):
    format = make_format()
    page = new_page(java_script_enabled=False)
    sign_in(page, UserFactory(is_staff=True, is_superuser=True).username)

    def wait_for_the_worker(text):
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        run_jobs()
        settle_ladders()
        expect(page.get_by_text(text)).to_be_visible(timeout=15_000)

    page.goto("/admin/ratings/import/")
    page.get_by_role("link", name="Import a file").click()
    page.get_by_label("Format:", exact=True).select_option(str(format.pk))
    page.get_by_label("File:", exact=True).set_input_files(
        {"name": "liga.csv", "mimeType": "text/csv", "buffer": FILE}
    )
    page.get_by_role("button", name="Upload and preview").click()
    wait_for_the_worker("Cannot tell which columns")

    for column, role in {"Nap": "Date", "Nyertes": "Winner", "Vesztes": "Loser"}.items():
        page.get_by_label(column, exact=True).select_option(label=role)
    page.get_by_role("button", name="Preview again").click()
    wait_for_the_worker("13 Feb 2024, Ann beat Bob")

    page.get_by_role("button", name="Import", exact=True).click()
    wait_for_the_worker("Imported 1 match")
    assert ratings_of(format) == {"Ann": 1020, "Bob": 980}


def test_the_preview_follows_each_answer(new_page, sign_in):
    format, page = make_format(), new_page(viewport=PHONE)
    sign_in(page, UserFactory(is_staff=True, is_superuser=True).username)
    table = b"Date,P1,P2,Result,Notes\n2024-02-13,Ann,Bob,G,\n2024-02-13,Ann,Cy,G,draw\n"
    page.goto(f"/admin/ratings/import/add/?format={format.pk}")
    page.get_by_label("File:", exact=True).set_input_files(
        {"name": "liga.csv", "mimeType": "text/csv", "buffer": table}
    )
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()

    def answer(label, choice, text):
        with page.expect_response(lambda response: "refresh" in response.headers):
            page.get_by_label(label).select_option(label=choice)
        run_jobs()
        expect(page.get_by_text(text)).to_be_visible()

    expect(page.get_by_text("clubs use in different ways")).to_be_visible(timeout=15_000)
    answer("“G”", "A win", "on line 3 it says")
    answer("Notes", "Drawn or not", "Ann drew with Cy")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    assert Upload.objects.get().status == Upload.Status.IMPORTING
