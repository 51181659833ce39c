"""An import's messages as the command words them."""

import re
from contextlib import contextmanager

import pytest

from ratings.management.commands.import_matches import Command
from ratings.management.importing import ImportCommandDoor
from ratings.messages.refusals import Refusal

command_door = ImportCommandDoor(Command().create_parser("", ""))
worded = command_door.word


@contextmanager
def refused(pattern, kind=Refusal):
    with pytest.raises(kind) as stop:
        yield stop
    assert re.search(pattern, worded(stop.value.message))
