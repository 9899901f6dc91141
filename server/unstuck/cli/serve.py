"""`unstuck serve`: the protocol on stdio."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Language clients add this flag unasked.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from unstuck.rpc.serving import serve_stdio

    return serve_stdio()
