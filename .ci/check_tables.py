"""Compare our standings with tables from a separate implementation of the rules.

The folder holds logs, and the standings that they should give. It is not part of the repository.
"""

import csv
import json
import os
import sys
import tempfile
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import django

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.commands import run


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
    sides, data = folder / "cases/sides", folder / "data"
    for name, case in json.loads((sides / "cases.json").read_text()).items():
        yield Case(sides / "log.jsonl", sides / f"{name}.csv", **case)
    yield Case(data / "football.csv", data / "football.tiered.csv", "tiered", {})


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
    return not differences


def main(folder):
    if not folder.is_dir():
        print(f"There is no {folder}, so no outside tables were compared.")
        return True
    run("migrate")
    return all([agrees(case) for case in cases_in(folder)])  # noqa: C419 (each one prints)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        os.environ |= {
            "LADDERHOUSE_DATA_DIR": data_dir,
            "DJANGO_SETTINGS_MODULE": "config.settings",
        }
        os.environ.setdefault("DATABASE_URL", "")
        django.setup()
        sys.exit(not main(Path(sys.argv[1])))
