"""Where `serve` listens. Settings need to know that before the command itself is loaded."""

import socket
from argparse import ArgumentParser

_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def served_url(arguments: list[str]) -> str:
    parser = ArgumentParser(prog="ladderhouse serve", add_help=False)
    add_address_arguments(parser)
    address, _ = parser.parse_known_args(arguments)
    host = socket.gethostname() if address.host in _EVERY_ADDRESS else address.host
    return f"http://[{host}]:{address.port}" if ":" in host else f"http://{host}:{address.port}"
