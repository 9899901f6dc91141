"""The one place where an answer is typed. It is on record before its first key is."""

from __future__ import annotations

from attrs import frozen

from unstuck.core.context import Context
from unstuck.core.host import Waiting
from unstuck.core.routines import Routine, Wait
from unstuck.detect import keystrokes
from unstuck.detect.detector import Watch
from unstuck.detect.prompts import Asking
from unstuck.detect.reading import Dialog, Keys
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.shapes import Action, Actor, Mode

KEY_GAP_MS = 150
ECHO_MS = 400
SELECTION_MS = 1500
"""How long a menu has to show that its selection has moved."""


@frozen
class Deed:
    """Who is doing what, and why."""

    actor: Actor
    action: str
    reason: str


class Keyboard:
    def __init__(self, context: Context, watch: Watch) -> None:
        self.writes = 0
        self._context = context
        self._watch = watch

    def note(self, deed: Deed, asking: Asking | None = None) -> None:
        """Put on record something that types nothing."""
        self.record(deed, "", asking)

    def record(self, deed: Deed, keys: str, asking: Asking | None = None) -> None:
        """Without a record automation types nothing. A person's answer still goes through."""
        identity, host = self._context.identity, self._context.host
        dialog = asking.fullest if asking else None
        action = Action(
            agent_id=identity.agent_id,
            timestamp=self._context.clock.epoch,
            actor=deed.actor,
            action=deed.action,
            keys=keys,
            prompt_id=asking.id if asking else None,
            subject=(dialog.subject or dialog.question) if dialog else None,
            reason=deed.reason,
            name=identity.name,
            run=identity.run,
        )
        try:
            host.record(action)
        except FileError as error:
            if keys and deed.actor is not Actor.PERSON:
                raise UnstuckError(error.code, f"The audit log can't be written: {error}") from None
        host.announce(action)

    def press(self, deed: Deed, keys: str, asking: Asking | None = None) -> None:
        self.record(deed, keys, asking)
        self.write(keys)

    def write(self, keys: str) -> None:
        """For keys that are on record already, or that are a person's own typing."""
        self._context.host.pty.write(keys)
        self.writes += 1
        self._watch.note_keys(keys)

    def answer(self, deed: Deed, keys: Keys, asking: Asking) -> Routine:
        if asking.dialog.on_a_line:
            return self._answer_on_a_line(deed, keys, asking)
        return self._answer_dialog(deed, keys, asking)

    def _answer_on_a_line(self, deed: Deed, keys: Keys, asking: Asking) -> Routine:
        watch, pty = self._watch, self._context.host.pty
        line, reply = pty.line_settings(), "".join(keys[:-1])
        if line is None or line.line_mode or not reply or keys[-1] != "\r":
            self.press(deed, "".join(keys), asking)
            return
        # Out of line mode the reply alone may be enough, and its Enter would then answer whatever
        # is asked next. So Enter follows only if the program has done nothing but echo.
        number, question = before = _cursor_line(watch)
        characters, typed_at = watch.sight.characters, watch.typed_at
        self.press(deed, reply, asking)
        yield Wait(ECHO_MS, lambda: _cursor_line(watch) != before)
        yield Wait(KEY_GAP_MS)
        if not watch.look() or watch.exited or watch.typed_at > typed_at or pty.has_unread_input():
            return
        waiting = pty.waiting()
        echoed = _cursor_line(watch) == (number, question + reply)
        unmoved = watch.sight.characters == characters and waiting.for_keys
        same_read = waiting is not Waiting.ELSEWHERE and pty.line_settings() == line
        if same_read and (echoed or unmoved):
            self.press(Deed(deed.actor, "enter", "The reply needs Enter"), "\r", asking)

    def _answer_dialog(self, deed: Deed, keys: Keys, asking: Asking) -> Routine:
        watch, started = self._watch, self._context.clock.now
        label = next((each.label for each in asking.dialog.choices if each.keys == keys), None)
        self.record(deed, "".join(keys), asking)
        self.write(keys[0])
        for index in range(1, len(keys)):
            rest = keys[index:]
            moved = keystrokes.only_moves(keys[index - 1])
            if moved:
                yield Wait(SELECTION_MS, lambda: _keys_to(label, asking.dialog) == rest)  # noqa: B023
            yield Wait(KEY_GAP_MS)
            stands = watch.look() and watch.asking is asking and asking.absent_since is None
            barred = deed.actor is not Actor.PERSON and self._context.mode is Mode.MANUAL
            if not stands or barred or watch.typed_at > started:
                return
            if moved and _keys_to(label, asking.dialog) != rest:
                raise UnstuckError(Code.TIMED_OUT, "The selection did not move as expected")
            self.write(rest[0])


def _keys_to(label: str | None, dialog: Dialog) -> Keys | None:
    """What picks that option from where the selection is now."""
    return next((choice.keys for choice in dialog.choices if choice.label == label), None)


def _cursor_line(watch: Watch) -> tuple[int, str]:
    view = watch.sight.view
    before_cursor = view.rows[view.cursor_row].ljust(view.cursor_index)[: view.cursor_index]
    return view.scrolled + view.cursor_row, before_cursor
