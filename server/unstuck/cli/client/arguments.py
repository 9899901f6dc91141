"""The arguments that several subcommands share."""

from __future__ import annotations

import argparse
import re
import sys
from typing import TYPE_CHECKING

from unstuck import limits
from unstuck.cli.printing import print_json, printable

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Mode

MODES: tuple[Mode, ...] = ("manual", "auto", "unattended")
_UNIT_MS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_UNIT = "|".join(_UNIT_MS)
_NUMBER = r"\d{1,9}(?:\.\d+)?"


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="its name or id")
    add_json(parser)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")


def add_prompt(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--prompt", metavar="ID", type=_prompt_id, help="only if this prompt is still the one up"
    )


def _prompt_id(text: str) -> str:
    """Refuse an empty id, which a script passes when the command that should give it failed."""
    if not text:
        raise argparse.ArgumentTypeError("the id is empty")
    return text


def add_cli(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cli", metavar="PROFILE", help="which CLI it is, if the command does not tell"
    )


def add_until(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--until", metavar="TIME", help="fall back to manual at 07:30, or at 7am")


def duration_ms(text: str) -> int:
    """A bare number is seconds, as for `sleep`."""
    if not re.fullmatch(f"{_NUMBER}|({_NUMBER}({_UNIT})){{1,4}}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a duration such as 90, 30s, 5m or 1h30m")
    parts = re.findall(f"({_NUMBER})({_UNIT})?", text)
    return round(sum(float(number) * _UNIT_MS[unit or "s"] for number, unit in parts))


def ordinal(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 on")
    return int(text)


def show(args: argparse.Namespace, result: object, *lines: str) -> int:
    """Print the result if `--json` was given, else the lines. Returns the code for success."""
    if args.json:
        print_json(result)
    else:
        for line in lines:
            print(printable(line))
    return 0


def read_stdin() -> str:
    from unstuck.parsing.user_files import decode

    data = sys.stdin.buffer.read(limits.QUEUED_INPUT_BYTES + 1)
    limits.require_within("bytes on stdin", len(data), limits.QUEUED_INPUT_BYTES)
    return decode(data, "stdin").rstrip("\n")
