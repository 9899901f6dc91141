"""The `unstuck` command. Only the subcommand that is asked for is imported, so each starts fast.

A subcommand's module has `add_arguments(parser)` and `run(args)`, which returns the exit code.
"""

from __future__ import annotations

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from unstuck import __version__
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

# Name: (module in unstuck.cli, summary).
COMMANDS = {
    "serve": ("serve", "Speak JSON-RPC on stdio, for an editor or a script."),
    "replay": ("replay", "Run a recording through the same code as a live agent."),
    "explain": ("explain", "Say why a recording or a screen is read as it is."),
}

# Any other failure is 1. 124 and 127 mean what they do for `timeout` and for a shell.
EXIT_CODES = {
    Code.INVALID_PARAMS: 2,
    Code.UNKNOWN_AGENT: 3,
    Code.NO_SUCH_PROMPT: 4,
    Code.AGENT_EXITED: 5,
    Code.DIALOG_IN_THE_WAY: 6,
    Code.TIMED_OUT: 124,
    Code.COULD_NOT_START: 127,
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An agent's text may hold characters that the user's locale lacks.
        sys.stdout.reconfigure(errors="replace")
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except UnstuckError as error:
        warn(str(error))
        return EXIT_CODES.get(error.code, 1)
    except BrokenPipeError:
        # Python flushes stdout once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return code


def _dispatch(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="unstuck",
        description="Watches coding agents, answers the prompts it safely can, recovers the rest.",
        epilog="`unstuck COMMAND --help` describes one command.",
    )
    parser.add_argument("--version", action="version", version=f"unstuck {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"unstuck.cli.{module_name}")
            module.add_arguments(subparser)
            return int(module.run(subparser.parse_args(words[1:])))
    parser.parse_args(words)
    parser.print_help(sys.stderr)
    return EXIT_CODES[Code.INVALID_PARAMS]
