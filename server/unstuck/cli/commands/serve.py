"""`unstuck serve`: the protocol on stdio."""

from __future__ import annotations

import argparse

from unstuck.cli.client import daemon, shared
from unstuck.cli.client.bridge import bridge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shared",
        action="store_true",
        help="join your one long-lived server, starting it if need be, so that agents outlive this",
    )
    parser.add_argument(daemon.LISTENER_FLAG, type=int, help=argparse.SUPPRESS)
    parser.add_argument(daemon.KEEPER_FLAG, type=int, help=argparse.SUPPRESS)
    # Language clients add this flag unasked.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    if args.listener is not None:
        return daemon.keep(args.listener)
    if args.keeper is not None:
        return daemon.serve(args.keeper)
    if args.shared:
        # The client on stdio judges for itself whether the server is new enough.
        bridge(shared.join_or_start(revision=0))
        return 0
    from unstuck.rpc.serving import serve_stdio

    return serve_stdio()
