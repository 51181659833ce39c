"""The `ladderhouse` command, which is `manage.py` in a checkout."""

import os
import sys

from django.core.management import execute_from_command_line

from config.listening import served_url
from config.operations.garbage_collection import collect_garbage_rarely


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    collect_garbage_rarely()
    # Exports are UTF-8 wherever they are made, whatever the locale could or could not spell.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Settings are read before a command sees its options, and these options decide some of them.
    if sys.argv[1:2] == ["serve"]:
        os.environ["LADDERHOUSE_SERVED_URL"] = served_url(sys.argv[2:])
        if "--demo" in sys.argv:
            os.environ["LADDERHOUSE_DEMO"] = "true"
    execute_from_command_line()
