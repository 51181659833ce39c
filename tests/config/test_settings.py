"""Settings are read once, so each of these takes a process of its own."""

import os
import subprocess
import sys

import pytest


def read_setting(name, first="", **environment):
    script = f"{first}\nfrom config import settings\nprint(settings.{name})"
    environment = os.environ | {"DATABASE_URL": ""} | environment
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("variable", "setting"),
    [
        ("SECRET_KEY", "SECRET_KEY"),
        ("LADDERHOUSE_METRICS_TOKEN", "METRICS_TOKEN"),
        ("STEAM_API_KEY", "SOCIALACCOUNT_PROVIDERS['steam']['APP']['secret']"),
    ],
)
def test_a_value_that_begins_with_a_dollar_is_taken_as_typed(variable, setting):
    assert read_setting(setting, **{variable: "$PATH"}).stdout == "$PATH\n"


def test_an_old_sqlite_is_refused_at_start_unless_postgresql_is_used():
    old = "import sqlite3 as s; s.sqlite_version_info, s.sqlite_version = (3, 34, 1), '3.34.1'"
    assert "SQLite 3.35 or later, and this Python has 3.34.1" in read_setting("DEBUG", old).stderr
    assert read_setting("DEBUG", old, DATABASE_URL="postgres:///unused").returncode == 0


@pytest.mark.parametrize(
    ("options", "given", "url"),
    [
        ([], "", "http://127.0.0.1:8000"),
        (["--demo", "--port=9000", "--host", "127.0.0.2"], "", "http://127.0.0.2:9000"),
        (["--host", "::1"], "", "http://[::1]:8000"),
        (["--port", "9000"], "https://club.example/", "https://club.example"),
    ],
)
def test_links_begin_with_where_serve_listens_unless_an_address_is_given(
    options, given, url, tmp_path
):
    serve = (
        "import sys; from config import cli\n"
        f"sys.argv[1:] = {['serve', *options]}; cli.execute_from_command_line = list; cli.main()"
    )
    read = read_setting(
        "SITE_URL", serve, LADDERHOUSE_URL=given, LADDERHOUSE_DATA_DIR=str(tmp_path)
    )
    assert read.stdout == f"{url}\n"


def test_the_demo_takes_no_service_or_secret_from_the_real_site():
    real = {
        "DATABASE_URL": "postgres:///of-the-real-site",
        "CELERY_BROKER_URL": "redis://of-the-real-site.example",
        "EMAIL_URL": "smtp://of-the-real-site.example",
        "EMAIL_FROM": "mail@of-the-real-site.example",
    }
    secrets = "SECRET_KEY", "LADDERHOUSE_METRICS_TOKEN", "STEAM_API_KEY"
    real |= dict.fromkeys([*secrets, "DISCORD_CLIENT_ID", "DISCORD_CLIENT_SECRET"], "of-the-real")
    first = (
        "from config import settings\n"
        "settings.every = [value for name, value in vars(settings).items() if name.isupper()]"
    )
    assert read_setting("every", first, **real).stdout.count("of-the-real") >= len(real)
    demo = {"LADDERHOUSE_DEMO": "true", "LADDERHOUSE_URL": "https://demo.example"}
    shown = read_setting("every", first, **real, **demo).stdout
    assert "https://demo.example" in shown
    assert "of-the-real" not in shown
