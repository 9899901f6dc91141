"""The watchdog and self-healing, for a program that is silent and that no rule recognises.

Their timers depend only on the screen's text not changing, so they run even when reading
that text has failed.
"""

from __future__ import annotations

import math

from unstuck.approve.gate import policy_of
from unstuck.approve.guard import Guard
from unstuck.approve.repaints import Repainter
from unstuck.core.context import Context
from unstuck.core.host import LineSettings, Waiting
from unstuck.core.pace import REWRAP_MS
from unstuck.core.routines import Routine, Task, Wait, is_running
from unstuck.core.saved import SavedSilence
from unstuck.detect.cpu import CpuMonitor
from unstuck.detect.detector import Detector
from unstuck.errors import UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.shapes import Actor, Mode

ROUNDS = 3
WARNING_ROWS = 5
MIN_TIMEOUT_MS = 100


class Watchdog:
    def __init__(
        self, context: Context, detector: Detector, keyboard: Keyboard, repainter: Repainter
    ) -> None:
        self.since: float | None = None
        """When the output stopped. None unless the program is silent and unrecognised."""
        self.called_a_person = False
        self.seen = False
        """A person has seen the alert."""
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard, self._repainter = detector, keyboard, repainter
        self._cpu = CpuMonitor(context)
        self._noticed = self._repainted_at = -math.inf
        self._healing: Task | None = None
        self._last_line = ""
        self._rounds = self._samples = 0
        self._fired = self._animated = False

    @property
    def healing(self) -> str | None:
        return "Silent, so its screen is being read afresh" if is_running(self._healing) else None

    @property
    def stuck_at(self) -> float | None:
        """From when it counts as stuck."""
        if self.since is None or self.called_a_person:
            return self.since
        return self.since + self._context.settings.stuck_after_ms

    def update(self) -> None:
        if is_running(self._healing):
            self._noticed = self._repainted_at = self._detector.sampler.changed_at
        elif not self._detector.unrecognised:
            self.since = None
        else:
            since = self._track_activity()
            if not self._detector.is_starting:
                self._act(since)

    def note_seen(self, *, had_attention: bool) -> None:
        self.seen = had_attention

    def save(self) -> SavedSilence | None:
        if self.since is None:
            return None
        return SavedSilence(
            self.since,
            self._noticed,
            self._last_line,
            self._rounds,
            self._fired,
            self.called_a_person,
            self.seen,
        )

    def restore(self, saved: SavedSilence) -> None:
        self.since, self._noticed, self._last_line = saved.since, saved.noticed, saved.last_line
        self._rounds, self._fired = saved.rounds, saved.fired
        self.called_a_person, self.seen = saved.called_a_person, saved.seen

    def _track_activity(self) -> float:
        """Returns when the silence began."""
        detector, settings, now = self._detector, self._context.settings, self._clock.now
        # A spinner or a timer is a sign of life only for as long as thinking would be.
        animated_until = detector.activity.last_content + settings.thinking_stall_ms
        self._animated = detector.sampler.changed_at > max(animated_until, self._repainted_at)
        active_at = max(min(detector.sampler.changed_at, animated_until), detector.typed_at)
        if self.since is None or active_at > self._noticed:
            last_line = "".join(self._last_rows(1))
            # A program that answers Enter with the same line again has not been helped.
            if (
                self.since is None
                or last_line != self._last_line
                or detector.typed_at > self._noticed
            ):
                self._reset()
            self.since = now if self.since is None else active_at
            self._noticed, self._last_line, self._samples = active_at, last_line, 0
            self._cpu.rest()
        if self._is_computing(self.since):
            self._reset()
            self.since, self._samples = now - self._timeout_ms / 2, 1
        return self.since

    @property
    def _timeout_ms(self) -> int:
        """How long the program may be silent before the first timer fires."""
        settings = self._context.settings
        timeout = min(settings.self_heal_ms, settings.stuck_after_ms)
        unattended = self._context.mode is Mode.UNATTENDED
        return max(MIN_TIMEOUT_MS, min(timeout, settings.watchdog_ms) if unattended else timeout)

    def _is_computing(self, since: float) -> bool:
        if not self._clock.reached(since + self._next_sample_ms):
            return False
        self._samples += 1
        self._clock.wake(since + self._next_sample_ms)
        return self._cpu.sample() and self._is_not_reading()

    @property
    def _next_sample_ms(self) -> float:
        """Half the timeout, and then at doubling intervals, just before each round of healing."""
        return self._timeout_ms * max(0.5, 2.0**self._samples - 1)

    def _is_not_reading(self) -> bool:
        """Where that is unknown, raw mode marks a program that may spin while it waits for keys."""
        pty = self._context.host.pty
        if (waiting := pty.waiting()) is Waiting.UNKNOWN:
            line = pty.line_settings()
            return line is not None and line.line_mode
        return waiting is Waiting.ELSEWHERE

    def _reset(self) -> None:
        self._rounds = 0
        self._fired = self.called_a_person = self.seen = False

    def _act(self, since: float) -> None:
        settings, reached = self._context.settings, self._clock.reached
        unattended = self._context.mode is Mode.UNATTENDED
        if unattended and not self._fired and reached(since + settings.watchdog_ms):
            self._fired = True
            if obstacle := self._press_enter(Actor.WATCHDOG):
                self.called_a_person = True
                reason = f"Silent and unrecognised, and Enter is not safe: {obstacle}"
                self._keyboard.note(ActionRequest(Actor.WATCHDOG, "escalate", reason))
                self._context.host.alert(reason)
        elif self._rounds < ROUNDS:
            backoff = 2 ** (self._rounds + 1) - 1
            if reached(since + settings.self_heal_ms * backoff):
                self._rounds += 1
                self._healing = self._context.routines.start(self._heal())

    def _heal(self) -> Routine:
        reason = f"Silent and unrecognised; round {self._rounds} of {ROUNDS}"
        self._keyboard.note(ActionRequest(Actor.SELF_HEAL, "repaint", reason))
        self._detector.activity.forget_screens()
        yield from self._repainter.nudge()
        yield Wait(REWRAP_MS, lambda: not self._detector.unrecognised)
        self._noticed = self._repainted_at = self._detector.sampler.changed_at
        if self._context.mode is Mode.UNATTENDED:
            self._press_enter(Actor.SELF_HEAL)

    def _press_enter(self, actor: Actor) -> str | None:
        """Returns why it was not pressed."""
        if obstacle := self._why_enter_is_unsafe():
            return obstacle
        reason = "Enter as a last resort, at a silent read that no rule recognises"
        try:
            self._keyboard.press(ActionRequest(actor, "enter", reason), "\r")
        except UnstuckError as error:
            return str(error)
        return None

    def _why_enter_is_unsafe(self) -> str | None:
        detector, context, pty = self._detector, self._context, self._context.host.pty
        changed_at = detector.sampler.changed_at
        if not detector.look() or detector.sampler.changed_at > changed_at or self._animated:
            return "something on its screen is still moving"
        if detector.sampler.is_incomplete:
            return "some of its output was missed"
        asks_for_a_value = "".join(self._last_rows(1)).endswith(":")
        if (
            not detector.unrecognised
            or detector.run.dialog
            or detector.run.ending
            or asks_for_a_value
        ):
            return "it may be asking something"
        if pty.line_settings() != LineSettings(line_mode=True, echo=True):
            return "its terminal is not reading a line with echo on"
        if pty.waiting() is not Waiting.READING or not self._keyboard.input.is_taken():
            return "there is no proof that it is reading its terminal"
        if detector.half_typed:
            return "a person has begun to type"
        guard = Guard(context.place, policy_of(context.settings))
        return guard.check_confirm("\n".join(self._last_rows(WARNING_ROWS)))

    def _last_rows(self, count: int) -> list[str]:
        return [row for row in self._detector.sampler.view.rows if row][-count:]
