"""Gacrux's own two checkers, run on a file as from the command line."""

import json
from unittest import mock

from gacrux.pairingchecker import pairingchecker
from gacrux.tiebreakchecker import tiebreakchecker


def verdicts(text, folder):
    """The status that each gives: 0 if it agrees with the file, and 1 if it does not."""
    given, answer = folder / "event.trf", folder / "answer.json"
    given.write_bytes(text.encode())
    codes = []
    for checker in (pairingchecker, tiebreakchecker):
        with mock.patch("sys.argv", ["checker", "-i", str(given), "-o", str(answer), "-c"]):
            checker().common_main()
        codes.append(json.loads(answer.read_text())["status"]["code"])
    return codes
