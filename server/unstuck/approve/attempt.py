"""The record of what has been done to answer one prompt."""

from __future__ import annotations

import math

import regex
from attrs import define

from unstuck.approve import ladder
from unstuck.core.pace import REDRAW_MS
from unstuck.core.saved import SavedAttempt
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog
from unstuck.keys.keyboard import ActionRequest
from unstuck.shapes import Actor, Phase
from unstuck.terminal.view import ScreenView

TRIES = 3
GUESSES = 6
"""How many different questions in a row get a guessed key. A chat program would never stop."""
STILL_ASKS = "The key was sent, and it still asks"

_COMPLAINT = regex.compile(
    r"(?i)\b(?:invalid|unrecogni[sz]ed|not (?:a )?valid|try again|didn't understand"
    r"|please (?:answer|enter|type|respond|reply|choose|select))\b"
)


@define(eq=False)
class ApprovalAttempt:
    prompt: PendingPrompt
    phase: Phase = Phase.IDLE
    entered_at: float = 0
    due: float | None = None
    """When automation will give its next answer, or None if none is planned."""
    tries: int = 0
    """Automatic answers to this question, including those to earlier prompts that rejected them."""
    guesses: int = 0
    keyed_at: float = -math.inf
    request: ActionRequest | None = None
    """The latest answer."""
    failure: str | None = None
    """Why automation has given up."""
    settled: bool = False
    """A person's latest answer is not a refusal, so their objections end once the prompt closes."""
    typed: str = ""
    """What a person has answered or typed, for learning."""
    guarded: bool = False
    timed_out: bool = False
    keyed_by_last_server: bool = False
    """The last server may have written a key for the prompt, so it gets no other."""

    @property
    def on_ladder(self) -> bool:
        return ladder.needs_ladder(self.prompt.dialog)

    @property
    def answered_by_person(self) -> bool:
        return self.request.actor is Actor.PERSON if self.request else self.prompt.keyed

    @property
    def exhausted(self) -> str | None:
        if self.on_ladder and self.tries >= len(ladder.RUNGS):
            return "It still asks after every key of the ladder"
        if not self.on_ladder and self.tries >= TRIES:
            return f"It still asks after {TRIES} tries"
        if self.guesses >= GUESSES:
            return f"It has asked {GUESSES} questions in a row that name no key, and asks on"
        return None

    def save(self, guard_objection: str | None) -> SavedAttempt:
        request = self.request
        return SavedAttempt(
            prompt_id=self.prompt.id,
            phase=self.phase,
            entered_at=self.entered_at,
            tries=self.tries,
            guesses=self.guesses,
            answer=(request.actor, request.action, request.reason) if request else None,
            failure=self.failure,
            settled=self.settled,
            guarded=self.guarded,
            timed_out=self.timed_out,
            guard_objection=guard_objection,
        )

    @staticmethod
    def restored(prompt: PendingPrompt, saved: SavedAttempt, now: float) -> ApprovalAttempt:
        return ApprovalAttempt(
            prompt=prompt,
            phase=saved.phase,
            entered_at=saved.entered_at if saved.phase is Phase.HELD else now,
            tries=saved.tries,
            guesses=saved.guesses,
            keyed_at=now if saved.answer else -math.inf,
            request=ActionRequest(*saved.answer) if saved.answer else None,
            failure=saved.failure,
            settled=saved.settled,
            guarded=saved.guarded,
            timed_out=saved.timed_out,
            keyed_by_last_server=saved.answer is not None,
        )

    def follow(self, earlier: ApprovalAttempt, view: ScreenView, within_ms: int) -> None:
        """Carry the counts over when a plain program rejects an answer and asks again."""
        redrawn = self.prompt.since <= earlier.prompt.resized_after_key_at + REDRAW_MS
        if redrawn and self.prompt.asks_the_same(earlier.prompt):
            # A resize can make a prompt look new, which does not prove that its key was read.
            self.failure = STILL_ASKS
        dialog = self.prompt.dialog
        again = dialog.on_a_line and dialog.identity == earlier.prompt.dialog.identity
        if self.on_ladder and earlier.request and earlier.request.actor is Actor.LADDER:
            self.guesses = earlier.guesses + (not again)
        if not again or self.prompt.since > earlier.keyed_at + within_ms:
            return
        if self.on_ladder or complains(view):
            self.tries, self.keyed_at = earlier.tries, earlier.keyed_at


def complains(view: ScreenView) -> bool:
    return any(_COMPLAINT.search(row) for row in _last_rows(view))


def only_repeats(view: ScreenView, dialog: Dialog) -> bool:
    rows = _last_rows(view)
    return len(rows) > 1 and dialog.question.strip() in rows[0]


def _last_rows(view: ScreenView) -> list[str]:
    return [row for row in view.rows if row][-2:]
