from ratings.models import Player


def test_a_visitor_signs_up_and_later_signs_in(new_page, sign_up, sign_in, assert_accessible):
    sign_up(new_page(java_script_enabled=False), "mira")
    page = new_page()
    sign_in(page, "mira")
    assert_accessible(page)
    assert Player.objects.get().name == "mira"
