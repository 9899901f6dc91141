"""The state of an agent over time.

Each reading gives an apparent state: a prompt first, then what the chrome says, then the velocity.
Timers turn an apparent state that makes no progress into `stalled`, and a quiet wait into `idle`.
The reported state follows the apparent one after the hysteresis, or at once for the first
detection, an error, a prompt, an exit, and the timers, which have waited already.
"""

from __future__ import annotations

from collections import deque

from attrs import frozen

from unstuck.core.pace import REWRAP_MS
from unstuck.detect.reading import Reading
from unstuck.detect.velocity import RecentScreens, Velocity
from unstuck.settings import Settings
from unstuck.shapes import WORKING, State

_NEVER = float("-inf")
_ECHO_MS = 250
_TEXT_PAUSE_MS = 600
_FRESH_MS = 3000
_THOUGHTS_KEPT = 50
_LOW, _SOME, _FAIR = 0.2, 0.5, 0.7


@frozen
class StateChange:
    from_: State
    to: State
    at: float
    trigger: str


@frozen
class _Estimate:
    state: State
    trigger: str
    confidence: float
    at_once: bool = False
    stalled_in: State | None = None


class ActivityTracker:
    _reading: Reading
    _prompt: bool
    _doing: State
    _call_runs: bool | None

    def __init__(self, settings: Settings, now: float) -> None:
        self.settings = settings
        self.state = State.WAITING
        self.since = now
        self._changes: list[StateChange] = []
        self._start(now)

    @property
    def runs_a_tool(self) -> bool:
        return State.TOOL_EXECUTING in (self.state, self.stalled_in)

    @property
    def velocity_falls_at(self) -> float | None:
        return self._velocity.next_drop(self.settings.velocity_sample_count)

    def observe(self, reading: Reading, now: float, *, prompt: bool) -> None:
        if self.state is State.EXITED:
            return
        self._run_timers_before(now)
        if reading is not self._reading or self._forgot:
            self._measure(reading, now)
        if prompt != self._prompt:
            self._asked_at = now
        self._reading, self._prompt = reading, prompt
        self._decide(now)

    def note_output(self, now: float) -> None:
        self._last_output = now

    def note_typing(self, now: float) -> None:
        self._typed_at = self._active_at = now

    def note_message(self, now: float) -> None:
        """The agent has accepted a message, so leave `idle` or `error` without hysteresis."""
        if self.state in (State.IDLE, State.ERROR):
            self._active_at = now
            apparent = self._apparent(now)
            self._doing, self._doing_since = apparent.state, now
            self._report(apparent, now)

    def note_resize(self, now: float) -> None:
        self._resized_at = now

    def note_calls(self, now: float, *, running: bool | None) -> None:
        """Whether hooks know of a call that has not ended. None if they report none."""
        if running is not self._call_runs:
            self._call_runs = running
            self.advance(now)

    def note_tool_cpu(self, now: float) -> None:
        if self._doing is State.TOOL_EXECUTING:
            self.last_progress = now
            self.advance(now)

    def note_progress(self, now: float) -> None:
        self.last_progress = now
        self.advance(now)

    def note_answer(self, now: float) -> None:
        self._asked_at = self._active_at = self.last_progress = now
        self.advance(now)

    def note_exit(self, now: float) -> None:
        self._report(_Estimate(State.EXITED, "exit", 1.0), now)
        self.velocity = 0.0

    def note_restart(self, now: float) -> None:
        self._report(_Estimate(State.WAITING, "restart", _LOW), now)
        self._start(now)

    def forget_screens(self) -> None:
        """Count nothing on the next screen as new text."""
        self._screens = RecentScreens()
        self._velocity = Velocity()
        self._forgot = True

    def advance(self, now: float) -> None:
        if self.state is not State.EXITED:
            self._run_timers_before(now)
            self._decide(now)

    def deadline(self, *, with_velocity: bool = True) -> float | None:
        if self.state is State.EXITED:
            return None
        times = (
            self._settles_at(),
            self._resized_at + REWRAP_MS,
            self._times_out_at(self._doing),
            self.last_content + _TEXT_PAUSE_MS if self._reading.may_be_generating else None,
            self._fresh_until if self._reading.lingers else None,
            self.velocity_falls_at if with_velocity else None,
        )
        return min((time for time in times if time is not None and time > self._now), default=None)

    def take_transitions(self) -> list[StateChange]:
        changes, self._changes = self._changes, []
        return changes

    def _start(self, now: float) -> None:
        self.confidence = _LOW
        self.tool: str | None = None
        self.error: str | None = None
        self.velocity = 0.0
        self.stalled_in: State | None = None
        self.last_progress = self.last_content = now
        self._now = self._last_output = self._active_at = self._asked_at = now
        self._typed_at = self._resized_at = self._fresh_until = _NEVER
        self._reading = Reading()
        self._prompt = self._detected = self._text_grew = self._forgot = False
        self._screens, self._velocity = RecentScreens(), Velocity()
        self._tokens: int | None = None
        self._call_runs = None
        self._thoughts: deque[str] = deque(maxlen=_THOUGHTS_KEPT)
        self._doing, self._doing_since = State.WAITING, now
        """The reported state, or the one that timed out, and since when it has been apparent."""
        self._candidate: tuple[State, float] | None = None

    def _measure(self, reading: Reading, now: float) -> None:
        new = self._screens.add(reading.content, now)
        if not new and reading.content and self._reading.content:
            # A full screen of one repeated line looks the same however much more is printed.
            new = max(0, reading.scrolled - self._reading.scrolled) * len(reading.content[-1])
        echoed = now - self._typed_at <= _ECHO_MS and reading.input_box is None
        if self._forgot or echoed or now - self._resized_at <= REWRAP_MS:
            new = 0
        self._forgot = False
        if new:
            self._velocity.add(new, now)
            self.last_content = self.last_progress = now
        # The message that starts a turn appears together with the spinner, and is not an answer.
        same_chrome = reading.rule == self._reading.rule
        was_writing = self._reading.state is State.GENERATING
        self._text_grew = was_writing or (same_chrome and (self._text_grew or new > 0))
        if new or (not same_chrome and self._reading.state is not State.TOOL_EXECUTING):
            self._fresh_until = now + _FRESH_MS
        elif not same_chrome:
            self._fresh_until = now
        self._count_reasoning(reading, now)

    def _count_reasoning(self, reading: Reading, now: float) -> None:
        if reading.tokens is not None:
            if reading.tokens > (self._tokens or 0):
                self.last_progress = now
            self._tokens = reading.tokens
        if reading.thought and reading.thought not in self._thoughts:
            self._thoughts.append(reading.thought)
            self.last_progress = now

    def _run_timers_before(self, now: float) -> None:
        while (due := self.deadline()) is not None and due < now:
            self._decide(due)

    def _decide(self, now: float) -> None:
        self._now = now
        self.velocity = self._velocity.per_second(now, self.settings.velocity_sample_count)
        apparent = self._apparent(now)
        estimate = self._timed(apparent, now) if apparent.state is self._doing else apparent
        if self._is_garbled(estimate, now):
            return
        first = not self._detected and (estimate.confidence > _LOW or estimate.at_once)
        self._detected |= first
        if estimate.state is not self.state and not (first or estimate.at_once):
            # Hopping between working states is steady work, so it does not restart the wait.
            hops = self._candidate and {self._candidate[0], estimate.state} <= WORKING
            if self._candidate is None or not (hops or self._candidate[0] is estimate.state):
                self._candidate = (estimate.state, now)
            if now < self._candidate[1] + self.settings.hysteresis_ms:
                return
        if apparent.state is not self._doing:
            self._doing = apparent.state
            self._doing_since = self._candidate[1] if self._candidate else now
        self._report(self._timed(apparent, now), now)

    def _is_garbled(self, estimate: _Estimate, now: float) -> bool:
        """A resized screen may read as anything until redrawn, so it can't reset the hysteresis."""
        resets_wait = self._candidate is not None and self._candidate[0] is not estimate.state
        return resets_wait and not estimate.at_once and now < self._resized_at + REWRAP_MS

    def _apparent(self, now: float) -> _Estimate:
        reading, settings = self._reading, self.settings
        if self._prompt:
            confidence = reading.confidence if reading.dialog else self.confidence
            return _Estimate(State.WAITING, reading.rule, confidence, at_once=True)
        # With no spinner to end it, generating lasts only while the text keeps coming.
        lasts = reading.state in WORKING or now < self.last_content + _TEXT_PAUSE_MS
        if reading.may_be_generating and self._text_grew and lasts:
            return _Estimate(State.GENERATING, reading.rule, reading.confidence)
        if reading.lingers and not self._call_runs:
            # Hooks know whether the tool has ended. Without them, only its age tells.
            if self._call_runs is False or now >= self._fresh_until:
                return _Estimate(State.THINKING, reading.rule, _FAIR)
        elif self._call_runs and reading.state is State.THINKING and not any(reading.content):
            # The terminal is too short to show the call.
            return _Estimate(State.TOOL_EXECUTING, "hook", _FAIR)
        # A line that only looks like a question may be one of many that stream past.
        if reading.state is not None and (reading.dialog is None or reading.dialog.text_score > 1):
            failed = reading.state is State.ERROR
            return _Estimate(reading.state, reading.rule, reading.confidence, at_once=failed)
        if self.velocity > settings.high_velocity_threshold:
            return _Estimate(State.GENERATING, "velocity", _FAIR)
        if self.velocity and self.velocity >= settings.medium_velocity_threshold:
            return _Estimate(State.GENERATING, "velocity", _SOME)
        if self.velocity and self.velocity >= settings.idle_velocity_threshold:
            return _Estimate(State.THINKING, "velocity", _SOME)
        return _Estimate(State.WAITING, reading.rule, _LOW)

    def _timed(self, estimate: _Estimate, now: float) -> _Estimate:
        due = self._times_out_at(estimate.state)
        if due is None or now < due:
            return estimate
        if estimate.state is State.WAITING and not self._prompt:
            return _Estimate(State.IDLE, "idle-timer", estimate.confidence, at_once=True)
        return _Estimate(State.STALLED, "stall-timer", estimate.confidence, True, estimate.state)

    def _times_out_at(self, state: State) -> float | None:
        settings = self.settings
        if self._prompt:
            return self._asked_at + settings.default_stall_ms
        if state is State.WAITING:
            active = max(self._doing_since, self._active_at, self._asked_at, self.last_content)
            # A repaint, or a clock in a status line, does not wake an idle agent.
            recognised = self._reading.state is not None or self.state is State.IDLE
            quiet_since = active if recognised else max(active, self._last_output)
            return quiet_since + settings.idle_threshold_ms
        limit = {
            State.THINKING: settings.thinking_stall_ms,
            State.TOOL_EXECUTING: settings.tool_stall_ms,
            State.GENERATING: settings.stall_threshold_ms,
            State.COMPACTING: settings.default_stall_ms,
        }.get(state)
        return None if limit is None else max(self.last_progress, self._doing_since) + limit

    def _settles_at(self) -> float | None:
        return self._candidate[1] + self.settings.hysteresis_ms if self._candidate else None

    def _report(self, estimate: _Estimate, now: float) -> None:
        if estimate.state is not self.state:
            self._changes.append(StateChange(self.state, estimate.state, now, estimate.trigger))
            self.state, self.since = estimate.state, now
        self._candidate = None
        self.confidence, self.stalled_in = estimate.confidence, estimate.stalled_in
        running = State.TOOL_EXECUTING in (estimate.state, estimate.stalled_in)
        self.tool = self._reading.tool if running else None
        self.error = self._reading.error if estimate.state is State.ERROR else None
