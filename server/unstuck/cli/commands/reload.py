"""`unstuck reload`: replace the shared server with the installed version. Its agents run on."""

from __future__ import annotations

import argparse
import importlib

from unstuck import __version__
from unstuck.cli.client import daemon
from unstuck.cli.client.arguments import add_json, show
from unstuck.errors import Code, UnstuckError
from unstuck.keeper import control
from unstuck.process import shared_socket

_NO_KEEPER = (
    "the shared server has no keeper, so its agents would end with it. When they can spare a"
    " moment: `unstuck stop`, then `unstuck resume`"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    stream = shared_socket.find_server()
    if stream is None:
        return show(args, {"reloaded": False}, "No shared server is running.")
    stream.close()
    if control.status() is None:
        raise UnstuckError(Code.INVALID_REQUEST, _NO_KEEPER)
    try:
        # An upgrade in place leaves no old code to go back to, so look before the old server goes.
        importlib.import_module("unstuck.rpc.serving")
    except Exception as error:
        raise _not_started(f"{type(error).__name__}: {error}") from None
    try:
        control.reload(*daemon.server_program())
    except UnstuckError as error:
        raise _not_started(str(error)) from None
    result = {"reloaded": True, "version": __version__}
    return show(args, result, f"Reloaded. The shared server is Unstuck {__version__}.")


def _not_started(cause: str) -> UnstuckError:
    return UnstuckError(Code.INTERNAL_ERROR, f"the new server can't start: {cause}. Agents run on")
