from argparse import ArgumentParser
from typing import Any

import orjson

from matchmaking.tournaments.api.shapes import describe_pairing, describe_tournament
from matchmaking.tournaments.exporting import as_trf
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from ratings.management import base


class Command(base.Command):
    help = "Print a tournament as JSON, or a Swiss or a round robin as FIDE's TRF."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--trf", action="store_true")

    def handle(self, path: str, id: str, trf: bool, **_: Any) -> None:
        tournament = get_tournament(base.format_at(path), id)
        if trf:
            self.stdout.write(as_trf(tournament), ending="")
            return
        whole = {**describe_tournament(board := Scoreboard(tournament))}
        whole["pairings"] = list(map(describe_pairing, board.pairings.values()))
        self.stdout.write(orjson.dumps(whole, option=orjson.OPT_UTC_Z).decode())
