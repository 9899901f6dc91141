"""What a command's redirects read and write."""

from attrs import evolve

from unstuck.guard.call import Call
from unstuck.guard.rules import databases
from unstuck.guard.shell.expansion import DOWNLOADED

Targets = list[tuple[str, str]]
"""Each operator with its file, or for `<<` with its text."""


def read(call: Call, targets: Targets) -> str | None:
    """Returns what the command gets as its input."""
    stdin = call.stdin
    for operator, target in targets:
        if target.startswith(("/dev/tcp/", "/dev/udp/")) and operator != "<<":
            call.hold("opens a raw network connection", target)
            stdin = DOWNLOADED
        elif operator == "<<":
            stdin = target
        elif operator == "<":
            call.reads(target)
            stdin = call.content_of(target) or databases.input_from(call, target)
    return stdin


def write(call: Call, targets: Targets, output: str) -> None:
    for operator, target in targets:
        if ">" not in operator or (operator == ">&" and (target.isdigit() or target == "-")):
            continue
        earlier = (call.content_of(target) or "") if ">>" in operator else ""
        redirect = evolve(call, words=(operator,))
        write = (
            redirect.writes if operator.endswith(">>") or operator == "<>" else redirect.replaces
        )
        write(target, content=earlier + output)
        # A row that starts with `>` is the end of a wrapped command, which overwrites it anyway.
        is_wrapped = call.shell.is_one_of_many_readings and call.program == ">"
        if not output.strip() and ">>" not in operator and not is_wrapped:
            call.empties(target)
