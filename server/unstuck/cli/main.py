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
from types import ModuleType
from typing import Any

from unstuck import __version__
from unstuck.cli.field_names import in_users_words
from unstuck.cli.printing import warn, warn_of
from unstuck.errors import Code, UnstuckError

# Each is a module of unstuck.cli.commands.
_JOBS = {
    "Start and watch": {
        "demo": "See it work on a stand-in agent, with no account or network.",
        "run": "Start an agent in this terminal, with a status row.",
        "attach": "Come back to an agent.",
        "top": "Watch and steer every agent, by key.",
        "ls": "List the agents, those that need you first.",
        "screen": "Print what an agent's terminal shows.",
        "wait": "Wait until an agent reaches a state.",
    },
    "Answer": {
        "approve": "Allow what an agent asks.",
        "answer": "Answer an agent's question, or print all that it asks.",
        "deny": "Refuse what an agent asks.",
        "web": "Answer from a phone, or any browser.",
    },
    "Steer": {
        "send": "Submit a message to an agent.",
        "queue": "List, clear or resume an agent's queued tasks.",
        "interrupt": "Stop an agent's turn, and leave it running.",
        "mode": "Show or set how much automation may do for an agent.",
        "cap": "Show what an agent has spent, or change its caps.",
        "pause": "Pause all automation.",
        "restart": "Start an agent again, in its own conversation.",
        "handover": "Put another CLI in an agent's place, with its task and queue.",
        "kill": "End an agent and its processes.",
    },
    "Finish the work": {
        "report": "Sum up what each agent did, and what was done for it.",
        "seen": "Mark what an agent needs of you as seen.",
        "diff": "Show what an agent's tasks changed in its project.",
        "land": "Bring an agent's work onto the branch that it started from.",
        "discard": "Remove an agent, its worktree and its branch, or undo that.",
        "undo": "Put back the files that an agent's tasks changed.",
        "checkpoints": "List a project's checkpoints, copy one out, or delete them.",
    },
    "Find out why": {
        "log": "Print the audit log of answers and recovery steps.",
        "explain": "Say why an agent, a recording or a screen is read as it is.",
        "check": "Print the guard's verdict on a command, without running it.",
        "learned": "List or forget learned prompts, and allowed commands and tools.",
        "replay": "Run a recording through the same code as a live agent.",
        "doctor": "Check the install, the config, the server, the CLIs and hooks.",
    },
    "The server and the shell": {
        "reload": "Replace the shared server with this version. Agents run on.",
        "stop": "End the shared server and its agents.",
        "resume": "Bring agents back after a stop, a crash or a reboot.",
        "serve": "Speak JSON-RPC on stdio, for an editor or a script.",
        "completion": "Print the script for a shell's tab completion.",
    },
}
COMMANDS = {name: summary for job in _JOBS.values() for name, summary in job.items()}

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
    _open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An agent's text may hold characters that the user's locale lacks.
        sys.stdout.reconfigure(errors="replace")
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except UnstuckError as error:
        warn_of(error)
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


def _open_closed_streams() -> None:
    """Open /dev/null for each closed standard stream, so the socket can't get its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def _dispatch(words: list[str]) -> int:
    # The shell sets these when it asks for completions.
    completing = "_ARGCOMPLETE" in os.environ
    if completing:
        words = os.environ.get("COMP_LINE", "").split()[1:]
    elif words and (name := words[0]) in COMMANDS:
        parser = argparse.ArgumentParser(prog=f"unstuck {name}", description=COMMANDS[name])
        _command(name).add_arguments(parser)
        return _run(_command(name), parser, words[1:])
    elif words[:1] == ["help"]:
        return _dispatch([*words[1:2], "--help"])
    elif words and not words[0].startswith("-"):
        raise UnstuckError(Code.INVALID_PARAMS, _no_such_command(words[0]))
    parser = argparse.ArgumentParser(
        prog="unstuck",
        description=_overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="`unstuck COMMAND --help` describes one command.",
    )
    parser.add_argument("--version", action="version", version=f"unstuck {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", help="one of those above")
    for name, summary in COMMANDS.items():
        # A shell shows `help` beside each completion. `--help` has the overview instead.
        told: dict[str, Any] = {"help": summary} if completing else {}
        subparser = subparsers.add_parser(name, **told)
        if words[:1] == [name]:
            _command(name).add_arguments(subparser)
    if completing:
        _command("completion").complete(parser)
    parser.parse_args(words)
    parser.print_help(sys.stderr)
    return EXIT_CODES[Code.INVALID_PARAMS]


def _command(name: str) -> ModuleType:
    return importlib.import_module(f"unstuck.cli.commands.{name}")


def _no_such_command(word: str) -> str:
    from difflib import get_close_matches

    near = " or ".join(f"`{name}`" for name in get_close_matches(word, COMMANDS, 2))
    hint = f"Did you mean {near}?" if near else "`unstuck --help` lists them."
    return f"{word[:40]!r} is not a command. {hint}"


def _overview() -> str:
    lines = ["Watches coding agents, answers the prompts it safely can, recovers the rest."]
    for title, job in _JOBS.items():
        lines += ["", f"{title}:", *(f"  {name:<12} {summary}" for name, summary in job.items())]
    return "\n".join(lines)


def _run(module: ModuleType, parser: argparse.ArgumentParser, words: list[str]) -> int:
    try:
        return int(module.run(parser.parse_args(words)))
    except UnstuckError as error:
        if error.code is Code.BAD_FILE:
            raise
        # A hand-written usage line does not name every flag.
        parser.usage = None
        raise UnstuckError(error.code, in_users_words(str(error), parser.format_usage())) from None
