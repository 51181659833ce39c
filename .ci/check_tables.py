"""Compare our standings with tables from a separate implementation of the rules.

The folder holds `cases/edges.jsonl` with its `edges.PRESET[.spring][.decay][.ai].csv`, and
`data/football.csv` with `football.tiered.csv`. It is not part of the repository.
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

import django

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.commands import run


def agrees(log, expected):
    _, preset, *options = expected.stem.split(".")
    game = expected.stem.replace(".", "-")
    ladder = f"{game}/main"
    run("create_format", ladder, "--preset", preset, "--set", f"decay_enabled={'decay' in options}")
    run("import_matches", ladder, log)
    standings = ["standings", ladder, "--csv", *(["--ai"] if "ai" in options else [])]
    tables = []
    if "spring" in options:
        standings += ["--season", "spring"]
        run("create_season", game, "spring", "--start", "2025-03-01", "--end", "2025-07-01")
        tables.append(run(*standings))
        run("close_season", game, "spring")
    tables.append(run(*standings))
    run("verify_ratings", ladder)

    wanted = list(csv.reader(expected.read_text().splitlines()))
    differences = set()
    for table in tables:
        rows = [row[: len(wanted[0])] for row in csv.reader(table.splitlines())]
        differences |= set(map(tuple, rows)) ^ set(map(tuple, wanted))
        # Order within a tie is free, but the ranks must come in the same order.
        if [row[0] for row in rows] != [row[0] for row in wanted]:
            differences.add(("the ranks are in another order",))
    print(f"{expected.name}: {sorted(differences)[:6] or 'agrees'}")
    return not differences


def main(folder):
    if not folder.is_dir():
        print(f"There is no {folder}, so no outside tables were compared.")
        return True
    run("migrate")
    cases = [(folder / "cases/edges.jsonl", t) for t in sorted(folder.glob("cases/edges.*.csv"))]
    cases.append((folder / "data/football.csv", folder / "data/football.tiered.csv"))
    results = [agrees(*case) for case in cases]
    return len(results) > 1 and all(results)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        os.environ |= {
            "LADDERHOUSE_DATA_DIR": data_dir,
            "DJANGO_SETTINGS_MODULE": "config.settings",
        }
        os.environ.setdefault("DATABASE_URL", "")
        django.setup()
        sys.exit(not main(Path(sys.argv[1])))
