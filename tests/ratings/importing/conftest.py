import io

import pytest
from django.core.management import call_command
from django.utils import timezone

from ratings.engine.moments import to_datetime
from ratings.importing.entries import no_progress
from ratings.importing.options import Options
from ratings.importing.reading import FileReader


@pytest.fixture
def write(tmp_path):
    def write(content, name="results.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Reads a file's content, with no database."""

    def read(content, **options):
        return FileReader(write(content), Options(**options), timezone.now(), no_progress).read()

    return read


@pytest.fixture
def matches_in(read):
    """A file that has no bad rows, as lines like `2024-01-02 Ann win Bob`."""

    def matches_in(content, **options):
        reading = read(content, **options)
        assert not reading.bad_rows
        return [
            f"{to_datetime(entry.ended_at):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
            + f" {entry.entrants[0].player} {entry.entrants[0].result} {entry.entrants[1].player}"
            for entry in reading.entries
        ]

    return matches_in


@pytest.fixture
def said():
    """The messages of the latest import, which outlast its refusal."""
    return io.StringIO()


@pytest.fixture
def load(db, write, said):
    """Runs `import_matches` on a file's content, and returns its messages."""

    def load(content, *options, name="results.csv", into="chess/blitz"):
        said.seek(0)
        said.truncate()
        call_command("import_matches", into, write(content, name), *options, stderr=said)
        return said.getvalue()

    return load
