"""One id for each asking.

A prompt appears as soon as its score allows. It goes when it has been absent for a while, since
dialogs flicker in a repaint, or at once if a key may have answered it. The same dialog gets a new
id only after such a key and a sign that the key took: the dialog vanished, or the transcript or a
counter moved. That is all there is for queued identical prompts, which never leave the screen.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator

from attrs import define

from unstuck.core.clock import Clock
from unstuck.detect.reading import Dialog
from unstuck.shapes import PromptKind

ABSENCE_MS = 400
ABSENCE_AFTER_RESIZE_MS = 1000
SETTLING_MS = 600
OUTSTAYING_MS = 300
QUIET_NEEDED_MS = {1: 5000, 2: 2500}
"""By score. A higher score needs no quiet."""


@define(eq=False)
class Asking:
    id: str
    dialog: Dialog
    """As it was last drawn."""
    score: int
    since: float
    steady_since: float
    absent_since: float | None = None
    progress_at_key: str | None = None
    """Set once a key may have answered it."""
    whole: Dialog | None = None
    """As a taller screen drew it, when it doesn't fit on this one."""
    cancelled: bool = False
    people_answering: int = 0

    @property
    def keyed(self) -> bool:
        return self.progress_at_key is not None

    @property
    def fullest(self) -> Dialog:
        return self.whole if self.whole and self.dialog.truncated else self.dialog


class Askings:
    def __init__(self, clock: Clock, numbers: Iterator[int]) -> None:
        self.current: Asking | None = None
        self._clock = clock
        self._numbers = numbers
        self._resized_at = self._repaint_ends = -math.inf
        self._transcript: tuple[str, ...] = ()
        self._transcript_at_key: tuple[str, ...] | None = None
        self._moved_at: float | None = None
        self._unanswered: deque[Asking] = deque(maxlen=3)

    def update(
        self, dialog: Dialog | None, score: int, quiet_since: float, transcript: tuple[str, ...]
    ) -> None:
        self._transcript = transcript
        if asking := self.current:
            if dialog and self._continues(asking, dialog):
                self._refresh(asking, dialog, score)
            elif not self._may_return(asking, dialog):
                self.end()
        if dialog and not self.current:
            needed = QUIET_NEEDED_MS.get(score, 0)
            if self._clock.reached(quiet_since + needed):
                self._begin(dialog, score, self._clock.now - needed)

    def note_key(self) -> None:
        if self.current and not self.current.keyed:
            self.current.progress_at_key = self.current.dialog.progress
            self._transcript_at_key, self._moved_at = self._transcript, None

    def note_resize(self) -> None:
        self._resized_at, self._transcript_at_key = self._clock.now, None
        self.allow_absence(ABSENCE_AFTER_RESIZE_MS)
        if self.current:
            self.current.steady_since = self._clock.now

    def allow_absence(self, ms: int) -> None:
        self._repaint_ends = self._clock.now + ms

    def end(self) -> None:
        if asking := self.current:
            self.current = None
            if asking.keyed:
                self._unanswered.clear()
            else:
                asking.absent_since = asking.absent_since or self._clock.now
                self._unanswered.append(asking)

    def forget(self) -> None:
        """The process has gone, so nothing that it asked can come back."""
        self.end()
        self._unanswered.clear()

    def _continues(self, asking: Asking, dialog: Dialog) -> bool:
        if asking.keyed and self._key_took(asking, dialog):
            return False
        if dialog.identity == asking.dialog.identity:
            return True
        if asking.keyed or dialog.kind is not asking.dialog.kind:
            return False
        # Gemini CLI draws a tall command a few times before it has measured it.
        if self._resized_at < asking.since:
            return asking.dialog.truncated and self._clock.now < asking.since + SETTLING_MS
        # A picker has no subject, and another size may show another part of it.
        same_picker = dialog.kind is PromptKind.OTHER and self._clock.now < self._repaint_ends
        fullest = asking.fullest
        return same_picker or dialog.identity == fullest.identity or _is_cut_of(fullest, dialog)

    def _key_took(self, asking: Asking, dialog: Dialog) -> bool:
        if dialog.progress != asking.progress_at_key:
            return True
        if dialog.on_a_line or self._transcript_at_key in (None, self._transcript):
            self._moved_at = None
            return False
        # The transcript may move a frame before an answered dialog leaves.
        self._moved_at = self._moved_at or self._clock.now
        return self._clock.reached(self._moved_at + OUTSTAYING_MS)

    def _refresh(self, asking: Asking, dialog: Dialog, score: int) -> None:
        if asking.absent_since is not None or dialog.identity != asking.dialog.identity:
            asking.steady_since = self._clock.now
        if dialog.truncated and not asking.dialog.truncated:
            asking.whole = asking.dialog
        asking.dialog, asking.score, asking.absent_since = dialog, score, None

    def _may_return(self, asking: Asking, other: Dialog | None) -> bool:
        if asking.keyed or (other and self._clock.now >= self._repaint_ends):
            return False
        if asking.absent_since is None:
            asking.absent_since = self._clock.now
        return not self._clock.reached(max(asking.absent_since + ABSENCE_MS, self._repaint_ends))

    def _begin(self, dialog: Dialog, score: int, since: float) -> None:
        asking = next((old for old in self._unanswered if self._is_back(old, dialog)), None)
        if asking:
            self._unanswered.remove(asking)
            # What it hid may have changed while it was away.
            asking.dialog, asking.whole = dialog, None
            self._refresh(asking, dialog, score)
        self.current = asking or Asking(
            f"p{next(self._numbers)}", dialog, score, since, self._clock.now
        )

    def _is_back(self, old: Asking, dialog: Dialog) -> bool:
        rewrapped = self._resized_at >= (old.absent_since or 0) - ABSENCE_AFTER_RESIZE_MS
        unmoved = rewrapped or old.dialog.progress == dialog.progress
        return unmoved and old.dialog.identity == dialog.identity


def _is_cut_of(one: Dialog, other: Dialog) -> bool:
    """Whether two sizes of screen show more and less of the same subject."""
    part, whole = sorted((one, other), key=lambda dialog: len(_squeezed(dialog)))
    return part.truncated and bool(_squeezed(whole)) and _squeezed(part) in _squeezed(whole)


def _squeezed(dialog: Dialog) -> str:
    return "".join((dialog.subject or "").split())
