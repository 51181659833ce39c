from io import BytesIO

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import OperationalError
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from config.operations.first_run import LadderForm
from config.operations.first_staff import first_staff_path
from matchmaking.models import QueueSettings
from ratings.engine.presets import PRESETS
from ratings.models import Format, SiteSettings, site_lease
from ratings.site.branding import contrast, palette_of
from tests.commands import run
from tests.factories import play, ratings_of
from tests.pages.club.helpers import PASSWORD, configure, organiser, picture

ACCOUNT = {"username": "kim", "password1": PASSWORD, "password2": PASSWORD}
SETTINGS = "/admin/ratings/sitesettings/1/change/"


def test_the_first_run_ends_on_the_ladder_with_its_invitation(db, client):
    answers = {
        "name": "Otters",
        "visibility": "members",
        "game": "Table tennis",
        "shape": "doubles",
    }
    page = client.post(first_staff_path(), ACCOUNT | answers, follow=True)
    assert page.wsgi_request.path == "/games/table-tennis/doubles/"
    assert all(words in page.text for words in ("· Otters", "/accounts/join/", "QR code"))
    format = Format.objects.get()
    assert (str(format), format.rules.team_size) == ("Table tennis · Doubles", (2, 2))
    assert SiteSettings.load().is_private
    assert User.objects.get().player.name == "kim"


@pytest.mark.parametrize(("answer", "size"), [("", 2), (5, 5)])
def test_a_teams_ladder_queues_the_size_that_was_asked_for(db, client, answer, size):
    answers = {"game": "Football", "shape": "teams", "queue_size": answer}
    client.post(first_staff_path(), ACCOUNT | answers)
    format = Format.objects.get()
    assert QueueSettings.of(format).shape_under(format.rules) == (2, size)
    assert format.rules.team_size == (2, 11)


def test_every_preset_is_offered():
    assert set(dict(LadderForm().fields["preset"].choices)) == set(PRESETS)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_members_game_counts_under_any_preset_and_any_name_gets_a_slug(db, client, preset):
    client.post(first_staff_path(), ACCOUNT | {"game": "将棋", "preset": preset})
    format = Format.objects.get()
    play(format, kind="custom", duration=None)
    assert (format.path, len(ratings_of(format))) == ("game/singles", 2)


@pytest.mark.parametrize("bad", [{"game": "Chess"}, {"game": "a\x07"}, {"shape": "round"}])
def test_a_refused_first_run_stores_nothing(blitz, client, bad):
    Format.objects.update(slug="singles")
    assert "notice error" in client.post(first_staff_path(), ACCOUNT | {"name": "O"} | bad).text
    assert not User.objects.exists()
    assert not SiteSettings.objects.exists()


def test_the_first_run_of_a_site_made_private_by_command_keeps_it_so(db, client):
    configure(visibility="members")
    assert 'value="members" id="id_visibility_1" checked' in client.get(first_staff_path()).text
    assert client.post(first_staff_path(), ACCOUNT).url == "/admin/"
    assert SiteSettings.load().is_private


def test_the_command_sets_and_clears_the_look(db, client, tmp_path):
    (logo := tmp_path / "logo.jpg").write_bytes(picture((2000, 1000), "JPEG"))
    run("configure_site", "--set", "name=<Otter> Club", "colour=0A5", f"logo={logo}")
    assert "colour=#00aa55\nlogo=own" in run("configure_site", "--set", "visibility=members")
    page = client.get("/accounts/login/").text
    assert all(s in page for s in ("&lt;Otter&gt; Club", "colours.css?v=00aa55", "logo.png?v="))
    assert palette_of("#00aa55").action in client.get("/site/colours.css").text
    assert Image.open(BytesIO(client.get("/site/logo.png").content)).size == (384, 192)
    run("configure_site", "--set", "colour=none", "logo=none")
    assert "/site/" not in client.get("/accounts/login/").text


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("visibility=private", "public or members"),
        ("name=", "1 to 60"),
        ("colour=red;}", "like #0b7a5c"),
        ("logo=/no/such.png", "Cannot read"),
        (f"logo={__file__}", "not a whole PNG"),
        ("sign_up_open=maybe", "yes or no"),
        ("size=2", "KEY is one of"),
    ],
    ids=range(7),
)
def test_a_bad_setting_is_named_and_none_is_stored(db, setting, cause):
    with pytest.raises(CommandError, match=cause):
        run("configure_site", "--set", "name=Otters", setting)
    assert not SiteSettings.objects.exists()


def test_admin_is_headed_by_the_sites_name(admin_client):
    configure(name="Otters")
    page = admin_client.get("/admin/").text
    assert '<a href="/admin/">Otters</a>' in page
    assert "| Otters</title>" in page


def test_admin_takes_a_logo_keeps_it_and_refuses_a_bad_one(db, client):
    def save(**more):
        return staff.post(SETTINGS, {"name": "Otters", "visibility": "public", **more})

    staff = organiser()
    for bad, cause in [
        (picture()[:70], "not a whole"),
        (picture((6000, 5000), mode="1"), "pixels"),
    ]:
        assert cause in save(logo=SimpleUploadedFile("logo.png", bad)).text
    save(logo=SimpleUploadedFile("logo.png", picture()))
    save(colour="#123456")
    assert (client.get("/site/logo.png").status_code, SiteSettings.load().colour) == (
        200,
        "#123456",
    )
    save(remove_logo="on")
    assert client.get("/site/logo.png").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_a_backup_keeps_the_look(client, tmp_path, monkeypatch):
    monkeypatch.setattr(site_lease, "LEASE_SECONDS", 0)
    configure(name="Otters", colour="#123456", logo=picture(), visibility="members")
    before = SiteSettings.objects.values().get()
    run("backup", tmp_path / "site.zip")
    SiteSettings.objects.all().delete()
    run("restore", tmp_path / "site.zip")
    assert SiteSettings.objects.values().get() == before


@given(st.binary(min_size=3, max_size=3))
def test_text_is_readable_whatever_the_colour(rgb):
    palette = palette_of(f"#{rgb.hex()}")
    pairs = [("#ffffff", palette.action), ("#ffffff", palette.hover)]
    pairs += [(palette.light_accent, g) for g in ("#ffffff", "#f1f3f8", palette.light_wash)]
    pairs += [(palette.dark_accent, g) for g in ("#0a0d16", "#1a2133", palette.dark_wash)]
    pairs += [(text, palette.light_wash) for text in ("#555f78", "#08703f", "#b91c3c")]
    pairs += [(text, palette.dark_wash) for text in ("#9ca7c2", "#4ade9a", "#ff8496")]
    assert min(contrast(*pair) for pair in pairs) >= 4.5


def test_contrast_is_wcags():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_the_failure_page_needs_no_database(monkeypatch):
    def down():
        raise OperationalError

    monkeypatch.setattr(site_lease, "_lease", None)
    monkeypatch.setattr(SiteSettings, "load", down)
    assert "Something broke" in render_to_string("500.html")
