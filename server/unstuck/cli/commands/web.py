"""`unstuck web`: show the cards to paired browsers, and list or revoke those."""

from __future__ import annotations

import argparse
import asyncio
import os
import socket
import sys
from urllib.parse import urlsplit

import segno

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.drawing.wording import clock
from unstuck.cli.web.process import detach, sole_process, stop_web
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.process.clock import epoch_now
from unstuck.process.identity import identity_of
from unstuck.store.devices import LINK_MINUTES, Device, DeviceStore
from unstuck.store.web_address import WebAddress, WebAddressStore

DEFAULT_PORT = 8787
_URL_CHARACTERS = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("devices", "revoke", "stop"),
        help="with none, it serves the page, or prints a new link if it runs already",
    )
    parser.add_argument("device", metavar="DEVICE", nargs="?", help="the id to revoke, or `all`")
    parser.add_argument(
        "--port", type=_port, help=f"on 127.0.0.1 (default: {DEFAULT_PORT}; 0 takes a free one)"
    )
    parser.add_argument("--url", type=_url, help="where tailscale serve or your proxy shows it")
    parser.add_argument("-d", "--detach", action="store_true", help="leave it in the background")
    parser.add_argument("--listener", type=int, help=argparse.SUPPRESS)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    devices = DeviceStore(paths.state_folder())
    if (args.action == "revoke") != (args.device is not None):
        raise UnstuckError(Code.INVALID_PARAMS, "revoke takes one device's id, or `all`")
    if args.action == "stop":
        stopped = stop_web()
        return show(args, {"stopped": stopped}, "Stopped." if stopped else "It is not running.")
    if args.action == "devices":
        return _list(args, devices.all(), "")
    if args.action == "revoke":
        revoked = devices.revoke(None if args.device == "all" else args.device)
        if not revoked and args.device != "all":
            cause = f"no device has the id '{args.device}'; `unstuck web devices` lists them"
            raise UnstuckError(Code.INVALID_PARAMS, cause)
        return _list(args, revoked, "Revoked ")
    if args.listener is not None and (own := WebAddressStore(paths.state_folder()).running()):
        return _serve(socket.socket(fileno=args.listener), own, devices)
    return _start(args, devices)


def _list(args: argparse.Namespace, devices: list[Device], verb: str) -> int:
    lines = [f"{verb}{it.id}  {it.name}, paired {clock(it.paired_at)}" for it in devices]
    result = {"devices": [to_wire(each) for each in devices]}
    return show(args, result, *(lines or ["No device is paired."]))


def _start(args: argparse.Namespace, devices: DeviceStore) -> int:
    addresses = WebAddressStore(paths.state_folder())
    with sole_process():
        if running := addresses.running():
            if args.url not in (None, running.url) or args.port not in (None, 0, running.port):
                cause = f"it runs already, on port {running.port} as {running.url}"
                raise UnstuckError(Code.INVALID_PARAMS, f"{cause}; `unstuck web stop` ends that")
            return _show_link(args, running, devices)
        listener = _listen(DEFAULT_PORT if args.port is None else args.port)
        shared.join_or_start().socket.close()
        port, pid = listener.getsockname()[1], detach() if args.detach else 0
        url = args.url or f"http://127.0.0.1:{port}/"
        address = WebAddress(url, port, identity_of(pid or os.getpid()))
        if pid or not args.detach:
            addresses.publish(address)
            _show_link(args, address, devices)
    return 0 if pid else _serve(listener, address, devices)


def _serve(listener: socket.socket, address: WebAddress, devices: DeviceStore) -> int:
    # aiohttp is slow to import.
    from unstuck.cli.web.serving import serve

    listener.set_inheritable(False)
    asyncio.run(serve(listener, address, devices))
    return 0


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = f"can't listen on port {port}: {os.strerror(error.errno or 0)}"
        raise UnstuckError(Code.INVALID_REQUEST, f"{cause}. Choose another with --port") from None


def _show_link(args: argparse.Namespace, address: WebAddress, devices: DeviceStore) -> int:
    link = address.link(pair=devices.new_link(epoch_now()))
    if not args.json:
        segno.make(link, error="L").terminal(compact=True, border=2)
    lines = [link, f"Open it on the device to pair. It works once, for {LINK_MINUTES} minutes."]
    if address.url.startswith("http://127.0.0.1:"):
        lines.append("For a phone, put tailscale serve or a proxy in front, and name it in --url.")
    show(args, {"link": link, "url": address.url, "port": address.port}, *lines)
    sys.stdout.flush()
    return 0


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 5 and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _url(text: str) -> str:
    is_plain = text.isascii() and text.isprintable() and not set(text) & set("?#@ {}%")
    try:
        parts = urlsplit(text)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not (is_address and is_plain):
        raise argparse.ArgumentTypeError(f"{text!r} is not an address such as https://box.ts.net")
    if len(text) > _URL_CHARACTERS:
        raise argparse.ArgumentTypeError(f"it is over {_URL_CHARACTERS} characters")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
