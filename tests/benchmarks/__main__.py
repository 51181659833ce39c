import argparse
import json
import subprocess
import sys
from itertools import product

from rich.console import Console
from rich.table import Column, Table

QUICK, FULL = 10_000, 1_000_000


def collect(column, module, *arguments):
    """Run a benchmark in a process of its own, and note its figures as they come."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for name, value, unit in map(json.loads, process.stdout):
            shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
            print(f"[{column}] {name}: {shown} {unit}", file=sys.stderr)
            yield name, f"{shown} {unit}"
    if process.returncode:
        sys.exit(f"The {module} benchmark failed.")


def show(title, runs):
    columns = {column: dict(collect(column, *run)) for column, run in runs.items()}
    table = Table(title, *(Column(column, justify="right") for column in columns))
    for name in {name: None for figures in columns.values() for name in figures}:
        table.add_row(name, *(figures.get(name, "") for figures in columns.values()))
    Console(width=60 + 22 * len(columns)).print(table)


parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("--full", action="store_true", help=f"add {FULL:,} players and matches")
parser.add_argument("--size", type=int, nargs="+", help="other sizes instead")
parser.add_argument(
    "--database", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"]
)
parser.add_argument("--only", nargs="+", choices=["engine", "queue", "usual", "awkward", "versus"])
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
    elif part == "versus":
        each = product(options.database, sizes, ("released", "today"))
        runs = {f"{v} {db} {n:,}": ("versus", v, db, n, *options.tuning) for db, n, v in each}
        show(part, runs)
    else:
        runs = {f"{db} {n:,}": ("ladder", db, n, part) for db in options.database for n in sizes}
        show(f"{part} ladder", runs)
