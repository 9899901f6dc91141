"""The page's files and its API. A refusal is an HTTP error with its cause as plain text."""

from __future__ import annotations

import asyncio
import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler
from attrs import frozen

from unstuck import limits
from unstuck.cli.web import calls
from unstuck.cli.web.access import Access
from unstuck.cli.web.feed import Feed
from unstuck.cli.web.permissions import Tap
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import from_wire, to_wire
from unstuck.store.devices import Device
from unstuck.text.masking import plain_line

T = TypeVar("T")

HEARTBEAT_S = 2
"""The page knows by their absence that it is out of date, and each ends a revoked stream."""
_STATIC = Path(__file__).with_name("static")
_REPORT_S = 60
_NAME_CHARACTERS = 60
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Server": "unstuck",
}


@frozen
class _Pairing:
    secret: str
    name: str = ""


class Routes:
    def __init__(self, access: Access, feed: Feed) -> None:
        self.streams: set[object] = set()
        """The connections on which a paired device follows the events."""
        self._access, self._feed = access, feed
        self._one_report = asyncio.Lock()

    def application(self, url: str) -> web.Application:
        """A proxy may or may not strip the path of `url`, so the routes stand under both."""
        app = web.Application(middlewares=[self._checked], client_max_size=limits.WEB_REQUEST_BYTES)
        app.on_response_prepare.append(_add_headers)
        files = {each.name: each for each in _STATIC.iterdir()} | {"": _STATIC / "index.html"}
        for root in {"/", urlsplit(url).path}:
            app.add_routes(web.get(root + name, partial(_file, it)) for name, it in files.items())
            app.add_routes(
                [
                    web.post(f"{root}api/pair", self._pair),
                    web.get(f"{root}api/events", self._events, allow_head=False),
                    web.get(f"{root}api/report", self._report),
                    web.post(f"{root}api/tap", partial(self._call, calls.tap, Tap)),
                    web.post(f"{root}api/pause", partial(self._call, calls.pause, calls.Pausing)),
                    web.post(f"{root}api/view", partial(self._call, calls.view, calls.Viewing)),
                ]
            )
        return app

    @web.middleware
    async def _checked(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._access.require_own_page(request)
        try:
            return await handler(request)
        except UnstuckError as error:
            is_bad = error.code in (Code.INVALID_PARAMS, Code.LIMIT_PASSED)
            raise (web.HTTPBadRequest if is_bad else web.HTTPConflict)(text=str(error)) from None

    async def _pair(self, request: web.Request) -> web.Response:
        asked = await _body(request, _Pairing)
        name = plain_line(asked.name, _NAME_CHARACTERS) or "A browser"
        device, token = self._access.pair(asked.secret, name)
        return web.json_response({"token": token, "device": to_wire(device)})

    async def _call(
        self, call: Callable[[Device, T], Any], shape: type[T], request: web.Request
    ) -> web.Response:
        self._access.device_of(request)
        asked = await _body(request, shape)
        # The device may have been revoked while its body was on the way.
        device = self._access.device_of(request)
        return web.json_response(await asyncio.to_thread(call, device, asked))

    async def _report(self, request: web.Request) -> web.Response:
        self._access.device_of(request)
        command = [sys.executable, "-P", "-m", "unstuck.cli.web.night"]
        async with self._one_report:
            try:
                done = await asyncio.to_thread(
                    subprocess.run, command, capture_output=True, text=True, timeout=_REPORT_S
                )
            except subprocess.TimeoutExpired:
                raise UnstuckError(Code.TIMED_OUT, f"No report in {_REPORT_S} s") from None
        if done.returncode:
            raise UnstuckError(Code.BAD_FILE, done.stderr.strip().rpartition("\n")[2])
        return web.json_response(text=done.stdout)

    async def _events(self, request: web.Request) -> web.StreamResponse:
        self._access.device_of(request)
        if len(self.streams) >= limits.OPEN_PAGES:
            raise web.HTTPTooManyRequests(text=f"{limits.OPEN_PAGES} pages are open already")
        # Proxies pass this type on without buffering, and nginx does with that header.
        headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        response = web.StreamResponse(headers=headers)
        response.force_close()
        self.streams.add(connection := request.protocol)
        with self._feed.following() as follower, suppress(ConnectionError, web.HTTPClientError):
            try:
                await response.prepare(request)
                while self._access.device_of(request):
                    news = json.dumps(self._feed.news_for(follower), separators=(",", ":"))
                    await response.write(f"data: {news}\n\n".encode())
                    with suppress(TimeoutError):
                        await asyncio.wait_for(follower.due.wait(), HEARTBEAT_S)
            finally:
                self.streams.discard(connection)
        return response


async def _body(request: web.Request, shape: type[T]) -> T:
    try:
        return from_wire(await request.json(), shape)
    except (ValueError, LookupError, RecursionError) as error:
        raise UnstuckError(Code.INVALID_PARAMS, f"The request can't be read: {error}") from None


async def _file(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
