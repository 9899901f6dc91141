"""A one-row field in which a person types an answer, a reason or a task."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from unstuck.cli.console.keys import Key
from unstuck.cli.drawing.lines import Line, Style, key_hints, width_of
from unstuck.cli.top.offers import Binding

if TYPE_CHECKING:
    from unstuck.cli.client.wire import TextInput

_PASTE_MARK = re.compile(r"\x1b\[20[01]~")


class TextField:
    def __init__(self, offer: Binding, wanted: TextInput, name: str, text: str = "") -> None:
        self.offer = offer
        """The offer stays tied to the agent and prompt that were shown when the field opened."""
        self.wanted, self._name, self.text = wanted, name, text

    def edit(self, key: Key) -> None:
        typed = _PASTE_MARK.sub("", key.text)
        if key.name in ("backspace", "ctrl+h"):
            self.text = self.text[:-1]
        elif key.name == "ctrl+u":
            self.text = ""
        elif key.name in ("ctrl+j", "alt+enter"):
            self._add("\n")
        elif not typed.startswith("\x1b") and (typed.isprintable() or not key.name):
            self._add(re.sub(r"\r\n?", "\n", typed))

    def rows(self, width: int) -> list[Line]:
        label = Line(f" {self._name} · {self.offer.label}: ", Style.BOLD).clipped(width // 2)
        shown = self.text[-width:].replace("\n", "⏎").replace("\t", " ")
        shown = "*" * len(shown) if self.wanted["secret"] else shown
        while shown and label.width + width_of(shown) >= width:
            shown = shown[1:]
        hints = {"Enter": "send", "Esc": "cancel"}
        hints |= {"Ctrl+J": "new line"} if self.wanted["multiline"] else {}
        return [label + shown + Line(" ", Style.BAR), key_hints(hints, width)[0]]

    def _add(self, typed: str) -> None:
        kept = "\n\t" if self.wanted["multiline"] else ""
        spaced = re.sub(r"\s", lambda blank: blank[0] if blank[0] in kept else " ", typed)
        self.text += "".join(each for each in spaced if each.isprintable() or each in kept)
