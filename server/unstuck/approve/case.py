"""What has been done about one asking."""

from __future__ import annotations

import math

import regex
from attrs import define

from unstuck.approve import ladder
from unstuck.detect.askings import Asking
from unstuck.detect.reading import Dialog
from unstuck.keys.keyboard import Deed
from unstuck.shapes import Actor
from unstuck.terminal.view import ScreenView

TRIES = 3
ECHOES = 25
"""How often a line may ask the same again, with nothing in between, before it counts as a loop."""
GUESSES = 6
"""How many different questions in a row get a blind key. A chat would go on for ever."""

_COMPLAINT = regex.compile(
    r"(?i)\b(?:invalid|unrecogni[sz]ed|not (?:a )?valid|try again|didn't understand"
    r"|please (?:answer|enter|type|respond|reply|choose|select))\b"
)


@define
class Case:
    asking: Asking
    tries: int = 0
    """Automatic answers to this question, earlier askings that refused them included."""
    echoes: int = 0
    guesses: int = 0
    keyed_at: float = -math.inf
    deed: Deed | None = None
    """The latest answer."""
    failure: str | None = None
    """Why automation has given up."""
    touched: bool = False
    """A person's key came in automation's way."""
    typed: str = ""
    """What a person has answered or typed, for learning."""
    guarded: bool = False
    timed_out: bool = False

    @property
    def on_ladder(self) -> bool:
        return ladder.needs_ladder(self.asking.dialog)

    @property
    def answered_by_person(self) -> bool:
        return self.deed.actor is Actor.PERSON if self.deed else self.asking.keyed

    @property
    def exhausted(self) -> str | None:
        if self.on_ladder and self.tries >= len(ladder.RUNGS):
            return "It still asks after every key of the ladder"
        if not self.on_ladder and self.tries >= TRIES:
            return f"It still asks after {TRIES} tries"
        if self.guesses >= GUESSES:
            return f"It has asked {GUESSES} questions in a row that name no key, and asks on"
        if self.echoes >= ECHOES:
            return f"It has asked the same {ECHOES} times in a row, with nothing in between"
        return None

    def follow(self, earlier: Case, view: ScreenView, within_ms: int) -> None:
        """A plain program that doesn't like an answer asks again, which is no fresh start."""
        dialog = self.asking.dialog
        again = dialog.on_a_line and dialog.identity == earlier.asking.dialog.identity
        if self.on_ladder and earlier.deed and earlier.deed.actor is Actor.LADDER:
            self.guesses = earlier.guesses + (not again)
        if not again or self.asking.since > earlier.keyed_at + within_ms:
            return
        if self.on_ladder or complains(view):
            self.tries, self.keyed_at = earlier.tries, earlier.keyed_at
        elif only_repeats(view, dialog):
            self.echoes = earlier.echoes + 1


def complains(view: ScreenView) -> bool:
    return any(_COMPLAINT.search(row) for row in _last_rows(view))


def only_repeats(view: ScreenView, dialog: Dialog) -> bool:
    rows = _last_rows(view)
    return len(rows) > 1 and dialog.question.strip() in rows[0]


def _last_rows(view: ScreenView) -> list[str]:
    return [row for row in view.rows if row][-2:]
