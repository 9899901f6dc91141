"""Limits the automatic answers to a question that keeps coming back, even between others.

The windows run on the program's own time, from a key to its next question. So the length of the
countdown doesn't decide whether a loop counts as tight.
"""

from __future__ import annotations

import re
import zlib
from collections import deque

from unstuck.core.clock import Clock
from unstuck.core.saved import RepeatedAnswer, SavedRepeats
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt

MOST_ANSWERS = 25
TIGHT_MS = 20_000
"""The window for a plain program, whatever it prints in between."""
UNCHANGED_MS = 600_000
"""The window for a plain program that prints exactly the same each time."""
AGENT_MS = 5000
"""The window for an agent whose transcript does not change. No real turn is that short."""
ANSWERS_KEPT = 1000


class Repeats:
    def __init__(self, clock: Clock, detector: Detector) -> None:
        self._clock, self._detector = clock, detector
        self._answers: deque[RepeatedAnswer] = deque(maxlen=ANSWERS_KEPT)
        self._keyed_at = 0.0
        self._stopped: set[str] = set()
        """Time spent held is no work, so only a person starts these again."""

    def count(self, prompt: PendingPrompt) -> None:
        self._answers.append(self._answer_to(prompt))
        self._keyed_at = self._clock.now

    def clear(self) -> None:
        self._answers.clear()
        self._stopped.clear()

    def save(self) -> SavedRepeats:
        return SavedRepeats(tuple(self._answers), self._keyed_at, frozenset(self._stopped))

    def restore(self, saved: SavedRepeats) -> None:
        self._answers.extend(saved.answers)
        self._keyed_at, self._stopped = saved.keyed_at, set(saved.stopped)

    def why_to_stop(self, prompt: PendingPrompt) -> str | None:
        new = self._answer_to(prompt)
        same = [old for old in self._answers if old.question == new.question]
        unchanged = [old for old in same if old.output == new.output]
        if self._detector.is_agent and not prompt.dialog.on_a_line:
            budgets = [(unchanged, AGENT_MS)]
        else:
            budgets = [(same, TIGHT_MS), (unchanged, UNCHANGED_MS)]
        for answers, window in budgets:
            if sum(new.worked_ms - old.worked_ms < window for old in answers) >= MOST_ANSWERS:
                self._stopped.add(new.question)
        if new.question in self._stopped:
            return f"It asks the same again after {MOST_ANSWERS} answers"
        return None

    def _answer_to(self, prompt: PendingPrompt) -> RepeatedAnswer:
        dialog = prompt.dialog
        output = dialog.text if dialog.on_a_line else (dialog.text, self._detector.reading.content)
        before = self._answers[-1].worked_ms if self._answers else 0
        worked_ms = before + max(prompt.since - self._keyed_at, 0)
        checksum = zlib.crc32(ascii(output).encode())
        return RepeatedAnswer(re.sub(r"\d+", "", dialog.identity), checksum, worked_ms)
