"""A game's webhook endpoint, on a real socket."""

import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import orjson


class Receiver(ThreadingHTTPServer):
    """Answers with `status`, once `may_answer` is set. Use it in a `with`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.status, self.headers = 204, {}
        self.drips = 0  # how many more headers to send, 20 a second
        self.may_answer = Event()
        self.may_answer.set()
        self.requests = []  # the headers and body of each
        self.paths = []  # of each, with its query
        self.accepted = []  # the events of those that got a 2xx

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A sender may be killed, or give up, in the middle of a request."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((dict(self.headers), body))
        self.server.paths.append(self.path)
        self.server.may_answer.wait()
        status = self.server.status
        if status < 300:
            self.server.accepted.extend(
                orjson.loads(body).get("data", {}).get("items", [])
            )  # chat has none
        self.send_response(status)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        for _ in range(self.server.drips):
            self.flush_headers()
            time.sleep(0.05)
            self.send_header("Drip", "drop")
        self.end_headers()

    def log_message(self, *_):
        pass
