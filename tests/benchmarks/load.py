"""An HTTP load generator small enough to share two cores with the server that it measures."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from statistics import median

import orjson

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def request(path, body=None, method=None, **headers):
    content = b"" if body is None else orjson.dumps(body)
    lines = [f"{method or ('POST' if content else 'GET')} {path} HTTP/1.1", "Host: 127.0.0.1"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    lines += [f"Content-Length: {len(content)}", "", ""]
    return "\r\n".join(lines).encode() + content


@dataclass
class Run:
    seconds: float = 0
    waits: list = field(default_factory=list)
    statuses: Counter = field(default_factory=Counter)

    @property
    def per_second(self):
        return len(self.waits) / self.seconds

    @property
    def p50_ms(self):
        return 1000 * median(self.waits)


def send(port, requests, connections=1, seconds=60, expect=(200, 201, 202)):
    """Send the requests to this machine over kept-alive connections, until they or time run out."""
    run, waiting = Run(), iter(requests)

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**22)
        while time.perf_counter() < deadline and (message := next(waiting, None)):
            sent = time.perf_counter()
            writer.write(message)
            head = await reader.readuntil(b"\r\n\r\n")
            if length := _LENGTH.search(head):
                await reader.readexactly(int(length[1]))
            else:
                await reader.readuntil(b"0\r\n\r\n")
            run.waits.append(time.perf_counter() - sent)
            run.statuses[int(head[9:12])] += 1
            assert int(head[9:12]) in expect, (message[:200], head)
        writer.close()

    async def clients():
        await asyncio.gather(*(client() for _ in range(connections)))

    started = time.perf_counter()
    deadline = started + seconds
    asyncio.run(clients())
    run.seconds = time.perf_counter() - started
    return run
