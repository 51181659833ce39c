import sys
from typing import Any

from django.utils import timezone

from config.operations.doctor import CHECKS
from ratings.management import base


class Command(base.Command):
    help = "Check the address, mail, clock, disk, backups and workers. A fault gives status 1."

    def handle(self, **_: Any) -> None:
        has_faults = False
        for name, check in CHECKS.items():
            is_fault, text = check(timezone.now())
            self.stdout.write(f"{'FAULT' if is_fault else 'ok':5}  {name:7}  {text}")
            has_faults |= is_fault
        if has_faults:
            sys.exit(1)
