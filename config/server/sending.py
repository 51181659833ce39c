"""From Django's response to the wire. A slow reader keeps only a file open."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, closing
from os import SEEK_END
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from django.conf import settings
from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from granian.rsgi import RSGIProtocolClosed

from config.server.lanes import Lane
from config.server.pace import Pace

logger = logging.getLogger(__name__)

_BLOCK_BYTES = 64 * 1024


async def send(protocol: Any, method: str, response: HttpResponseBase, files: Lane) -> None:
    headers = list(response.items())
    headers += [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    if isinstance(response, HttpResponse):
        protocol.write_bytes(response.status_code, headers, response.content)
        return
    assert isinstance(response, StreamingHttpResponse)
    if method == "HEAD":
        protocol.write(response.status_code, headers)
        _close_file(response)
        return
    writer, pace = protocol.writer(response.status_code, headers), Pace()
    source = _read(response) if isinstance(response, FileResponse) else _spool(response, files)
    try:
        async with aclosing(source):  # type: ignore[type-var]
            async for block in source:
                await pace.wait(writer.write_bytes(block))
                pace.moved(len(block))
    except Exception as error:
        writer.abort()  # so that the client cannot take a part for the whole
        if not isinstance(error, TimeoutError | RSGIProtocolClosed):
            logger.exception("A download failed")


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


async def _spool(response: StreamingHttpResponse, lane: Lane) -> AsyncIterator[bytes]:
    """A thread writes the stream to a file at its own speed, and the client follows behind."""
    loop, has_news, turn = asyncio.get_running_loop(), asyncio.Event(), Lock()
    file = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 (closed below, in turn)

    def fill() -> None:
        with closing(response):  # which ends its query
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
                filling.result()  # raises what cut it short
                return
            else:
                await has_news.wait()
    finally:
        with turn:
            file.close()
