"""Compare our standings with tables from a separate implementation of the rules.

The folder holds logs, and the standings that they should give. It is not part of the repository.
"""

import csv
import json
import os
import re
import sys
import tempfile
from io import StringIO
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import django
from django.core.management import CommandError, call_command

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.commands import run

BY_NUMBER = "--no-header --column winner=2 --column loser=3 --column date=5"
# Awkward files, with their options, and what a dry run of each must say.
FILES = {
    "draw-note.csv": "Ilka beat Joren.*Joren drew with Pavo.*Pavo drew with Ilka.*import 3",
    "draw-column.csv": "Ilka beat Joren.*Joren drew with Pavo.*import 2",
    "set-columns.csv": "Ilka beat Joren.*Joren lost to Pavo.*import 2",
    "set-columns.csv --column result=set1": "Ilka beat Joren.*Joren lost to Pavo.*import 2",
    "final-first.csv": "Runa  1023.*Pavo  981",
    "entry-number.csv --skip-bad-rows": "Ilka beat Joren.*Pavo lost to Runa.*import 2",
    "western.csv": "--encoding cp1252: Søren, Zoë Müller, José Peña",
    "western.csv --encoding cp1252": "José Peña beat Søren.*import 12",
    "long-ids.xlsx": "Nothing was imported.*lost digits",
    "clock-duration.xlsx": "12 minutes or .* 12 hours",
    "hidden-sheet.xlsx": "Pavo beat Runa.*import 1",
    "uncomputed.xlsx": "Nothing was imported: line 3.*without a saved value",
    "stray-cell.xlsx": "stray cell at Z1048576",
    "doubles.csv": "Ilka and Joren beat Pavo and Runa.*import 1",
    "row-per-player.csv": "1. Ilka, 2. Joren, 3. Pavo, 4. Runa.*import 1",
    "players-in-one-cell.csv": "Ilka beat Joren.*1. Pavo, 2. Ilka, 2. Joren.*import 2",
    "games.pgn": "Ilka lost to Joren.*import 1",
    "wrapped.json": "Otters beat Herons.*import 1",
    "spaces.txt": "no separator",
    "yymmdd.csv --date-order ymd": "01 Mar 2025.*22 Mar 2025.*import 2",
    "slash-sets.csv": "Ilka beat Joren.*import 1",
    "some-undated.csv --date 2025-03-01": "import 3",
    "marked-date.csv": "import 2",
    "no-result.csv": "import 1 .*1 fixture",
    "ratings.csv": "import_ratings",
}
MORE_FILES = {
    "comments.pgn": "18:00, Ilka beat.*19:00, Pavo lost.*20:00, Joren drew.*import 3",
    "unclosed-comment.pgn": "Line 8 opens a comment",
    "challonge.json": "Ilka beat Runa.*Joren lost to Pavo.*import 2.*1 fixture",
    "bg-stats.json": "(?=.*1 cooperative)(?=.*1 ignored).*1. Joren, 2. Ilka, 3. Pavo.*import 1",
    "swiss.trf": "(?=.*2 byes)(?=.*1 forfeit).*14 Mar.*beat.*drew.*15 Mar.*lost.*import 3",
    "two-kinds-of-side.csv": "'winner_name'.*another pair of sides.*best guess",
    "two-kinds-of-side.csv --column winner=8 --column loser=9": "Runa beat Pavo.*import 3",
    "summary-sheet.xlsx": "'Points', 'Tally'.*--sheet Points",
    "summary-sheet.xlsx --sheet Points": "1. Pavo, 2. Ilka, 3. Joren.*1. Ilka, 2. Pavo.*import 2",
    "summary-sheet.xlsx --sheet Tally": "'Count' would be ignored",
    f"unnamed-draw-note.csv {BY_NUMBER}": "Column 4 .*--column draw=4",
    f"unnamed-draw-note.csv {BY_NUMBER} --column draw=4": "beat.*Pavo drew with Runa.*beat",
    "sets-left-out.csv": "Ilka beat Joren.*Pavo lost to Runa.*import 2",
    "sets-left-out.csv --column result=satz1": "'satz2', 6 'tiebreak' would be ignored",
    "own-words.csv": "--word E=draw --word G=win --word P=loss",
    "own-words.csv --word G=win --word P=loss --word E=draw": "Joren beat Pavo.*drew.*import 2",
    "did-not-race.csv --column place=2-4": "Ilka beat Joren.*1. Joren, 2. Pavo, 3. Ilka.*import 2",
    "shared-win.csv": "Ilka drew with Joren.*Ilka beat Joren.*import 2",
    "lone-player.csv": "Ilka and Joren beat Pavo and Runa.*, Ilka beat Pavo and Runa.*import 2",
}


class Case(NamedTuple):
    log: Path
    expected: Path
    preset: str
    set: dict
    season: list | None = None
    starting_ratings: dict | None = None
    ai: bool = False


def cases_in(folder):
    for table in sorted(folder.glob("cases/edges.*.csv")):
        _, preset, *options = table.stem.split(".")
        values = {"decay_enabled": "decay" in options}
        spring = ["2025-03-01", "2025-07-01"] if "spring" in options else None
        yield Case(folder / "cases/edges.jsonl", table, preset, values, spring, ai="ai" in options)
    for kind in folder / "cases/sides", folder / "cases/rosters":
        for name, case in json.loads((kind / "cases.json").read_text()).items():
            yield Case(kind / "log.jsonl", kind / f"{name}.csv", **case)
    data = folder / "data"
    yield Case(data / "football.csv", data / "football.tiered.csv", "tiered", {})
    yield Case(data / "races.csv", data / "races.club.csv", "club", {"sides": [2, 40]})


def agrees(case):
    game = case.expected.stem.replace(".", "-")
    ladder = f"{game}/main"
    values = [f"{key}={json.dumps(value)}" for key, value in case.set.items()]
    run("create_format", ladder, "--preset", case.preset, *(["--set", *values] if values else []))
    run("import_matches", ladder, case.log)
    for player, start in (case.starting_ratings or {}).items():
        given = [f"--{name}={value}" for name, value in start.items() if value]
        run("set_starting_rating", ladder, "--player", player, *given)
    standings = ["standings", ladder, "--csv", *(["--ai"] if case.ai else [])]
    tables = []
    if case.season:
        standings += ["--season", "spring"]
        run("create_season", game, "spring", "--start", case.season[0], "--end", case.season[1])
        tables.append(run(*standings))
        run("close_season", game, "spring")
    tables.append(run(*standings))
    run("verify_ratings", ladder)
    columns, *wanted = map(tuple, csv.reader(case.expected.read_text().splitlines()))
    differences = set()
    for table in tables:
        rows = list(map(itemgetter(*columns), csv.DictReader(table.splitlines())))
        differences |= set(rows) ^ set(wanted)
        # Order within a tie is free, but the ranks and ratings must come in the same order.
        order = itemgetter(columns.index("rank"), columns.index("rating"))
        if list(map(order, rows)) != list(map(order, wanted)):
            differences.add(("the ranks are in another order",))
    print(f"{case.expected.name}: {sorted(differences)[:6] or 'agrees'}")
    strengths = case.expected.with_suffix(".strengths.csv")
    return (not strengths.exists() or strengths_agree(ladder, strengths)) and not differences


def strengths_agree(ladder, expected):
    """The command shows whole numbers, so this reads the fit that it stores."""
    from ratings.management.base import format_at
    from ratings.models import Fit

    run("strengths", ladder)
    stored = Fit.objects.get(pk=format_at(ladder).all_time_id).rows
    rows = stored.values("player__external_id", "strength", "margin")
    ours = {row["player__external_id"]: row for row in rows}
    wanted = {row["player"]: row for row in csv.DictReader(expected.read_text().splitlines())}
    differing = (ours.keys() ^ wanted.keys()) | {
        player
        for player in ours.keys() & wanted.keys()
        for column in ("strength", "margin")
        if abs(ours[player][column] - float(wanted[player][column])) > 0.02
    }
    print(f"{expected.name}: {sorted(differing)[:6] or 'agrees'}")
    return not differing


def is_read_rightly(file, options, wanted):
    said = StringIO()
    command = ["import_matches", "files/main", file, "--preset=tiered", "--dry-run", *options]
    try:
        call_command(*command, stderr=said)
    except CommandError as refusal:
        said.write(str(refusal))
    is_right = re.search(wanted, said.getvalue(), re.DOTALL)
    print(file.name, *options, "is right" if is_right else f"is wrong:\n{said.getvalue()}")
    return bool(is_right)


def main(folder):
    if not folder.is_dir():
        print(f"There is no {folder}, so no outside tables were compared.")
        return True
    run("migrate")
    files = [
        is_read_rightly(folder / "cases" / kind / name, options, wanted)
        for kind, lines in (("files", FILES), ("more-files", MORE_FILES))
        for (name, *options), wanted in zip(map(str.split, lines), lines.values(), strict=True)
    ]
    return all([*files, *map(agrees, cases_in(folder))])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        os.environ |= {
            "LADDERHOUSE_DATA_DIR": data_dir,
            "DJANGO_SETTINGS_MODULE": "config.settings",
        }
        os.environ.setdefault("DATABASE_URL", "")
        django.setup()
        sys.exit(not main(Path(sys.argv[1])))
