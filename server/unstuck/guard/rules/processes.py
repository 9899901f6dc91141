"""Signals to other processes."""

import re

from unstuck.guard.call import Call, Rule


def _kill(call: Call) -> None:
    """Passes only if the target is a process id or a job."""
    args = call.args
    if args[:1] in (("-l",), ("-L",), ("-0",)):
        return
    if args[:1] in (("-s",), ("-n",), ("--signal",)):
        args = args[2:]
    elif len(args) > 1 and args[0].startswith("-"):
        args = args[1:]
    if not all(re.fullmatch(r"--|%[\w%+-]*|[2-9]|[1-9]\d+", target) for target in args):
        call.hold("kills processes by name or wholesale")


RULES: dict[str, Rule] = {"kill": _kill}
