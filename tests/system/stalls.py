"""Clients that stop halfway, on a port of this machine."""

import json
import socket
from contextlib import ExitStack, contextmanager

TABLE_CSV = "/games/chess/blitz/table.csv"
_MATCHES = "/api/v1/games/chess/formats/blitz/matches"


def _client(port, text):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)  # so that a download soon backs up
    client.settimeout(30)
    try:
        client.connect(("127.0.0.1", port))
        client.sendall(text.encode())
    except OSError:
        client.close()
        raise
    return client


def head(method, path, **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *lines, "", ""])


def silent(port):
    return _client(port, "")


def half_headers(port):
    return _client(port, "GET / HTTP/1.1\r\nHost: 127.")


def half_body(port, path=_MATCHES, length=1000, **headers):
    return _client(port, head("POST", path, Content_Length=length, **headers) + '{"id": ')


def paused_download(port, path=TABLE_CSV, **headers):
    return _client(port, head("GET", path, **headers))


def posted(port, match, key):
    """A whole result, whose answer is yet to be read."""
    body = json.dumps(match)
    headers = {"Authorization": f"Bearer {key}", "Connection": "close"}
    return _client(port, head("POST", _MATCHES, Content_Length=len(body), **headers) + body)


@contextmanager
def stalled_clients(port, each=10, download=TABLE_CSV):
    """Hold so many clients in each kind of stall. Raises `OSError` if the server is down."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(stall(port, *arguments))
            for stall, *arguments in [
                (silent,),
                (half_headers,),
                (half_body,),
                (paused_download, download),
            ]
            for _ in range(each)
        ]


def read_to_end(client):
    """All that the server sends before it hangs up."""
    received = bytearray()
    try:
        while piece := client.recv(2**20):
            received += piece
    except ConnectionResetError:
        pass
    return bytes(received)
