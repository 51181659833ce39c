from playwright.sync_api import expect

from ratings.settling.tasks import settle_ladders
from tests.factories import UserFactory, make_format, ratings_of
from tests.jobs import run_jobs

FILE = b"Datum;Sieger;Verlierer\n13.02.2024;Ann;Bob\n"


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

    for role, column in {
        "Date:": "1. Datum",
        "Winner:": "2. Sieger",
        "Loser:": "3. Verlierer",
    }.items():
        page.get_by_label(role, exact=True).select_option(label=column)
    page.get_by_role("button", name="Preview again").click()
    wait_for_the_worker("13 Feb 2024, Ann beat Bob")

    page.get_by_role("button", name="Import", exact=True).click()
    wait_for_the_worker("Imported 1 match")
    assert ratings_of(format) == {"Ann": 1020, "Bob": 980}
