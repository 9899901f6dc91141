"""`unstuck reload`: replace the shared server with the installed version. Its agents run on."""

from __future__ import annotations

import argparse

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
        control.reload(*daemon.server_program())
    except UnstuckError as error:
        if error.code is not Code.COULD_NOT_START:
            raise
        cause = f"the new server can't start: {error}. Agents run on"
        raise UnstuckError(Code.INTERNAL_ERROR, cause) from None
    result = {"reloaded": True, "version": __version__}
    return show(args, result, f"Reloaded. The shared server is Unstuck {__version__}.")
