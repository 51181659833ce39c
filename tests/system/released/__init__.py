"""The released versions, and the scripts that fill and visit a site of each."""

import subprocess
import sys

from tests.system.site import CHECKOUT

RELEASES = {"0.1.0": "4cba525", "0.2.0": "664bb8b"}


def released_program(folder, version):
    """Unpack a released version here, and return the command that runs it."""
    archive = subprocess.check_output(["git", "archive", RELEASES[version]], cwd=CHECKOUT)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    return sys.executable, folder / "manage.py"
