from django.core.management import call_command

from config.environment import LiteralEnv


def test_a_fresh_shell_finds_the_services_data_folder(db, settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path / "100% our $club #1"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LiteralEnv, "ENVIRON", {})
    (tmp_path / ".env").write_text("export LADDERHOUSE_DATA_DIR=old\n")
    call_command("host_site", "club.example")
    LiteralEnv.read_env(tmp_path / ".env")
    assert LiteralEnv().str("LADDERHOUSE_DATA_DIR") == str(settings.DATA_DIR)
    assert (tmp_path / ".env").read_text().count("LADDERHOUSE_DATA_DIR") == 1
