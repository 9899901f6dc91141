"""Checks each task when its turn has ended, and sends a failure back to the agent.

A check is about the files as the turn left them, so the next turn ends it. Whatever else cuts it
off, such as a reload, leaves it due, and it runs again.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from attrs import evolve

from unstuck.core.checks import CheckState, ending_of, shown, summary_of
from unstuck.core.context import Context
from unstuck.core.findings import stops_queue
from unstuck.core.hooks import HookEvent
from unstuck.core.queue import is_whole
from unstuck.core.routines import Task, is_running
from unstuck.core.spending import caps_of
from unstuck.detect.detector import Detector
from unstuck.detect.turn import testing
from unstuck.keys.keyboard import ActionRequest
from unstuck.keys.message_text import without_mentions
from unstuck.keys.messenger import Messenger
from unstuck.recover.handover import Handover
from unstuck.shapes import Actor, CheckStatus, FindingKind, Mode, Outcome
from unstuck.shapes.turns import CheckSummary, Turn, Verification
from unstuck.text.masking import mask_secrets

RETURNED_LINES = 60
RETURNED_CHARACTERS = 4000
_NOT_STORED = "Its line held a secret, and was not stored"


class Verifier:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        messenger: Messenger,
        handover: Handover,
        tasks_wait: Callable[[], bool],
    ) -> None:
        self.state = CheckState()
        self.on_mended: Callable[[int], None] = lambda _: None
        self._context, self._detector, self._messenger = context, detector, messenger
        self._handover, self._tasks_wait = handover, tasks_wait
        self._log, self._findings = detector.turns.log, detector.findings
        self._running = False
        self._sending: Task | None = None
        self._without_turn: Verification | None = None
        self._was_alive = False
        self._log.listen(self._follow_turn)
        self._findings.wait_for(self._awaited)

    @property
    def is_busy(self) -> bool:
        return self.state.due and not (self._detector.run.ending or self._handover.passage)

    @property
    def summary(self) -> CheckSummary | None:
        """Of the latest task, once the agent has said that it is done."""
        last = self._log.turns[-1] if self._log.turns else None
        if is_running(self._sending) or (self.state.sent_back and self._detector.turns.open):
            count = f"{self.state.sent_back} of {self._context.settings.verify_attempts}"
            return CheckSummary(CheckStatus.RUNNING, f"Failed, and sent back ({count})")
        if last is None:
            return summary_of(self._without_turn) if self._without_turn else None
        return summary_of(last.verification) if last.outcome is Outcome.DONE else None

    def expect(self, line: str | None) -> None:
        """A message is being typed, with this check of its own. It may join the turn that runs."""
        if line is not None or not self._detector.turns.open:
            self.state = evolve(self.state, next_line=line)

    def expect_queued(self, line: str | None) -> None:
        """Unlike a person's message, a queued task never takes over the check before it."""
        self.state = evolve(self.state, line=None, next_line=line, red=())

    def restore(self, stored: CheckState) -> None:
        self.state = stored

    def heard(self, event: HookEvent) -> None:
        command, result = event.call and event.call.command, event.result
        has_ended = result and (result.failed or result.exit_code is not None)
        if command and result and has_ended and testing.runs_tests(command):
            failed = testing.has_failed(command, result.output, failed=result.failed)
            self.state = evolve(self.state, failed_test=shown(command) if failed else None)

    def interrupt(self) -> None:
        """A person stops the check, which then has not passed."""
        check = self._latest
        self._stop()
        if self._sending:
            self._sending.stop()
        if check and self.state.due:
            self._fail(check, "It was interrupted")

    def update(self) -> None:
        detector, state = self._detector, self.state
        ran_whole = detector.exited and not (detector.run.failed or detector.run.has_shown_box)
        if self._was_alive and ran_whole and not (self._log.turns or detector.run.ending):
            # A program that does its task and exits may show no turn.
            self.state = evolve(state, due=bool(self._line))
        self._was_alive = not detector.exited
        if state.awaits_cap and not (self._context.cap or self._context.paused):
            self.state = evolve(state, due=True, awaits_cap=False)
            self._withdraw_failure(state.task)
        if not self.is_busy:
            self._stop()
        elif not (self._running or is_running(self._sending) or self._awaits_usage):
            self._start()

    @property
    def _awaits_usage(self) -> bool:
        """A failure is not sent back at a cap, which the turn's last response may have reached."""
        return self._context.usage_reads.is_awaited and bool(caps_of(self._context.settings))

    @property
    def _line(self) -> str | None:
        own = (self.state.next_line, self.state.line, self._context.settings.verify)
        line = next((each for each in own if each is not None), "")
        return line if line.strip() and self._context.checks else None

    @property
    def _checked_turn(self) -> Turn | None:
        return next((turn for turn in reversed(self._log.turns) if turn.ended_at), None)

    @property
    def _latest(self) -> Verification | None:
        return turn.verification if (turn := self._checked_turn) else self._without_turn

    def _awaited(self) -> str | None:
        if not self.is_busy:
            return None
        return "Its check has failed" if is_running(self._sending) else "Its check is running"

    def _follow_turn(self, turn: Turn) -> None:
        state = self.state
        if turn.outcome is Outcome.RUNNING:
            self._stop()
            self.state = evolve(state, due=False, passed=False, awaits_cap=False)
        if turn.task != state.task:
            # Tasks wait for green, so the message that is to mend a task gets that task's check.
            owed = state.line if self._tasks_wait() and not state.passed else None
            line = owed if state.next_line is None else state.next_line
            self.state = CheckState(turn.task, line, red=state.red)
        if turn.outcome is not Outcome.DONE:
            return
        self.state = evolve(self.state, due=bool(self._line))
        if self.state.failed_test and not self._line:
            text = f"Its last test command failed: {self.state.failed_test}"
            self._findings.add(FindingKind.TEST_COMMAND, text)
        else:
            self._findings.withdraw(FindingKind.TEST_COMMAND)

    def _start(self) -> None:
        state, line, checks = self.state, self._line, self._context.checks
        if state.next_line is not None:
            self.state = evolve(state, line=state.next_line, next_line=None)
        if not (line and checks):
            self.state = evolve(self.state, due=False)
            self._record(None)
            return
        check = Verification(CheckStatus.RUNNING, line, attempt=state.sent_back + 1)
        if is_whole(line):
            self._running = True
            self._record(check)
            checks.start(
                line, self._context.settings.verify_timeout_ms, partial(self._ended, check)
            )
        else:
            self._fail(check, _NOT_STORED)

    def _stop(self) -> None:
        if self._running and self._context.checks:
            self._context.checks.cancel()
        self._running = False
        if self._latest and self._latest.status is CheckStatus.RUNNING:
            self._record(None)

    def _ended(self, begun: Verification, exit_code: int | None, output: str) -> None:
        status = CheckStatus.PASSED if exit_code == 0 else CheckStatus.FAILED
        check = evolve(begun, status=status, exit_code=exit_code, output=mask_secrets(output))
        self._running = False
        self._record(check)
        if status is CheckStatus.PASSED:
            self.state = evolve(self.state, due=False, passed=True)
            self._note_green(check.command)
        elif not self._may_send_back():
            self._give_up(check)
        elif self._context.cap:
            self.state = evolve(self.state, awaits_cap=True)
            self._give_up(check)
        else:
            self._send_back(check)

    def _note_green(self, line: str) -> None:
        """A person has had the agent mend a failure, so that no longer needs them."""
        lines = {it.task: it.verification.command for it in self._log.turns if it.verification}
        for task in self.state.red:
            if lines.get(task) == line:
                self._withdraw_failure(task)

    def _withdraw_failure(self, task: int) -> None:
        self.state = evolve(self.state, red=tuple(it for it in self.state.red if it != task))
        self._findings.withdraw(FindingKind.CHECK, task=task)
        self.on_mended(task)

    def _may_send_back(self) -> bool:
        """Not to an agent that has asked a question or done damage: a person comes first."""
        context, detector = self._context, self._detector
        found = self._findings.of_latest_task
        is_held = any(stops_queue(each) and each.kind is not FindingKind.CAP for each in found)
        asks = self._findings.has(FindingKind.QUESTION)
        listens = detector.is_agent and not (detector.exited or is_held or asks)
        has_attempts = self.state.sent_back < context.settings.verify_attempts
        return listens and has_attempts and context.mode is not Mode.MANUAL

    def _send_back(self, check: Verification) -> None:
        text = _message_about(check)
        request = ActionRequest(Actor.CHECK, "send", ending_of(check), answer=text)

        def sent(error: Exception | None) -> None:
            # If a turn has begun, whoever began it, the check follows that turn.
            if error and self.is_busy:
                self._give_up(check, error)

        self.state = evolve(self.state, sent_back=self.state.sent_back + 1)
        self._sending = self._context.routines.start(self._messenger.send(text, request), sent)

    def _fail(self, check: Verification, cause: str) -> None:
        if check.status is CheckStatus.RUNNING:
            check = evolve(check, status=CheckStatus.FAILED, output=cause)
        self._record(check)
        self._give_up(check)

    def _give_up(self, check: Verification, error: Exception | None = None) -> None:
        self.state = evolve(self.state, due=False, red=(*self.state.red, self.state.task))
        text = f"Its check failed: {ending_of(check)}"
        if error:
            text += f", and could not be sent back ({error})"
        last_line = check.output.rpartition("\n")[2]
        self._findings.add(FindingKind.CHECK, text, quote=last_line or None)

    def _record(self, check: Verification | None) -> None:
        if turn := self._checked_turn:
            self._log.amend(turn.number, partial(evolve, verification=check))
        else:
            self._without_turn = check


def _message_about(check: Verification) -> str:
    lines = "\n".join(check.output.split("\n")[-RETURNED_LINES:])[-RETURNED_CHARACTERS:]
    printed = f"Its last lines:\n\n{lines}" if lines else "It printed nothing."
    return without_mentions(
        f"The check of this task failed: {ending_of(check)}. {printed}\n\n"
        "Fix the cause, and do not weaken or remove tests. The check runs again when you are done."
    )
