"""How forms and commands name fields and options in a message."""

from argparse import ArgumentParser
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.forms import BaseForm
from django.utils import dateformat, timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from ratings.messages.message import Door, Path, Who


class FormDoor(Door):
    """Calls each field by its label on the form, if there is a form and it has that field."""

    def __init__(self, form: BaseForm | None = None, labels: Mapping[str, str] = {}) -> None:
        """`labels` are for the fields that the form has under another name."""
        self.labels = {bound.name: str(bound.label) for bound in form or ()} | dict(labels)

    def label(self, field: str) -> str:
        return self.labels.get(field) or str(capfirst(field.replace("_", " ")))

    def name(self, field: str) -> str:
        return f"“{self.label(field)}”"

    def setting(self, field: str, value: Any) -> str:
        return f"{self.name(field)} set to {value}"

    def player(self, who: Who) -> str:
        return who.name

    def time(self, when: datetime) -> str:
        return dateformat.format(timezone.localtime(when), _("j F Y, H:i T"))

    def place(self, path: Path) -> str:
        """A form holds one item, so a leading index means nothing to its user."""
        return ", ".join(
            self.label(part) if isinstance(part, str) else f"row {part + 1}"
            for depth, part in enumerate(path)
            if depth or isinstance(part, str)
        )


class CommandDoor(Door):
    """Calls each field by the command's option for it, if it has one."""

    def __init__(self, parser: ArgumentParser) -> None:
        options = [action for action in parser._actions if action.option_strings]
        self.flags = {action.dest: action.option_strings[-1] for action in options}

    def name(self, field: str) -> str:
        return self.flags.get(field, field)

    def setting(self, field: str, value: Any) -> str:
        return f"{self.flags[field]} {value}" if field in self.flags else f"{field}={value}"

    def player(self, who: Who) -> str:
        return who.name

    def place(self, path: Path) -> str:
        """A command takes one item, so a leading index means nothing to its user."""
        path = path[1:] if path and isinstance(path[0], int) else path
        return self.name(str(path[0])) if len(path) == 1 else super().place(path)
