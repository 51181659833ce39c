from playwright.sync_api import expect

from tests.factories import UserFactory, make_format


def test_the_rules_form_shows_only_the_chosen_system_s_values(new_page, sign_in):
    format, staff = make_format(), UserFactory(is_staff=True, is_superuser=True)
    page = new_page(java_script_enabled=False)
    sign_in(page, staff.username)
    page.goto(f"/admin/ratings/format/{format.pk}/rules/")
    k, drift = page.get_by_label("K", exact=True).first, page.get_by_label("Drift")
    expect(k).to_be_visible()
    expect(drift).to_be_hidden()
    page.get_by_label("System").select_option("glicko")
    expect(k).to_be_hidden()
    expect(drift).to_be_visible()
