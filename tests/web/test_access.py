"""Who gets an answer from `unstuck web`."""

import socket
from contextlib import ExitStack

import psutil
import pytest

from tests.support.client import until
from tests.support.servers import stored_text
from tests.web.site import Site
from unstuck import limits
from unstuck.errors import UnstuckError
from unstuck.store.devices import LINK_MINUTES, DeviceStore

API = {"api/events": None, "api/report": None, "api/tap": {}, "api/pause": {}, "api/view": {}}


def test_only_a_paired_browser_on_our_own_page_gets_anything(own_sandbox):
    site = Site(own_sandbox, "--url", "https://box.example/night")
    assert site.started["link"].startswith("https://box.example/night/#pair=")
    secret = site.new_secret()
    token = site.request("api/pair", {"secret": secret}).json["token"]
    assert site.request("api/pair", {"secret": secret}).status == 401
    assert {site.request(path, body).status for path, body in API.items()} == {401}
    assert site.request("api/report", Authorization=f"Bearer {secret}").status == 401
    assert site.request(f"api/report?token={token}", Cookie=f"token={token}").status == 401

    def status(path="api/pause", **headers):
        body = {"paused": False}
        return site.request(path, body, Authorization=f"Bearer {token}", **headers).status

    assert status() == status(Host="box.example", Origin="https://box.example") == 200
    assert status("night/api/pause", Host="BOX.example:443") == 200
    assert status(Host="evil.example") == status(Host=f"127.0.0.1.evil.example:{site.port}") == 403
    foreign = ("https://evil.example", "null", "http://box.example", "http://127.0.0.1:1")
    assert {status(Origin=origin) for origin in foreign} == {403}

    page = site.request("")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert not [name for name in page.headers if name.startswith(("Access-Control", "Set-Cookie"))]
    stored = stored_text(own_sandbox.home)
    assert token not in stored and secret not in stored


def test_requests_tries_and_connections_are_bounded(own_sandbox):
    site = Site(own_sandbox)
    browser, secret = site.pair(), site.new_secret()
    assert browser.request("api/tap", b" " * (limits.WEB_REQUEST_BYTES + 1)).status == 413
    for bad in (b"{", b"[" * 100_000, b"\xff", b'{"paused": "yes"}', b'{"paused": true, "a": 1}'):
        assert browser.request("api/pause", bad).status == 400

    tries = range(limits.FAILED_TRIES_A_MINUTE)
    assert {site.request("api/pair", {"secret": "guess"}).status for _ in tries} == {401}
    assert site.request("api/pair", {"secret": secret}).status == 429
    assert site.request("api/report", Authorization="Bearer guess").status == 429

    with browser.events() as events, ExitStack() as stack:
        address = ("127.0.0.1", site.port)
        idle = [stack.enter_context(socket.create_connection(address))]
        assert site.request("").status == 200
        for _ in range(limits.WEB_CONNECTIONS):
            idle.append(stack.enter_context(socket.create_connection(address)))
        assert site.request("").status == 200
        assert browser.request("api/pause", {"paused": True}).status == 200
        assert idle[0].recv(1) == b""
        assert any(news["paused"] for news in events)


def test_revoking_ends_a_devices_stream_and_spares_the_others(own_sandbox):
    site = Site(own_sandbox)
    lost, kept = site.pair("Phone \x1b[2J"), site.pair("Laptop")
    listed = own_sandbox.out("web", "devices")
    assert "Laptop" in listed and lost.id in listed and "\x1b" not in listed
    with lost.events() as events:
        next(news for news in events if not news["outage"])
        own_sandbox.out("web", "revoke", lost.id)
        assert kept.request("api/pause", {"paused": True}).status == 200
        assert not [news for news in events if news["paused"]]
    assert lost.request("api/pause", {"paused": False}).status == 401
    assert "no device has the id 'nobody'" in own_sandbox.run("web", "revoke", "nobody").stderr


def test_it_listens_on_loopback_once_and_stop_ends_it(own_sandbox):
    site = Site(own_sandbox)
    (listening,) = [
        each
        for each in psutil.net_connections("tcp")
        if each.laddr.port == site.port and each.status == "LISTEN"
    ]
    assert listening.laddr.ip == "127.0.0.1"
    assert "▀" in own_sandbox.out("web")
    assert "runs already" in own_sandbox.run("web", "--url", "https://box.example").stderr
    own_sandbox.out("stop")
    with pytest.raises(ConnectionRefusedError):
        site.request("")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in own_sandbox.run("web", "--port", taken.getsockname()[1]).stderr
    assert "not an address" in own_sandbox.run("web", "--url", "https://box:port").stderr
    again = Site(own_sandbox, env={"UNSTUCK_HOME": "../home"})
    assert again.pair().request("api/pause", {"paused": False}).status == 200
    assert own_sandbox.json("web", "stop") == {"stopped": True}
    until(lambda: socket.socket().connect_ex(("127.0.0.1", again.port)), "the port to close")


def test_a_link_expires_and_devices_are_counted(tmp_path, monkeypatch):
    devices = DeviceStore(tmp_path)
    late, first, second = (devices.new_link(0) for _ in range(3))
    assert devices.pair(late, "Phone", LINK_MINUTES * 60_000) is None
    assert devices.pair(first, "Phone", LINK_MINUTES * 60_000 - 1)
    monkeypatch.setattr(limits, "DEVICES", 1)
    with pytest.raises(UnstuckError, match="paired devices"):
        devices.pair(second, "Tablet", 0)
    devices.revoke(None)
    assert devices.pair(second, "Tablet", 0) is None
