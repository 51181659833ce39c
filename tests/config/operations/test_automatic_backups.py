import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client

from config.operations import automatic_backups
from config.operations.automatic_backups import back_up_if_due, kept_backups
from config.operations.doctor import check_backups, check_clock, check_disk, check_mail
from config.operations.first_staff import first_staff_path
from config.operations.health import record_tick
from ratings.models import AuditEntry, Format, Match
from tests.factories import UserFactory, make_format, play
from tests.system.processes import free_port

pytestmark = pytest.mark.django_db(transaction=True)

NOW = datetime(2025, 7, 20, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _backups_are_on(settings, tmp_path):
    settings.AUTOMATIC_BACKUPS, settings.DATA_DIR = True, tmp_path


@pytest.fixture
def owner(client):
    play(make_format())
    client.force_login(UserFactory(is_staff=True, is_superuser=True))
    return client


def fill_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))


def test_an_unused_site_is_not_backed_up():
    back_up_if_due(NOW)
    assert kept_backups() == []


def test_there_is_one_a_day_and_a_week_and_a_few_months_are_kept(owner, monkeypatch, tmp_path):
    monkeypatch.setattr(automatic_backups, "write_backup", lambda path, **_: path.touch())
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/mine.zip").touch()
    (tmp_path / "backups/.backup-killed").mkdir()
    for half_days in reversed(range(400)):
        back_up_if_due(NOW - timedelta(hours=12 * half_days))
    days = [f"{backup.made_at:%m-%d}" for backup in kept_backups()]
    assert days == [*(f"07-{day}" for day in range(20, 12, -1)), "07-01", "06-01", "05-01"]
    assert len(list((tmp_path / "backups").iterdir())) == len(days) + 1


def test_a_full_disk_is_not_filled_further_and_staff_are_warned_until_it_works(owner, monkeypatch):
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        back_up_if_due(NOW)
        assert check_disk(NOW).is_fault
    assert kept_backups() == []
    assert "The disk is nearly full" in owner.get("/admin/").text
    assert check_backups(NOW).is_fault
    back_up_if_due(NOW)
    assert not check_backups(NOW).is_fault
    assert "for two days" in check_backups(NOW + timedelta(days=3)).text


def test_no_migration_runs_without_its_backup_and_a_resumed_one_makes_no_second(owner, monkeypatch):
    def migrate():
        automatic_backups.back_up_before_migrating(plan=["one"], apps=apps)

    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        with pytest.raises(CommandError, match=r"not upgraded.*nearly full"):
            migrate()
    migrate()
    migrate()
    assert [backup.path.name[-11:] for backup in kept_backups()] == ["upgrade.zip"]


def test_only_a_superuser_backs_up_now_and_hears_why_it_failed(owner, monkeypatch):
    staff = Client()
    staff.force_login(UserFactory(is_staff=True))
    assert "Back up now" not in staff.get("/admin/").text
    assert staff.post("/backups/").status_code == 403
    fill_the_disk(monkeypatch)
    assert "No backup was made. Cannot write" in owner.post("/backups/", follow=True).text
    assert kept_backups() == []


def test_a_club_moves_house_with_a_browser(owner, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000  # which the backup is over
    assert "Back up now" in owner.get("/admin/").text
    back_up_if_due(NOW)
    play(Format.objects.get())
    assert "/backup.zip" in owner.post("/backups/", follow=True).text
    content = b"".join(owner.get("/backup.zip").streaming_content)
    assert AuditEntry.objects.filter(action="download backup").exists()
    call_command("flush", interactive=False)
    visitor, page = Client(), first_staff_path()

    def restore(content, address=f"{page}restore/", form="first"):
        posted = {"backup": SimpleUploadedFile("a.zip", content), "csrfmiddlewaretoken": form}
        return visitor.post(address, posted, follow=True)

    assert "Restore a backup" in visitor.get(page).text
    assert "a.zip is damaged" in restore(b"no zip").text
    assert restore(content, "/setup/forged/restore/").status_code == 413
    assert "The site is restored" in restore(content).text
    assert Match.objects.count() == 2
    assert "The site is restored" in restore(b"a double tap").text
    assert restore(b"again", form="second").status_code == 404


def test_the_doctor_finds_a_mail_server_that_is_away_and_a_clock_that_is_ahead(settings):
    settings.SENDS_EMAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", free_port()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    assert check_mail(NOW) == (True, "The mail server could not be reached. Check EMAIL_URL.")
    now = datetime.now(UTC)
    record_tick(now + timedelta(minutes=5))
    assert "A worker's clock is ahead" in check_clock(now).text
