import argparse
import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

QUICK, FULL = 10_000, 1_000_000
VERSIONS = ["released", "today"]


def collect(column, module, *arguments):
    """Run a benchmark in a process of its own, and note its figures as they come."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for name, value, unit in map(json.loads, process.stdout):
            print(f"[{column}] {name}: {shown(value, unit)}", file=sys.stderr)
            yield name, (value, unit)
    if process.returncode:
        sys.exit(f"The {module} benchmark failed.")


def shown(value, unit):
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def show(title, runs):
    tabulate(title, {column: dict(collect(column, *run)) for column, run in runs.items()})


def compare(part, database, size):
    """Measure the versions that were asked for, and take any other from its saved figures."""
    columns = {}
    for version in VERSIONS:
        name = "-".join([part, version, database, str(size), *options.tuning])
        file = options.saved and options.saved / f"{name}.json"
        if version in options.versions:
            run = "versus", part, version, database, size, *options.tuning
            columns[version] = dict(collect(version, *run))
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(json.dumps(columns[version]))
        elif file and file.exists():
            columns[version] = json.loads(file.read_text())
    if len(columns) == len(VERSIONS):
        released, today = columns.values()
        columns["ratio"] = {
            name: (today[name][0] / value, "times")
            for name, (value, _) in released.items()
            if value and name in today
        }
    tabulate(f"{part}: {database}, {size:,}", columns)


def tabulate(title, columns):
    table = Table(title, *(Column(column, justify="right") for column in columns))
    for name in {name: None for figures in columns.values() for name in figures}:
        table.add_row(name, *(shown(*one[name]) if name in one else "" for one in columns.values()))
    Console(width=70 + 22 * len(columns)).print(table)


parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("--full", action="store_true", help=f"add {FULL:,} players and matches")
parser.add_argument("--size", type=int, nargs="+", help="other sizes instead")
parser.add_argument(
    "--database", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"]
)
parser.add_argument(
    "--only",
    nargs="+",
    choices=[
        "engine",
        "queue",
        "passes",
        "usual",
        "awkward",
        "versus",
        "strengths",
        "corrections",
        "tournaments",
    ],
)
parser.add_argument(
    "--versions", nargs="*", choices=VERSIONS, default=VERSIONS, help="where two are compared"
)
parser.add_argument(
    "--saved", type=Path, help="a folder that keeps each version's figures, to compare with later"
)
parser.add_argument(
    "--tuning", nargs="+", default=[], help="for versus: settings such as shared_buffers=4GB"
)
options = parser.parse_args()
sizes = options.size or ([QUICK, FULL] if options.full else [QUICK])
parts = options.only or ["engine", "queue", "usual", *(["awkward"] if options.full else [])]

for part in parts:
    if part == "engine":
        show(part, {f"{size:,}": ("engine", size) for size in sizes})
    elif part == "queue":
        show(part, {"in memory": ("queue",)})
    elif part == "passes":
        runs = product(options.database, options.versions)
        show(
            part,
            {f"{database}, {version}": (part, version, database) for database, version in runs},
        )
    elif part == "strengths":
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would count as time on the CPU
        show(part, {"in memory": ("strengths",)})
        # A log brings in one new player with each match, so a short one has fewer.
        fields = [(size, min(size, players)) for size in sizes for players in (200, 100_000)]
        each = [(database, *field) for database, field in product(options.database, fields)]
        show("refit", {f"{db} {n:,}, {p:,} players": ("refit", db, n, p) for db, n, p in each})
    elif part == "tournaments":
        show(part, {database: ("tournaments", database) for database in options.database})
    elif part in ("versus", "corrections"):
        for database, size in product(options.database, sizes):
            compare(part, database, size)
    else:
        runs = {f"{db} {n:,}": ("ladder", db, n, part) for db in options.database for n in sizes}
        show(f"{part} ladder", runs)
