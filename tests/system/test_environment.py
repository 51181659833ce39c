"""What a process of its own reads from its environment."""

import re

from tests.system.site import Site

SIGN_UP = """
from django.test import Client
client = Client(headers={"host": "localhost"})
print(client.get("/accounts/signup/").text, client.post("/accounts/discord/login/").url)
"""


def test_data_is_printed_as_utf_8_in_any_locale(tmp_path, migrated_site):
    results = tmp_path / "results.csv"
    results.write_text("Date,Winner,Loser\n2024-03-14,Zoë,山田\n", encoding="utf-8")
    site = Site(tmp_path, PYTHONIOENCODING="ascii").start_from(migrated_site)
    site.run("import_matches", "go/nine", results, "--preset", "tiered")
    assert "1,Zoë,1020" in site.run("standings", "go/nine", "--csv").stdout
    assert "山田" in site.run("export_matches", "go/nine").stdout


def test_the_providers_that_are_configured_are_offered(embedded):
    embedded.environment |= {
        "DISCORD_CLIENT_ID": "123",
        "DISCORD_CLIENT_SECRET": "secret",
        "STEAM_API_KEY": "key",
        "EMAIL_URL": "consolemail://",
    }
    shown = embedded.python(SIGN_UP)
    assert re.findall(r"/accounts/(\w+)/login/", shown) == ["discord", "steam"]
    assert "Email (optional)" in shown
    assert "https://discord.com/api/oauth2/authorize?client_id=123" in shown
