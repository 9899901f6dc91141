"""One agent's core. Set its clock, tell it what happened, and wake it at `clock.deadline`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from unstuck.core.advice import Advice, AdviceRequest
from unstuck.core.checks import CheckState
from unstuck.core.context import Context
from unstuck.core.handover import Contender, HandoverState
from unstuck.core.hooks import HookEvent, Reply
from unstuck.core.host import Waiting
from unstuck.core.queue import QueueState
from unstuck.core.routines import Done, Routine
from unstuck.core.spending import Bookmark, Entry, Spending
from unstuck.detect import keystrokes
from unstuck.detect.turn import turns
from unstuck.detect.turn.findings import Findings
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.session import answers
from unstuck.session.describe import Describer
from unstuck.session.explain import explain
from unstuck.session.following import Following
from unstuck.session.parts import Parts, SharedState
from unstuck.session.saving import SessionSaving
from unstuck.settings import Settings
from unstuck.shapes import Actor, Mode, State
from unstuck.shapes.snapshot import Explanation, Project, Snapshot
from unstuck.shapes.turns import Turn

PASSES = 20
"""The most rounds of updates in one `advance`, so that a bug cannot freeze the server."""
AFTER_A_FAULT_MS = 1000


class Session:
    """Other packages use only its methods and properties, and may read `context`."""

    def __init__(self, context: Context, cols: int, rows: int, shared: SharedState) -> None:
        self.context = context
        self.clock = context.clock
        self.parts = Parts(context, cols, rows, shared)
        self._detector = self.parts.detector
        self._describer = Describer(self.parts)
        self.following = Following(self.parts)
        self.saving = SessionSaving(self.parts)
        self._faults: set[str] = set()

    @property
    def size(self) -> tuple[int, int]:
        return self.parts.repainter.size

    @property
    def screen_size(self) -> tuple[int, int]:
        """Taller than `size` while a cut command is being read."""
        return self._detector.terminal.cols, self._detector.terminal.rows

    @property
    def has_exited(self) -> bool:
        return self._detector.exited

    @property
    def has_failed(self) -> bool:
        return self._detector.run.failed

    @property
    def mid_turn(self) -> bool:
        return self._detector.turns.unfinished

    @property
    def was_automatic(self) -> bool:
        return self.context.identity.was_automatic or self.context.chosen_mode is not Mode.MANUAL

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The latest, oldest first. Only the last can be running."""
        return self._detector.turns.log.turns

    @property
    def findings(self) -> Findings:
        return self._detector.findings

    @property
    def task_goes_on(self) -> bool:
        """A follow-up is on its way, or the findings about the last turn are not in yet."""
        is_followed = self._detector.turns.follow_ups > 0 or self.queue.carrying
        return is_followed or self.findings.awaited is not None

    @property
    def queue(self) -> QueueState:
        return self.parts.queue.state

    @property
    def check(self) -> CheckState:
        return self.parts.verifier.state

    @property
    def spending(self) -> Spending:
        return self.context.spending

    @property
    def handover(self) -> HandoverState:
        return self.parts.handover.state

    @property
    def had_cli(self) -> bool:
        """A CLI has been started inside the agent's shell or script."""
        return self.parts.messenger.cli_ended or self.context.identity.foreground_notice is not None

    @property
    def key_writes(self) -> int:
        """How often Unstuck has typed into the program."""
        return self.parts.keyboard.writes

    @property
    def recovery_is_scheduled(self) -> bool:
        advice = self.parts.recovery.recommendation
        due = advice is not None and advice.due_at is not None
        return due and self.context.mode is Mode.UNATTENDED

    @property
    def is_interactive_agent(self) -> bool:
        """False for a plain program, and for a CLI that only ran the task in its command."""
        detector, repeats = self._detector, self.context.identity.restart_repeats
        return detector.run.has_shown_box or (detector.is_agent and not repeats)

    @property
    def is_working(self) -> bool:
        """Whether the agent may change files at any moment. After an error it does not."""
        detector = self._detector
        mid_turn = detector.turns.open and detector.activity.state is not State.ERROR
        is_occupied = self.parts.verifier.is_busy or self.parts.handover.progress is not None
        return (not detector.exited and (detector.working or mid_turn)) or is_occupied

    @property
    def is_mid_script(self) -> bool:
        """A program that shows no turns is asking, or is not reading its terminal."""
        detector = self._detector
        if detector.is_asking:
            return not detector.is_agent
        return detector.unrecognised and self.context.host.pty.waiting() is Waiting.ELSEWHERE

    @property
    def repeats_calls(self) -> bool:
        return bool(self._detector.headway.circles.repeating)

    @property
    def is_mid_routine(self) -> bool:
        return self.context.routines.any_running

    @property
    def output_can_wait(self) -> bool:
        """Nothing is asked or being typed, so more of the same spinner is no news."""
        detector = self._detector
        return detector.sampler.can_wait and not (detector.is_asking or self.is_mid_routine)

    def advance(self) -> None:
        """Bring every part up to the clock's time, and publish what has changed."""
        parts, clock = self.parts, self.clock
        updates = (
            self._expire_mode,
            parts.detector.update,
            parts.meter.update,
            parts.held_calls.update,
            parts.approver.update,
            parts.call_guard.update,
            parts.form_reader.update,
            self.context.routines.poll,
            parts.watchdog.update,
            parts.handover.update,
            parts.recovery.update,
            parts.checkpoint_triggers.update,
            parts.verifier.update,
            parts.queue.update,
        )
        for _ in range(PASSES):
            clock.forget_wake_ups()
            for update in updates:
                self._isolate(update)
            if not clock.is_due:
                break
        else:
            clock.forget_wake_ups()
            clock.wake(clock.now + AFTER_A_FAULT_MS)
            self.context.host.fault(RuntimeError("the core did not come to rest"))
        self._isolate(self._describer.publish)

    def output(self, text: str) -> str:
        """Take the program's output, and return what clients should get. Needs no `advance`."""
        try:
            consumed = self._detector.feed(text)
        except Exception as error:
            self._note_fault("output", error)
            return ""
        if replies := self._detector.terminal.take_replies():
            self.parts.keyboard.input.reply(replies)
        return "" if self.parts.repainter.is_tall else consumed

    def typed(self, data: str) -> None:
        self._require_running()
        keys = keystrokes.persons_keys(data)
        if keys and self._detector.sampler.unread_since is not None:
            # The key answers what the person sees, which may not have been read yet.
            self._read_screen_now()
        self.parts.keyboard.input.pass_on(data, by_person=bool(keys))
        if keys:
            self.parts.checkpoint_triggers.note_person(keys)
            self.parts.approver.note_person(keys)
            self._detector.note_person(keys)
            if "\r" in keys:
                self.parts.recovery.note_person()
            self.advance()

    def heard(self, event: HookEvent, reply: Reply) -> None:
        """Take a hook's event. `reply` is called once, at the latest when its call is settled."""
        self.parts.call_guard.heard(event, reply, self._detector.hear(event))
        self.parts.queue.heard(event)
        self.parts.verifier.heard(event)
        self.advance()

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) != self.size:
            self.parts.repainter.resize(cols, rows)
            self.advance()

    def exited(self, code: int, *, on_request: bool = False) -> None:
        quit_by_key = code == 130 and self._detector.has_just_had_a_key
        self._detector.note_exit(code, failed=code != 0 and not (on_request or quit_by_key))
        self.advance()

    def ending_on_request(self) -> None:
        """A person is ending the agent, so nothing may bring it back."""
        self.parts.recovery.abandon_step()
        self.parts.handover.note_ended_by_person()
        self._detector.note_ended_by_person()
        self.advance()

    def restarted(self, pid: int, *, resumed: bool) -> None:
        self.context.identity.pid, self.context.identity.resumed = pid, resumed
        self._detector.note_restart()
        self.parts.call_guard.note_restart()
        self.parts.queue.note_restart()
        self.parts.steps.note_restarted(None)
        self.parts.handover.note_started()
        self.advance()

    def restart_failed(self, error: UnstuckError) -> None:
        self.parts.steps.note_restarted(error)
        self.parts.handover.note_failed(str(error))
        self.advance()

    def left(self, cli: Contender) -> None:
        """A handover has ended this CLI, and with it its turn and its prompts."""
        self.parts.handover.note_left(cli)
        self._detector.note_restart()
        self._detector.note_ending()
        self.advance()

    def note_account(self, account: str | None) -> None:
        self._detector.turns.postscripts.note_handover(account)

    def advised(self, question: AdviceRequest, advice: Advice | None) -> None:
        self.parts.recovery.advised(question, advice)
        self.advance()

    def approve(self, prompt_id: str | None, option_id: str | None, done: Done) -> None:
        self._request(answers.approve(self.parts, prompt_id, option_id), done)

    def answer(
        self, prompt_id: str | None, option_ids: Sequence[str], text: str | None, done: Done
    ) -> None:
        self._request(answers.answer(self.parts, prompt_id, option_ids, text), done)

    def deny(self, prompt_id: str | None, done: Done, message: str | None = None) -> None:
        self._request(answers.deny(self.parts, prompt_id, message), done)

    def allow_here(self, prompt_id: str | None, done: Done) -> None:
        self._request(answers.allow_here(self.parts, prompt_id), done)

    def send(
        self, text: str, done: Done, *, verify: str | None = None, to_shell: bool = False
    ) -> None:
        self._request(answers.send(self.parts, text, verify, to_shell=to_shell), done)

    def asked_by(self, device: str | None) -> AbstractContextManager[None]:
        """The audit log names the device with what a person asks for meanwhile."""
        return self.context.routines.asked_by(device)

    def enqueue(self, text: str, verify: str | None = None) -> None:
        self._require_running()
        self.parts.queue.add(text, verify)
        self.advance()

    def dequeue(self, task_id: int | None) -> None:
        """None removes every task."""
        self.parts.queue.remove(task_id)
        self.advance()

    def resume_queue(self) -> None:
        self.parts.queue.go_on()
        self.advance()

    def spent(self, entries: Sequence[Entry], bookmark: Bookmark) -> None:
        self.parts.meter.take(entries, bookmark)
        self.parts.detector.note_recorded(entries)
        self.advance()

    def force(self, done: Done) -> None:
        self._request(answers.force(self.parts), done)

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

    def hand_over(self, to: Contender, done: Done) -> None:
        self.parts.recovery.hand_over(to, "A person asked", done)
        self.advance()

    def interrupt(self, done: Done) -> None:
        if self.parts.verifier.is_busy:
            self.parts.keyboard.note(
                ActionRequest(Actor.PERSON, "interrupt", "Its check was stopped")
            )
            self.parts.verifier.interrupt()
            self.advance()
            done(None)
            return
        self.parts.recovery.abandon_step()
        self._request(self.parts.steps.interrupt_for_a_person(), done)

    def recover(self, done: Done) -> None:
        self.parts.recovery.take_now(done)
        self.advance()

    def carry_on(self) -> None:
        """The agent has been resumed after a stop or a crash in the middle of a turn."""
        if self._detector.is_agent:
            self._detector.turns.note_cut_off(turns.BY_SERVER)
        if self.context.mode is Mode.UNATTENDED:
            self.parts.recovery.carry_on()
        self.advance()

    def note_undo(self, what: str, *, redo: bool) -> None:
        self._detector.turns.postscripts.note_undo(what, redo=redo)

    def mark_seen(self, *, answer_only: bool = False) -> None:
        self._detector.turns.note_seen()
        if not answer_only:
            self.findings.note_seen()
        self._detector.note_incident(None)
        self.parts.watchdog.note_seen(had_attention=self.snapshot().attention is not None)
        self.advance()

    def set_mode(self, mode: Mode, until: int | None) -> None:
        changed = mode is not self.context.chosen_mode
        self.context.chosen_mode, self.context.until = mode, until
        if changed:
            self.parts.approver.withdraw_objections()
            self._stop_recovery_unless_unattended()
        self.advance()

    def set_paused(self, *, paused: bool) -> None:
        self.context.paused = paused
        self._stop_recovery_unless_unattended()
        self.advance()

    def set_settings(self, settings: Settings) -> None:
        self.context.settings = settings
        self._detector.note_settings_changed()
        self.parts.recovery.replan()
        self.advance()

    def note_bad_config(self, notice: str | None) -> None:
        if notice != self.context.identity.config_notice:
            self.context.identity.config_notice = notice
            self.advance()

    def note_hooks_obstacle(self, obstacle: str | None) -> None:
        self.context.identity.hooks_obstacle = obstacle

    def set_project(self, project: Project) -> None:
        self.context.identity.project = project

    def set_folder_notice(self, notice: str | None) -> None:
        self.context.identity.folder_notice = notice

    def note_turn_of_unknown_command(self) -> None:
        """If nothing has been typed, the command itself gave the task, and a restart repeats it."""
        if self._detector.is_agent and not self.key_writes and self._detector.typed_at == -math.inf:
            self.context.identity.restart_repeats = True

    def withdraw(self, done: Done) -> None:
        """Stop the request that was started with this callback."""
        self.context.routines.withdraw(done)

    def close(self) -> None:
        if self.context.checks:
            self.context.checks.cancel()
        self.context.routines.stop_all(UnstuckError(Code.AGENT_EXITED, "The agent has gone"))

    def screen_text(self) -> str:
        """The output that would draw the whole screen."""
        return self._detector.terminal.repaint()

    def catch_up(self) -> None:
        self._read_screen_now()
        self.advance()

    def fall_back_to_manual(self, cause: str) -> None:
        if self.was_automatic:
            self.context.identity.was_automatic = True
            self.context.chosen_mode, self.context.until = Mode.MANUAL, None
            reason = f"{cause}, so the mode is `manual`"
            self.parts.keyboard.note(ActionRequest(Actor.RECOVERY, "mode", reason))

    def snapshot(self, *, screen: bool = False) -> Snapshot:
        return self._describer.snapshot(screen=screen)

    def explain(self) -> Explanation:
        self._read_screen_now()
        return explain(self.parts, self.snapshot(screen=True))

    def _request(self, routine: Routine, done: Done) -> None:
        self._require_running()
        self.context.routines.start(routine, done)
        self.advance()

    def _read_screen_now(self) -> None:
        self._detector.look()
        self._isolate(self.parts.approver.follow_prompts)

    def _stop_recovery_unless_unattended(self) -> None:
        if self.context.mode is not Mode.UNATTENDED:
            self.parts.recovery.abandon_automatic_step()

    def _expire_mode(self) -> None:
        context = self.context
        if context.until is not None and self.clock.reached_epoch(context.until):
            reason = f"The time set for `{context.chosen_mode}` is up, so the mode is `manual`"
            context.chosen_mode, context.until = Mode.MANUAL, None
            self._stop_recovery_unless_unattended()
            self.parts.keyboard.note(ActionRequest(Actor.RECOVERY, "mode", reason))

    def _require_running(self) -> None:
        if self._detector.exited:
            name, code = self.context.identity.name, self._detector.run.exit_code
            raise UnstuckError(Code.AGENT_EXITED, f"{name} has exited, with code {code}")

    def _isolate(self, update: Callable[[], None]) -> None:
        """A bug in one part leaves the others running, the watchdog above all."""
        try:
            update()
        except Exception as error:
            self._note_fault(update.__qualname__, error)

    def _note_fault(self, place: str, error: Exception) -> None:
        self._detector.note_fault(error)
        self.clock.wake(self.clock.now + AFTER_A_FAULT_MS)
        if place not in self._faults:
            self._faults.add(place)
            self.context.host.fault(error)
