from argparse import ArgumentParser
from typing import Any

from ratings.formats.registry import get_game
from ratings.management import base
from ratings.models.games import PERMISSIONS, USUAL_PERMISSIONS
from ratings.site.api_keys import create_api_key


class Command(base.Command):
    help = "Create an API key for a game's servers and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        parser.add_argument("--name", default="", help="where the key is used")
        parser.add_argument(
            "--can",
            default=",".join(USUAL_PERMISSIONS),
            help=f"any of {','.join(PERMISSIONS)} (default: %(default)s)",
        )
        parser.add_argument(
            "--can-sign-in-players",
            action="store_true",
            help="let the key make links that sign players in",
        )
        parser.add_argument(
            "--trusted",
            action="store_true",
            help="trust the key with all who play its game, and not only those whom it introduced",
        )

    def handle(
        self, game: str, name: str, can: str, can_sign_in_players: bool, trusted: bool, **_: Any
    ) -> None:
        _key, secret = create_api_key(
            game=get_game(game),
            name=name[:100],
            can=[word.strip() for word in can.split(",")],
            can_sign_in_players=can_sign_in_players,
            is_trusted=trusted,
            actor=self.actor,
        )
        self.stdout.write(secret)
