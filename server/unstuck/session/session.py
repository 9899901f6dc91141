"""One agent's core. Set its clock, tell it what happened, and wake it at `clock.deadline`."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.core.advice import Advice, Question
from unstuck.core.context import Context
from unstuck.core.routines import Done, Routine
from unstuck.detect import keystrokes, turns
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.session import answers
from unstuck.session.describe import Describer
from unstuck.session.explain import explain
from unstuck.session.parts import Parts, SharedState
from unstuck.settings import Settings
from unstuck.shapes import Actor, Explanation, Mode, Snapshot

PASSES = 20
"""Far more than a chain of consequences takes. It keeps a bug from freezing the server."""
AFTER_A_FAULT_MS = 1000
QUIT_KEY_MS = 3000


class Session:
    def __init__(self, context: Context, cols: int, rows: int, shared: SharedState) -> None:
        self.context = context
        self.clock = context.clock
        self.parts = Parts(context, cols, rows, shared)
        self._detector = self.parts.detector
        self._describer = Describer(self.parts)
        self._faults: set[str] = set()

    def advance(self) -> None:
        """Bring every part up to the clock's time, and publish what has changed."""
        parts, clock = self.parts, self.clock
        updates = (
            self._expire_mode,
            parts.detector.update,
            parts.approver.update,
            self.context.routines.poll,
            parts.watchdog.update,
            parts.recovery.update,
        )
        for _ in range(PASSES):
            clock.forget_wake_ups()
            for update in updates:
                self._contain(update)
            if not clock.is_due:
                break
        else:
            clock.forget_wake_ups()
            clock.wake(clock.now + AFTER_A_FAULT_MS)
            self.context.host.fault(RuntimeError("the core did not come to rest"))
        self._contain(self._describer.publish)

    def output(self, text: str) -> str:
        """Returns what attached clients should get of it. Needs no `advance`."""
        try:
            consumed = self._detector.feed(text)
        except Exception as error:
            self._note_fault("output", error)
            return ""
        if replies := self._detector.terminal.take_replies():
            self.context.host.pty.reply(replies)
        return "" if self.parts.repainter.is_tall else consumed

    def typed(self, data: str) -> None:
        self._require_running()
        keys = keystrokes.persons_keys(data)
        if keys and self._detector.sampler.unread_since is not None:
            # The key answers what the person sees, which may not have been read yet.
            self._catch_up()
        self.context.host.pty.write(data)
        if keys:
            self.parts.approver.note_person(keys)
            self._detector.note_person(keys)
            if "\r" in keys:
                self.parts.recovery.note_person()
            self.advance()

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) != self.parts.repainter.size:
            self.parts.repainter.resize(cols, rows)
            self.advance()

    def exited(self, code: int, *, on_request: bool = False) -> None:
        quit_by_key = code == 130 and self.clock.now < self._detector.typed_at + QUIT_KEY_MS
        self._detector.note_exit(code, failed=code != 0 and not (on_request or quit_by_key))
        self.advance()

    def ending_on_request(self) -> None:
        """A person is ending it, so nothing may bring it back."""
        self.parts.recovery.abandon_step()
        self._detector.failed, self._detector.leaving = False, True
        self.advance()

    def restarted(self, pid: int, *, resumed: bool) -> None:
        self.context.identity.pid, self.context.identity.resumed = pid, resumed
        self._detector.note_restart()
        self.parts.steps.note_restarted(None)
        self.advance()

    def restart_failed(self, error: UnstuckError) -> None:
        self.parts.steps.note_restarted(error)
        self.advance()

    def advised(self, question: Question, advice: Advice | None) -> None:
        self.parts.recovery.advised(question, advice)
        self.advance()

    def approve(self, prompt_id: str | None, option_id: str | None, done: Done) -> None:
        self._request(answers.approve(self.parts, prompt_id, option_id), done)

    def deny(self, prompt_id: str | None, done: Done) -> None:
        self._request(answers.deny(self.parts, prompt_id), done)

    def allow_here(self, prompt_id: str | None, done: Done) -> None:
        self._request(answers.allow_here(self.parts, prompt_id), done)

    def send(self, text: str, done: Done) -> None:
        self._require_running()
        self.parts.recovery.note_person()
        self.parts.approver.note_message()
        self._request(self.parts.messenger.send(text), done)

    def force(self) -> None:
        self._require_running()
        answers.force(self.parts)
        self.advance()

    def cancel_countdown(self, prompt_id: str | None) -> None:
        self._require_running()
        answers.cancel(self.parts, prompt_id)
        self.advance()

    def restart(self, done: Done) -> None:
        self.parts.recovery.abandon_step()
        self.parts.recovery.note_person()
        restarting = self.parts.steps.restart(Actor.PERSON, "A person asked", carry_on=False)
        self.context.routines.start(restarting, done)
        self.advance()

    def recover(self, done: Done) -> None:
        self.parts.recovery.take_now(done)
        self.advance()

    def carry_on(self) -> None:
        """It has been resumed, after a stop or a crash in the middle of a turn."""
        if self._detector.is_agent:
            self._detector.turns.note_cut_off(turns.BY_SERVER)
        if self.context.mode is Mode.UNATTENDED:
            self.parts.recovery.carry_on()
        self.advance()

    def mark_seen(self) -> None:
        self._detector.turns.note_seen()
        self.parts.watchdog.seen = self.snapshot().attention is not None
        self.advance()

    def set_mode(self, mode: Mode, until: int | None) -> None:
        changed = mode is not self.context.chosen_mode
        self.context.chosen_mode, self.context.until = mode, until
        if changed:
            self.parts.approver.note_mode_change()
            self._stop_automation_if_barred()
        self.advance()

    def set_paused(self, *, paused: bool) -> None:
        self.context.paused = paused
        self._stop_automation_if_barred()
        self.advance()

    def set_settings(self, settings: Settings) -> None:
        self.context.settings = self._detector.activity.settings = settings
        self.parts.recovery.replan()
        self.advance()

    def snapshot(self, *, screen: bool = False) -> Snapshot:
        return self._describer.snapshot(screen=screen)

    def explain(self) -> Explanation:
        self._catch_up()
        return explain(self.parts, self.snapshot(screen=True))

    def _request(self, routine: Routine, done: Done) -> None:
        self._require_running()
        self.context.routines.start(routine, done)
        self.advance()

    def _catch_up(self) -> None:
        self._detector.look()
        self._contain(self.parts.approver.follow_prompt)

    def _stop_automation_if_barred(self) -> None:
        if self.context.mode is not Mode.UNATTENDED:
            self.parts.recovery.abandon_automatic_step()

    def _expire_mode(self) -> None:
        context = self.context
        if context.until is not None and self.clock.reached_epoch(context.until):
            reason = f"The time set for `{context.chosen_mode}` is up, so the mode is `manual`"
            context.chosen_mode, context.until = Mode.MANUAL, None
            self._stop_automation_if_barred()
            self.parts.keyboard.note(ActionRequest(Actor.RECOVERY, "mode", reason))

    def _require_running(self) -> None:
        if self._detector.exited:
            name = self.context.identity.name
            raise UnstuckError(
                Code.AGENT_EXITED, f"{name} has exited, with code {self._detector.exit_code}"
            )

    def _contain(self, update: Callable[[], None]) -> None:
        """A bug in one part leaves the others running, the watchdog above all."""
        try:
            update()
        except Exception as error:
            self._note_fault(update.__qualname__, error)

    def _note_fault(self, place: str, error: Exception) -> None:
        self._detector.broken = f"An internal fault ({type(error).__name__}); see the server's log"
        self.clock.wake(self.clock.now + AFTER_A_FAULT_MS)
        if place not in self._faults:
            self._faults.add(place)
            self.context.host.fault(error)
