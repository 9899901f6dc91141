"""Tells an agent that goes in circles from one that gets somewhere, by its calls and results.

A call is news if it, or its result, is not among the latest few, or if it brought the files to a
new state. News starts every count again. So a cycle needs no fixed order to be found, and a fix
between two failures is never one.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from attrs import evolve

from unstuck import limits
from unstuck.core.hooks import CallKind, CallResult, ToolCall
from unstuck.core.saved import Repeat, Trail
from unstuck.text.masking import plain_line

REMEMBERED = 8
"""How many different calls a cycle can have, and how many states of the files are kept."""
FRUITLESS_ROUNDS = 5
"""For a call that fails, or an edit that is made again."""
QUIET_ROUNDS = 10
"""For any other call, since a look or a passing test is often repeated on purpose."""
BLIND_ROUNDS = 20
"""With no results to compare."""
PROBING_ROUNDS = 30
"""For a command that asks how something else is doing, with no pause before it."""

_NOISE = re.compile(r"\btmp[._-]?\w{6,}|\b[^\W\d]*+\d\w*")
"""Words with a digit, and the names of temporary files."""
_COMPARED_CHARACTERS = 16_000
_COMPARED_LINES = 40
_WAITING_COMMAND = re.compile(r"(?<![\w./-])(?:sleep|wait|watch)(?![\w./-])")
_WAITING_TOOL = re.compile(r"(?i)sleep|wait|poll|output|read_bash|read_agent|stdin")
_PROBE = re.compile(
    r"""(?x) (?<![\w./-]) (?: curl | wget | nc | ping | pg_isready | ps | pgrep | lsof | ss
    | netstat | docker \ (?:compose\ )? (?:ps|logs|inspect) | kubectl \ (?:get|describe|logs)
    | gh \ (?:run|pr\ (?:checks|view)) | systemctl \ (?:status|is-active) | squeue ) (?![\w./-])
    | \A (?: test | \[ | stat ) \ """
)
_GAUGE = re.compile(r"(?:tail|wc|du) [^;&\n]*\Z")
"""A command whose numbers are what it is run for."""
_UNDER_WAY = re.compile(r"(?i)(?<![a-z./-])(?:pending|in.progress|queued|starting)(?![\w./-])")
_PROGRESS = re.compile(
    r"(?<![\w./])\d++(?:%|/\d++(?![\w./])| (?:\w+ )?(?:remaining|left)\b|_[a-z_]{3,}\b)"
)
"""A share, a count of what is left, or a numbered step such as a migration."""
_NUMBER_AS_ARGUMENT = re.compile(r"(?<=[\s=:])\d+\b")


class Circles:
    def __init__(self) -> None:
        self.trail = Trail()

    @property
    def repeating(self) -> list[Repeat]:
        """The calls that have come again since the last news."""
        return [each for each in self.trail.repeats if each.count > 1]

    @property
    def found(self) -> Repeat | None:
        """The call that best shows the circle, if there is one."""
        repeating = self.repeating
        if any(each.waits for each in repeating):
            return None
        over = (each for each in repeating if each.count >= each.rounds)
        return max(over, key=lambda each: each.count - each.rounds, default=None)

    def note_call(self, call: ToolCall, result: CallResult | None, subagent: str | None) -> None:
        """A call has ended, or has been made again without a word of its end."""
        if result is None and call.kind is CallKind.READ:
            # Only a result tells one page of a file from the next.
            return
        # A call that works with another number has done another thing, unless that is a pid.
        is_same = (result and result.failed) or (call.command or "").startswith("kill ")
        exact = None if is_same else call.command
        given = result and (result.digest, result.exit_code, _progress_in(call, result))
        digest = digest_of(ascii((subagent, exact, given)), "")
        rounds, waits = _rounds_for(call, result), _waits(call, result)
        new = Repeat(identity_of(call), digest, name_of(call), rounds, waits)
        self._add(new, result.files if result else None)

    def note_shown(self, call: ToolCall, transcript: Iterable[str]) -> None:
        """With no hooks, the rows around a call are all that tells of its result."""
        rows = "\n".join({" ".join(without_noise(row).split()) for row in transcript} - {""})
        digest, rounds = digest_of(ascii(call.command), rows), _rounds_for(call, None)
        self._add(
            Repeat(identity_of(call), digest, name_of(call), rounds, _waits(call, None)), None
        )

    def _add(self, new: Repeat, files: str | None) -> None:
        repeats, states = self.trail.repeats, self.trail.file_states
        old = next((it for it in repeats if (it.call, it.result) == (new.call, new.result)), None)
        others = [each for each in repeats if each is not old]
        moved = files is not None and files not in states
        if old is None or (moved and states):
            others = [evolve(each, count=0) for each in others]
        else:
            new = evolve(new, count=old.count + 1)
        states = (*states, files) if files and moved else states
        self.trail = Trail((*others, new)[-REMEMBERED:], states[-REMEMBERED:])


def identity_of(call: ToolCall) -> str:
    if call.command is not None:
        return digest_of(_NUMBER_AS_ARGUMENT.sub("", call.command), "")
    return digest_of(ascii((call.tool, call.paths, call.changes, call.arguments)), "")


def digest_of(exact: str, output: str) -> str:
    """Equal for outputs that differ only in their numbers, or in the order of their lines."""
    if len(output) > _COMPARED_CHARACTERS:
        half = _COMPARED_CHARACTERS // 2
        head, tail = output[:half].splitlines(), output[-half:].splitlines()
        output = "\n".join(head[:_COMPARED_LINES] + tail[-_COMPARED_LINES:])
    lines = sorted(" ".join(each.split()) for each in without_noise(output).splitlines())
    text = "\n".join([exact, *lines])
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def without_noise(text: str) -> str:
    return _NOISE.sub("", text)


def _progress_in(call: ToolCall, result: CallResult) -> str:
    """The numbers that are no noise, since they say how far some work has come."""
    if result.failed:
        return ""
    is_gauge = _GAUGE.match(call.command or "")
    return result.output if is_gauge else " ".join(_PROGRESS.findall(result.output))


def _rounds_for(call: ToolCall, result: CallResult | None) -> int:
    if _PROBE.search(call.command or ""):
        return PROBING_ROUNDS
    if result is None:
        # An edit's diff tells as much as its result would.
        is_known = call.changes and all(it.diff and not it.truncated for it in call.changes)
        return FRUITLESS_ROUNDS if is_known else BLIND_ROUNDS
    return FRUITLESS_ROUNDS if result.failed or call.kind is CallKind.EDIT else QUIET_ROUNDS


def _waits(call: ToolCall, result: CallResult | None) -> bool:
    """The call pauses, or reports on something that is still under way."""
    command = call.command or ""
    reports = result and (not result.failed or _PROBE.search(command))
    if result and reports and _UNDER_WAY.search(result.output):
        return True
    return bool(_WAITING_COMMAND.search(command) if command else _WAITING_TOOL.search(call.tool))


def name_of(call: ToolCall) -> str:
    if call.command is not None:
        return f"`{_short(call.command)}`"
    subject = (call.subject or "").removeprefix(f"{call.worktree}/")
    return f"`{_short(f'{call.tool} {subject}')}`"


def _short(text: str) -> str:
    return plain_line(text, limits.NAME_CHARACTERS)
