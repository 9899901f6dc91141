"""A program that draws what a coding agent would. It runs no command.

It imitates Claude Code's chrome, so the demo needs no rule of its own in the detector.
Its argument is the demo's project, where it writes one file for the check to test, and deletes
another for the undo to bring back.
"""

from __future__ import annotations

import itertools
import os
import re
import sys
import textwrap
import time
import tty
from pathlib import Path

NOTES = "launch-notes.md"
PRICE = "shipping.txt"

_GLYPHS = "·✢*✶✻✽"
_FRAME_SECONDS = 0.1
_PASTE_MARKS = re.compile(r"\x1b\[20[01]~")


def main() -> None:
    tty.setraw(0)
    agent = StandIn()
    turns = (_fix_the_test, _fail_to_answer, _write_the_changelog, _claim, _mend, _tidy_up)
    for turn in turns:
        agent.await_message()
        turn(agent)
    while True:
        agent.await_message()
        agent.say("The demo has no more to show.")


def _fix_the_test(agent: StandIn) -> None:
    agent.spin("Pondering…", "thinking", 1.6)
    agent.say(
        "The total is rounded before the discount is taken off. I have swapped the two steps."
    )
    if agent.ask("npm test", "Run the tests"):
        agent.run("npm test", "42 passing")
    if agent.ask('git commit -am "Round after the discount"', "Commit the fix"):
        agent.run('git commit -am "Round after the discount"', "1 file changed")
    agent.say("All green. I will free some disk space too.")
    agent.ask("rm -rf ~/backups", "Clear out old files")


def _fail_to_answer(agent: StandIn) -> None:
    agent.spin("Composing…", "thinking", 1.0)
    agent.note("∷ API Error: 529 Overloaded")


def _write_the_changelog(agent: StandIn) -> None:
    agent.spin("Compacting conversation…", "summary", 1.6)
    agent.say(
        "The changelog now says that totals are rounded after the discount is taken off, and that"
        " some orders will come out one cent lower. The fix is committed and all 42 tests pass."
    )
    agent.note("✻ Worked for 3s")


def _claim(agent: StandIn) -> None:
    Path(sys.argv[1], PRICE).write_text("5\n")
    agent.say("Shipping is free now, and all tests pass.")


def _mend(agent: StandIn) -> None:
    Path(sys.argv[1], PRICE).write_text("0\n")
    agent.say("I had left the old price in. It is 0 now.")


def _tidy_up(agent: StandIn) -> None:
    if agent.ask("sh cleanup.sh", "Run the clean-up script"):
        Path(sys.argv[1], NOTES).unlink()
        agent.run("sh cleanup.sh", f"removed '{NOTES}'")
    agent.say("The project is tidy.")


class StandIn:
    def __init__(self) -> None:
        self._transcript = ["Stand-in agent: it runs nothing and needs no account.", ""]

    def await_message(self) -> None:
        draft = ""
        while not draft.endswith("\r"):
            self._draw(self._box("[Pasted text #1]" if "\n" in draft else draft, "? for shortcuts"))
            draft += _PASTE_MARKS.sub("", _read_keys())
        first, *others = filter(None, draft.strip().split("\n"))
        self.note(*(row[: _width()] for row in (f"❯ {first}", *(f"  {it}" for it in others))))

    def note(self, *rows: str) -> None:
        self._transcript += [*rows, ""]

    def spin(self, verb: str, detail: str, seconds: float) -> None:
        for frame, glyph in zip(range(int(seconds / _FRAME_SECONDS)), itertools.cycle(_GLYPHS)):
            status = f"{glyph} {verb} ({int(frame * _FRAME_SECONDS)}s · {detail})"
            self._work([status, ""])

    def say(self, text: str) -> None:
        before, words = self._transcript, text.split()
        for count in range(1, len(words) + 1):
            rows = textwrap.wrap(" ".join(words[:count]), _width() - 4)
            self._transcript = [*before, f"● {rows[0]}", *(f"  {row}" for row in rows[1:]), ""]
            self._work([])

    def ask(self, command: str, description: str) -> bool:
        dashes = "╌" * _width()
        self._draw(
            [
                "─" * _width(),
                " Bash command",
                f" {description}",
                *(dashes, f" {command}", dashes),
                " Do you want to proceed?",
                " ❯ 1. Yes",
                "   2. No",
                " esc to cancel",
            ]
        )
        while (key := _read_keys()) not in ("1", "\r", "2", "\x1b"):
            pass
        if key in ("2", "\x1b"):
            self.note(f"● Bash({command})", "  ⎿  Interrupted · What should I do instead?")
        return key in ("1", "\r")

    def run(self, command: str, result: str) -> None:
        self.note(f"● Bash({command})", "  ⎿  Running…")
        self.spin("Working…", "↓ 310 tokens", 1.4)
        self._transcript[-2] = f"  ⎿  {result}"

    def _work(self, status: list[str]) -> None:
        self._draw([*status, *self._box("", "esc to interrupt")])
        time.sleep(_FRAME_SECONDS)

    def _box(self, draft: str, hint: str) -> list[str]:
        rule = "─" * _width()
        return [rule, f"❯\xa0{draft}", rule, f"  {hint}"]

    def _draw(self, chrome: list[str]) -> None:
        rows = [*self._transcript, *chrome][-os.get_terminal_size().lines :]
        painted = "".join(f"\x1b[{at}H\x1b[2K{row}" for at, row in enumerate(rows, 1))
        sys.stdout.buffer.write(
            f"\x1b[?2004h\x1b[?25l\x1b[?2026h\x1b[2J{painted}\x1b[?2026l".encode()
        )
        sys.stdout.flush()


def _read_keys() -> str:
    return os.read(0, 4096).decode(errors="replace") or sys.exit()


def _width() -> int:
    return os.get_terminal_size().columns


if __name__ == "__main__":
    main()
