"""The keys of `top` as a person is told them: those that apply now, and the whole list."""

from __future__ import annotations

from collections.abc import Mapping

from unstuck.cli.drawing.lines import Line, Style, key_hints, table
from unstuck.cli.top.offers import Binding

KEYS = {
    "↑ ↓ k j": "select a card",
    "Enter": "attach; detaching comes back here",
    "v": "view all of its prompt, card or answer",
    "a d D": "approve, deny, deny with a reason",
    "1-9 t s": "pick an option, type an answer, submit ticks",
    "A c": "allow here from now on, cancel the countdown",
    "w n": "send a message, queue a new task",
    "i g": "interrupt, let a stopped queue go on",
    "f u U": "read the diff, undo the last task, redo",
    "L X": "land its work, discard its work",
    "r s": "recover or restart, mark as seen",
    "H": "hand over to another CLI",
    "m p": "next mode, pause all automation",
    "x": "kill, or remove an exited agent",
    "q": "quit",
}


def all_keys(now: Mapping[str, Binding]) -> list[Line]:
    """A newer server may offer a key that the list lacks."""
    listed = " ".join(KEYS).split()
    others = {key: it.label for key, it in now.items() if key not in listed and not key.isdigit()}
    return table([[Line(f" {key}", Style.BOLD), Line(it)] for key, it in (KEYS | others).items()])


def hint_rows(now: Mapping[str, Binding], width: int, *, has_a_card: bool) -> list[Line]:
    """At most two rows. What has no room is dropped from the end, but never `?` and `q`."""
    digits = [offer for key, offer in now.items() if key.isdigit()]
    hints = {f"{digits[0].key}-{digits[-1].key}": digits[0].label} if digits else {}
    hints |= {key: offer.label for key, offer in now.items() if not key.isdigit()}
    hints |= {"Enter": "attach", "↑↓": "select"} if has_a_card else {}
    while len(rows := key_hints(hints | {"?": "keys", "q": "quit"}, width)) > 2 and hints:
        hints.popitem()
    return rows[-2:]
