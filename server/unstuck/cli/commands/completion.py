"""`unstuck completion`: the script with which a shell completes commands, flags and agents."""

from __future__ import annotations

import argparse
import contextlib

import argcomplete
from argcomplete.completers import BaseCompleter, FilesCompleter

from unstuck.cli.client import shared
from unstuck.cli.printing import printable
from unstuck.errors import UnstuckError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.epilog = 'Add `eval "$(unstuck completion bash)"` to ~/.bashrc.'


def run(args: argparse.Namespace) -> int:
    print(argcomplete.shellcode(["unstuck"], shell=args.shell))
    return 0


def complete(parser: argparse.ArgumentParser) -> None:
    """Answer the shell, and exit."""
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=_Values())


class _Values(BaseCompleter):
    def __call__(self, *, prefix: str, action: argparse.Action, **_: object) -> list[str]:
        takes = str(action.metavar)
        files = FilesCompleter()(prefix) if "FILE" in takes or "DIR" in takes else []
        return [*files, *(_agent_names() if "AGENT" in takes else ())]


def _agent_names() -> list[str]:
    with contextlib.suppress(UnstuckError, OSError):
        if connection := shared.join():
            with connection:
                agents = connection.call("agent/list", seconds=2)["agents"]
            return [printable(agent["name"]) for agent in agents]
    return []
