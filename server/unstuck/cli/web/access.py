"""Who gets an answer: a request to our own address, from our own page, with a device's token."""

from __future__ import annotations

import time
from collections import deque
from urllib.parse import urlsplit

from aiohttp import web

from unstuck import limits
from unstuck.process.clock import epoch_now
from unstuck.store.devices import Device, DeviceStore, hash_of
from unstuck.store.web_address import WebAddress

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_MINUTE_S = 60


class Access:
    def __init__(self, address: WebAddress, devices: DeviceStore) -> None:
        outside = urlsplit(address.url.lower())
        host = outside.netloc.removesuffix(_DEFAULT_PORTS[outside.scheme])
        own = [f"{name}:{address.port}" for name in ("127.0.0.1", "localhost")]
        self._hosts = {*own, host, outside.netloc, host + _DEFAULT_PORTS[outside.scheme]}
        self._origins = {*(f"http://{each}" for each in own), f"{outside.scheme}://{host}"}
        self._devices = devices
        self._failures: deque[float] = deque(maxlen=limits.FAILED_TRIES_A_MINUTE)
        self._proven: set[str] = set()
        """The hashes of tokens that have worked. Others' failed tries don't lock these out."""

    def require_own_page(self, request: web.Request) -> None:
        """`Host` gives away DNS rebinding, and `Origin` a page of another site."""
        if request.headers.get("Host", "").lower() not in self._hosts:
            raise web.HTTPForbidden(text="Unknown Host. Start `unstuck web` with this as --url")
        if any(each not in self._origins for each in request.headers.getall("Origin", ())):
            raise web.HTTPForbidden(text="Unknown Origin. Start `unstuck web` with this as --url")

    def device_of(self, request: web.Request) -> Device:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        unpaired = "This browser is not paired. Open the link that `unstuck web` prints"
        if scheme != "Bearer":
            raise web.HTTPUnauthorized(text=unpaired)
        if (key := hash_of(token)) not in self._proven:
            self._require_tries_left()
        if device := self._devices.with_token(token):
            self._proven.add(key)
            return device
        self._proven.discard(key)
        raise self._failure(unpaired)

    def pair(self, secret: str, name: str) -> tuple[Device, str]:
        self._require_tries_left()
        if paired := self._devices.pair(secret, name, epoch_now()):
            self._proven.add(hash_of(paired[1]))
            return paired
        raise self._failure("This link is used or has expired. `unstuck web` prints a new one")

    def _require_tries_left(self) -> None:
        """Behind a proxy all requests come from one address, so there is one count for all."""
        failures = self._failures
        if len(failures) == failures.maxlen and time.monotonic() < failures[0] + _MINUTE_S:
            raise web.HTTPTooManyRequests(text="Too many failed tries. Wait a minute")

    def _failure(self, cause: str) -> web.HTTPUnauthorized:
        self._failures.append(time.monotonic())
        return web.HTTPUnauthorized(text=cause)
