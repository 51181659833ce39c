"""The catalogues hold exactly the text that the source marks for translation."""

import shutil
import subprocess
from pathlib import Path

import polib

ROOT = Path(__file__).parents[2]


def messages_under(root):
    return {
        (path.parts[-3], entry.msgctxt, entry.msgid, entry.msgid_plural)
        for path in root.glob("config/locale/*/LC_MESSAGES/django.po")
        for entry in polib.pofile(path)
    }


def test_no_catalogue_is_stale(tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    (copy / ".venv").symlink_to(ROOT / ".venv")
    subprocess.run(["make", "--old-file=.venv/requirements.txt", "messages"], cwd=copy, check=True)

    kept = messages_under(ROOT)
    assert kept
    assert kept == messages_under(copy), "Run `make messages`, and translate what is new."
