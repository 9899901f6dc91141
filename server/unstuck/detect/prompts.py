"""Tracks prompts over time, and gives each its own id.

A prompt begins as soon as its score allows. It ends when it has been absent for a while, since
dialogs flicker in a repaint, or at once if a key may have answered it. The same dialog gets a new
id only after such a key has had an effect: the dialog vanished, or the transcript or a counter
moved. Queued identical prompts never leave the screen, and where nothing moves, hooks count them.

A person's objection belongs to what was asked, so a new id for the same thing inherits it.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum, auto

from attrs import define, evolve

from unstuck.core.clock import Clock
from unstuck.core.hooks import ToolCall
from unstuck.core.pace import QUIET_MS, REDRAW_MS, REST_MS, REWRAP_MS, Pace
from unstuck.core.saved import Asked, HeldCall, OpenCall, SavedPrompt
from unstuck.detect.calls import tied_call
from unstuck.detect.form import Form, letters
from unstuck.detect.reading import Choice, Dialog
from unstuck.detect.rows import squeezed
from unstuck.shapes import OptionKind, PromptKind

ABSENCE_MS = 400
QUIET_NEEDED_MS = {1: 5000, 2: 2500}
"""By score. A higher score needs no quiet."""
OBJECTIONS_KEPT = 100


class Objection(IntEnum):
    """What a person has done that bars approval, the weakest first."""

    TOUCHED = auto()
    """A person pressed a key while automation was about to answer."""
    REFUSED = auto()
    CANCELLED = auto()
    """A person wants no automatic key at all, or their refusal could not be typed."""
    IN_DOUBT = auto()
    """The server was replaced, and an answer to it may have been lost or sent."""


@define(eq=False)
class PendingPrompt:
    id: str
    dialog: Dialog
    """As it was last drawn."""
    score: int
    since: float
    steady_since: float
    blocked_since: float
    """Earlier than `since` when it took the place of a prompt that nobody answered."""
    absent_since: float | None = None
    progress_at_key: str | None = None
    """The dialog's `progress` when a key may first have answered it."""
    whole: Dialog | None = None
    """As a taller screen drew it, when it doesn't fit on this one."""
    resized_after_key_at: float = -math.inf
    objection: Objection | None = None
    people_answering: int = 0
    form: Form | None = None
    """All that has been seen of a question or a plan."""
    calls: tuple[OpenCall, ...] = ()
    """The calls that hooks have reported and that it could be about."""
    twin_follows: bool = False
    """By the hooks, the next dialog asks the very same, so a key may change nothing on screen."""
    held: HeldCall | None = None
    """Set when its answer goes to a hook, and not to the keyboard."""

    @property
    def cancelled(self) -> bool:
        return self.objection is Objection.CANCELLED

    @property
    def keyed(self) -> bool:
        """A key has been typed that may have answered it."""
        return self.progress_at_key is not None

    @property
    def fullest(self) -> Dialog:
        """The most complete drawing of it that has been seen."""
        return self.whole if self.whole and self.dialog.truncated else self.dialog

    @property
    def call(self) -> ToolCall | None:
        """Exactly what it asks, when a hook has told and the screen leaves no doubt."""
        return self.held.call if self.held else tied_call(self.calls)

    @property
    def exact(self) -> Dialog:
        """The fullest drawing, completed by the call."""
        dialog, call = self.fullest, self.call
        if call is None or self.held:
            return dialog
        as_shown = dialog.subject if call.paths and not dialog.truncated else None
        return evolve(
            dialog,
            kind=call.prompt_kind,
            subject=as_shown or call.subject or call.tool,
            truncated=False,
        )

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file that it would change or read, as far as is known."""
        dialog = self.fullest
        if call := self.call:
            return call.paths
        is_edit = dialog.kind is PromptKind.EDIT
        return (dialog.subject, *dialog.more_paths) if is_edit and dialog.subject else ()

    @property
    def leaves_sandbox(self) -> bool:
        return self.fullest.leaves_sandbox or any(each.call.leaves_sandbox for each in self.calls)

    def asks_the_same(self, other: PendingPrompt) -> bool:
        """As far as can be told, at whatever size each was drawn."""
        one, two = self.fullest, other.fullest
        return one.identity == two.identity or (one.kind is two.kind and _is_cut_of(one, two))


class PromptTracker:
    def __init__(self, clock: Clock, pace: Pace, numbers: Iterator[int]) -> None:
        self.current: PendingPrompt | None = None
        """The prompt that is on screen."""
        self.held: list[PendingPrompt] = []
        """The calls that are held at their hooks, oldest first."""
        self._clock, self._pace = clock, pace
        self._numbers = numbers
        self._resized_at = self._repaint_ends = self._ended_at = -math.inf
        self._transcript: tuple[str, ...] = ()
        self._transcript_at_key: tuple[str, ...] | None = None
        self._moved_at: float | None = None
        self._nameless_since: float | None = None
        self._unanswered: deque[PendingPrompt] = deque(maxlen=3)
        self._objected: deque[PendingPrompt] = deque(maxlen=OBJECTIONS_KEPT)

    @property
    def pending(self) -> list[PendingPrompt]:
        """Every prompt that waits for an answer. The first is the one that people are shown."""
        return [self.current, *self.held] if self.current else [*self.held]

    def update(
        self, dialog: Dialog | None, score: int, quiet_since: float, transcript: tuple[str, ...]
    ) -> None:
        self._transcript = transcript
        if dialog and dialog.kind is PromptKind.TOOL:
            # On a short screen, only their arguments tell two calls of one tool apart.
            self._transcript += (letters(dialog.text),)
        if prompt := self.current:
            if dialog and self._continues(prompt, dialog):
                self._refresh(prompt, dialog, score)
            elif not self._may_return(prompt, dialog):
                self.end()
        half_drawn = self._may_be_half_drawn(dialog)
        if dialog and not self.current and not half_drawn:
            needed = QUIET_NEEDED_MS.get(score, 0)
            if self._clock.reached(quiet_since + needed):
                self._begin(dialog, score, self._clock.now - needed)

    def new_id(self) -> str:
        return f"p{next(self._numbers)}"

    def hold(self, held: HeldCall) -> PendingPrompt:
        prompt_id, now = self.new_id(), self._clock.now
        prompt = PendingPrompt(
            prompt_id, _dialog_for(held.call, prompt_id), 3, now, now, now, held=held
        )
        self.held.append(prompt)
        return prompt

    def release(self, prompt: PendingPrompt) -> None:
        self.held.remove(prompt)

    def note_key(self) -> None:
        if self.current and not self.current.keyed:
            self.current.progress_at_key = self.current.dialog.progress
            self._transcript_at_key, self._moved_at = self._transcript, None

    def note_resize(self) -> None:
        self._resized_at, self._transcript_at_key = self._clock.now, None
        self.allow_absence(REWRAP_MS)
        if self.current:
            self.current.steady_since = self._clock.now
            if self.current.keyed:
                self.current.resized_after_key_at = self._clock.now

    def find_recent(self, prompt_id: str | None) -> PendingPrompt | None:
        """The prompt with that id, or the latest for None, even if it was hidden or replaced."""
        recent = (*self.pending, *reversed(self._unanswered))
        return next((each for each in recent if prompt_id in (None, each.id)), None)

    def covered_by(self, prompt: PendingPrompt) -> PendingPrompt | None:
        """The unanswered prompt that an unknown view, such as a transcript view, has hidden."""
        if prompt.dialog.kind is not PromptKind.OTHER:
            return None
        waiting = (old for old in reversed(self._unanswered) if old is not prompt)
        return next((old for old in waiting if old.blocked_since == prompt.blocked_since), None)

    def note_objection(self, prompt: PendingPrompt, objection: Objection) -> None:
        for each in (prompt, self.current):
            keeps_stronger = each and each.objection and objection is Objection.TOUCHED
            if each and each.asks_the_same(prompt) and not keeps_stronger:
                each.objection = objection
        if objection is Objection.REFUSED:
            # One record is enough, and a request that is refused again must not crowd out others.
            for old in [each for each in self._objected if each.objection is objection]:
                if old.fullest.identity == prompt.fullest.identity:
                    self._objected.remove(old)
        if prompt not in self._objected and not prompt.held:
            self._objected.append(prompt)
        self._clock.wake(self._clock.now)

    def withdraw_objections(self, to: PendingPrompt | None = None) -> None:
        """Withdraw those to prompts that ask the same as `to`, or all if it is None."""
        for each in (*self._objected, *self._unanswered, *self.pending):
            if each.objection and (to is None or each.asks_the_same(to)):
                each.objection = None
        remaining = (each for each in self._objected if each.objection)
        self._objected = deque(remaining, maxlen=OBJECTIONS_KEPT)

    def note_unsteady(self, prompt: PendingPrompt) -> None:
        prompt.steady_since = self._clock.now

    def forget_whole(self, prompt: PendingPrompt) -> None:
        prompt.whole = None

    @contextmanager
    def person_answering(self, prompt: PendingPrompt) -> Iterator[None]:
        prompt.people_answering += 1
        try:
            yield
        finally:
            prompt.people_answering -= 1

    def allow_absence(self, ms: float) -> None:
        self._repaint_ends = self._clock.now + self._pace.stretched(ms)

    def end(self) -> None:
        if prompt := self.current:
            self.current, self._ended_at = None, self._clock.now
            if prompt.keyed:
                self._unanswered.clear()
            else:
                prompt.absent_since = prompt.absent_since or self._clock.now
                self._unanswered.append(prompt)

    def forget(self) -> None:
        """The process has gone, so nothing that it asked can come back."""
        self.end()
        self._unanswered.clear()

    def note_doubt(self, dialog: Dialog) -> None:
        """The last server may have answered this dialog."""
        self.note_objection(self._unnumbered(dialog), Objection.IN_DOUBT)

    def save(self) -> tuple[SavedPrompt, ...]:
        return tuple(
            SavedPrompt(
                id=each.id,
                asked=each.dialog.as_asked(),
                since=each.since,
                blocked_since=each.blocked_since,
                objection=_saved_objection(each),
                progress_at_key=each.progress_at_key,
                transcript_at_key=self._transcript_at_key if each.keyed else None,
                resized_after_key_at=each.resized_after_key_at,
                held=each.held,
                whole=each.whole.as_whole() if each.whole else None,
            )
            for each in self.pending
        )

    def save_objections(self) -> tuple[tuple[Asked, str], ...]:
        prompts = dict.fromkeys(filter(None, (*self._objected, self.current)))
        named = ((each, _saved_objection(each)) for each in prompts)
        return tuple((each.fullest.as_asked(), name) for each, name in named if name)

    def restore(
        self, prompts: tuple[SavedPrompt, ...], objections: tuple[tuple[Asked, str], ...]
    ) -> None:
        for asked, name in objections:
            self._objected.append(self._unnumbered(Dialog.standing_in_for(asked)))
            self._objected[-1].objection = Objection[name]
        for saved in prompts:
            held, since = saved.held, saved.since
            dialog = (
                _dialog_for(held.call, saved.id) if held else Dialog.standing_in_for(saved.asked)
            )
            prompt = PendingPrompt(saved.id, dialog, 3, since, self._clock.now, saved.blocked_since)
            prompt.held, prompt.progress_at_key = held, saved.progress_at_key
            prompt.whole = Dialog.of_whole(saved.whole) if saved.whole else None
            prompt.resized_after_key_at = saved.resized_after_key_at
            prompt.objection = Objection[saved.objection] if saved.objection else None
            if held:
                self.held.append(prompt)
            else:
                self.current, self._transcript_at_key = prompt, saved.transcript_at_key

    def _unnumbered(self, dialog: Dialog) -> PendingPrompt:
        """Only to hold an objection, which a prompt that asks the same will inherit."""
        now = self._clock.now
        return PendingPrompt("", dialog, dialog.text_score, now, now, now)

    def _may_be_half_drawn(self, dialog: Dialog | None) -> bool:
        """A CLI may draw the options a frame before what they are about."""
        if not dialog or dialog.kind is not PromptKind.TOOL or dialog.tool or dialog.subject:
            self._nameless_since = None
            return False
        if self._nameless_since is None:
            self._nameless_since = self._clock.now
        return not self._clock.reached(self._nameless_since + REST_MS)

    def _continues(self, prompt: PendingPrompt, dialog: Dialog) -> bool:
        if prompt.keyed and self._key_had_effect(prompt, dialog):
            return False
        if prompt.form and dialog.form and dialog.kind is prompt.dialog.kind:
            # Another size or selection shows another part of it.
            alike = dialog.identity == prompt.dialog.identity
            may_differ = not prompt.keyed or self._clock.now < self._repaint_ends
            return (alike or may_differ) and prompt.form.agrees(dialog.form)
        if dialog.identity == prompt.dialog.identity:
            return True
        if prompt.keyed or dialog.kind is not prompt.dialog.kind:
            return False
        # Gemini CLI draws a tall command a few times before it has measured it.
        if self._resized_at < prompt.since:
            return prompt.dialog.truncated and self._clock.now < prompt.since + REST_MS
        # A picker has no subject, and another size may show another part of it.
        same_picker = dialog.kind is PromptKind.OTHER and self._clock.now < self._repaint_ends
        fullest = prompt.fullest
        return same_picker or dialog.identity == fullest.identity or _is_cut_of(fullest, dialog)

    def _key_had_effect(self, prompt: PendingPrompt, dialog: Dialog) -> bool:
        if dialog.progress != prompt.progress_at_key:
            return True
        unmoved = self._transcript_at_key in (None, self._transcript)
        if dialog.on_a_line or (unmoved and not prompt.twin_follows):
            self._moved_at = None
            return False
        # The transcript may move a frame before an answered dialog leaves. Above a form it also
        # moves as the pages change height, and two forms in a row are seldom the same.
        self._moved_at = self._moved_at or self._clock.now
        lingers = REST_MS if unmoved else QUIET_MS
        lingers = REDRAW_MS if dialog.kind is PromptKind.QUESTION else lingers
        return self._clock.reached(self._moved_at + self._pace.stretched(lingers))

    def _refresh(self, prompt: PendingPrompt, dialog: Dialog, score: int) -> None:
        if prompt.absent_since is not None or dialog.identity != prompt.dialog.identity:
            prompt.steady_since = self._clock.now
        if dialog.truncated and not prompt.dialog.truncated:
            prompt.whole = prompt.dialog
        if dialog.form and dialog is not prompt.dialog:
            prompt.form = prompt.form.updated(dialog.form) if prompt.form else dialog.form
        prompt.dialog, prompt.score, prompt.absent_since = dialog, score, None

    def _may_return(self, prompt: PendingPrompt, other: Dialog | None) -> bool:
        if prompt.keyed or (other and self._clock.now >= self._repaint_ends):
            return False
        if prompt.absent_since is None:
            prompt.absent_since = self._clock.now
        return not self._clock.reached(max(prompt.absent_since + ABSENCE_MS, self._repaint_ends))

    def _begin(self, dialog: Dialog, score: int, since: float) -> None:
        prompt = next((old for old in self._unanswered if self._is_back(old, dialog)), None)
        if prompt:
            self._unanswered.remove(prompt)
            # The hidden part may have changed while the dialog was away.
            prompt.dialog, prompt.whole = dialog, None
            self._refresh(prompt, dialog, score)
        else:
            prompt = PendingPrompt(
                self.new_id(), dialog, score, since, self._clock.now, self._blocked_since(since)
            )
        prompt.form = dialog.form
        same = (old for old in (prompt, *self._objected) if old.asks_the_same(prompt))
        prompt.objection = max((old.objection for old in same if old.objection), default=None)
        self.current = prompt

    def _blocked_since(self, since: float) -> float:
        straight_after = self._unanswered and since <= self._ended_at + REWRAP_MS
        return min(since, self._unanswered[-1].blocked_since) if straight_after else since

    def _is_back(self, old: PendingPrompt, dialog: Dialog) -> bool:
        rewrapped = self._resized_at >= (old.absent_since or 0) - REWRAP_MS
        unmoved = rewrapped or old.dialog.progress == dialog.progress
        same_options = not (old.form and dialog.form) or old.form.agrees(dialog.form)
        return unmoved and same_options and old.dialog.identity == dialog.identity


def _saved_objection(prompt: PendingPrompt) -> str | None:
    """A person's answer that is on its way would be lost with the server, and may be a no."""
    objection = prompt.objection or (Objection.IN_DOUBT if prompt.people_answering else None)
    return objection.name if objection else None


def _dialog_for(call: ToolCall, prompt_id: str) -> Dialog:
    """A held call's options take no keys. A file is named from the call's folder."""
    subject = call.subject or call.tool
    return Dialog(
        kind=call.prompt_kind,
        rule="hook",
        text=call.command or "\n".join(filter(None, (call.tool, *call.paths, call.arguments))),
        question="Allow this call?",
        identity=prompt_id,
        text_score=3,
        subject=subject if call.command else subject.removeprefix(f"{call.cwd}/"),
        truncated=call.fault is not None,
        leaves_sandbox=call.leaves_sandbox,
        choices=(
            Choice("allow", "Allow once", OptionKind.ALLOW_ONCE, ()),
            Choice("deny", "Deny", OptionKind.REJECT, ()),
        ),
        approve=(),
        deny=(),
    )


def _is_cut_of(one: Dialog, other: Dialog) -> bool:
    """Whether one shows the subject of the other, cut by a smaller screen or still whole."""
    first, second = squeezed(one.subject or ""), squeezed(other.subject or "")
    return any(
        cut and bool(whole) and part in whole
        for cut, part, whole in ((one.truncated, first, second), (other.truncated, second, first))
    )
