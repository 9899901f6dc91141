"""The line in which a person types an answer or a reason."""

from __future__ import annotations

import re

from unstuck.cli.console.keys import Key
from unstuck.cli.drawing.lines import Line, Style, width_of
from unstuck.cli.top.offers import Binding

_PASTE_MARK = re.compile(r"\x1b\[20[01]~")


class TextField:
    def __init__(self, offer: Binding, param: str, text: str = "") -> None:
        self.offer = offer
        """The offer for the prompt that was shown when the field opened, whatever comes later."""
        self.param, self.text = param, text

    def edit(self, key: Key) -> None:
        typed = _PASTE_MARK.sub("", key.text)
        if key.name in ("backspace", "ctrl+h"):
            self.text = self.text[:-1]
        elif key.name == "ctrl+u":
            self.text = ""
        elif not typed.startswith("\x1b") and (typed.isprintable() or not key.name):
            self.text += "".join(filter(str.isprintable, re.sub(r"\r\n|\s", " ", typed)))

    def line(self, width: int) -> Line:
        label, shown = Line(f" {self.offer.label}: ", Style.BOLD), self.text[-width:]
        while shown and label.width + width_of(shown) >= width:
            shown = shown[1:]
        return label + shown + Line(" ", Style.BAR)
