"""From Django's response to the wire. A slow reader keeps only a file open."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, closing
from os import SEEK_END
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from django.conf import settings
from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse

from config.server.lanes import Threads
from config.server.pace import Pace
from config.server.receiving import Receive

logger = logging.getLogger(__name__)

Send = Callable[[dict[str, Any]], Awaitable[None]]

_BLOCK_BYTES = 64 * 1024


async def send_response(
    response: HttpResponseBase, method: str, send: Send, receive: Receive, files: Threads
) -> None:
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    headers = [
        (name.encode("latin-1"), value.encode("latin-1"))
        for name, value in (*response.items(), *cookies)
    ]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    if isinstance(response, HttpResponse):
        await send(_body(response.content))
        return
    assert isinstance(response, StreamingHttpResponse)
    if method == "HEAD":
        _close_file(response)
        await send(_body(b""))
        return
    source = _read(response) if isinstance(response, FileResponse) else _spool(response, files)
    await _stream(source, send, receive)


async def _stream(source: AsyncIterator[bytes], send: Send, receive: Receive) -> None:
    """On failure the last message is left out, so Granian marks the download as incomplete."""
    pace, leaving = Pace(), asyncio.create_task(_wait_for_client_to_leave(receive))
    try:
        await send(_body(b"", has_more=True))  # This sends the headers.
        async with aclosing(source):  # type: ignore[type-var]
            async for block in source:
                await pace.wait(send(_body(block, has_more=True)))
                pace.moved(len(block))
                await asyncio.sleep(0)  # Let `leaving` run: sending to a lost client never fails.
                if leaving.done():
                    return
        await pace.wait(send(_body(b"")))
    except TimeoutError:
        pass
    except Exception:
        logger.exception("A download failed")
    finally:
        leaving.cancel()


async def _wait_for_client_to_leave(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _body(content: bytes, has_more: bool = False) -> dict[str, Any]:
    return {"type": "http.response.body", "body": content, "more_body": has_more}


def _close_file(response: StreamingHttpResponse) -> None:
    if file := getattr(response, "file_to_stream", None):
        file.close()


async def _read(response: FileResponse) -> AsyncIterator[bytes]:
    file: Any = response.file_to_stream
    try:
        while file and (block := file.read(_BLOCK_BYTES)):
            yield block
    finally:
        _close_file(response)


async def _spool(response: StreamingHttpResponse, lane: Threads) -> AsyncIterator[bytes]:
    """A thread writes the stream to a file at its own speed, and the client follows behind."""
    loop, has_news, turn = asyncio.get_running_loop(), asyncio.Event(), Lock()
    file = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 (closed below, in turn)

    def fill() -> None:
        with closing(response):  # Closing it ends its query.
            pieces = iter(response)
            while not file.closed and (piece := next(pieces, None)) is not None:
                with turn:
                    if not file.closed:
                        file.seek(0, SEEK_END)
                        file.write(piece)
                loop.call_soon_threadsafe(has_news.set)

    filling, sent = lane.run(fill), 0
    filling.add_done_callback(lambda _: has_news.set())
    try:
        while True:
            has_news.clear()
            with turn:
                file.seek(sent)
                block = file.read(_BLOCK_BYTES)
            if block:
                sent += len(block)
                yield block
            elif filling.done():
                filling.result()  # This raises any error that cut the stream short.
                return
            else:
                await has_news.wait()
    finally:
        with turn:
            file.close()
