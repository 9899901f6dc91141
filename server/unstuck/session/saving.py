"""Saves a session for the next server, and goes on from what the last one left."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from unstuck.core.checks import CheckState
from unstuck.core.handover import HandoverState
from unstuck.core.pace import REACTION_MS
from unstuck.core.queue import QueueState
from unstuck.core.routines import Routine, Wait
from unstuck.core.saved import SavedSending, SavedSession
from unstuck.core.spending import Spending
from unstuck.detect import saving
from unstuck.errors import Code, UnstuckError
from unstuck.session.parts import Parts
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.shapes.turns import Turn
from unstuck.terminal.emulator import SavedScreen


class SessionSaving:
    """What is brought back takes effect at the session's next `advance`."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._detector = parts, parts.detector

    def save(self) -> SavedSession:
        parts = self._parts
        detector, queue = parts.detector, parts.queue
        return SavedSession(
            run=saving.save_run(detector, parts.context.identity, parts.repainter.size),
            typing=saving.save_typing(detector),
            turn=detector.turns.save(),
            turns=detector.turns.log.turns,
            prompts=detector.prompts.save(),
            objections=detector.prompts.save_objections(),
            attempts=parts.approver.save(),
            heard_conversation=detector.calls.conversation,
            calls=detector.calls.save(),
            denied_calls=parts.held_calls.denied,
            hooks=parts.call_guard.save(),
            repeats=parts.approver.repeats.save(),
            recovery=parts.recovery.save(),
            silence=parts.watchdog.save(),
            sending=SavedSending(
                parts.keyboard.writes,
                parts.messenger.busy,
                queue.typing,
                frozenset(queue.subagents),
            ),
            headway=detector.headway.save(),
        )

    def restore(self, saved: SavedSession) -> None:
        """Go on from the last server, once the screen, the mode and the queue are back.

        Routines don't survive a server, so whatever one was typing is left to a person.
        """
        parts, detector = self._parts, self._detector
        detector.prompts.restore(saved.prompts, saved.objections)
        detector.calls.restore(saved.heard_conversation, saved.calls)
        detector.turns.restore(saved.turn, saved.turns)
        saving.restore(detector, parts.context, saved.run, saved.typing)
        detector.headway.restore(saved.headway)
        parts.approver.restore(saved.attempts)
        parts.approver.repeats.restore(saved.repeats)
        parts.held_calls.restore(saved.denied_calls)
        parts.call_guard.restore(saved.hooks)
        parts.recovery.restore(saved.recovery)
        if saved.silence:
            parts.watchdog.restore(saved.silence)
        parts.keyboard.writes = saved.sending.key_writes
        parts.queue.take_over(saved.sending)
        if saved.sending.message:
            cause = "The server was replaced while a message was being sent"
            detector.note_could_not_continue(UnstuckError(Code.INTERNAL_ERROR, cause))
        parts.repainter.restore(saved.run.size)

    def start_afresh(self, turns: Sequence[Turn]) -> None:
        """Go on with only the stored turns, which don't tell whether a prompt has had a key."""
        parts, detector = self._parts, self._detector
        detector.turns.continue_with(tuple(turns))
        parts.repainter.restore((detector.terminal.cols, detector.terminal.rows))

        def doubt_the_dialog() -> Routine:
            yield Wait(REACTION_MS, detector.look)
            if detector.run.dialog:
                detector.prompts.note_doubt(detector.run.dialog)

        parts.context.routines.start(doubt_the_dialog())

    def save_screen(self) -> SavedScreen:
        return self._detector.terminal.save()

    def restore_screen(self, saved: SavedScreen, later_output: str) -> None:
        saving.restore_screen(self._detector, saved, later_output)

    def restore_controls(
        self,
        mode: Mode,
        until: int | None,
        settings: Settings,
        queue: QueueState | None,
        *,
        was_automatic: bool,
        restart_repeats: bool,
        had_cli: bool,
    ) -> None:
        """The session's setters would take a step, but the rest of the state is not back yet."""
        context = self._parts.context
        identity = context.identity
        context.chosen_mode, context.until, context.settings = mode, until, settings
        identity.was_automatic, identity.restart_repeats = was_automatic, restart_repeats
        self._detector.note_settings_changed()
        self._parts.queue.restore(queue or QueueState())
        self._parts.messenger.cli_ended = had_cli

    def restore_queue(self, stored: QueueState) -> None:
        self._parts.queue.restore(stored)

    def restore_check(self, stored: CheckState, last: Turn | None = None) -> None:
        """After a resume, a check that was cut off runs again for the earlier run's `last` turn."""
        if stored.due and last:
            self._detector.turns.log.restore((evolve(last, findings=()),))
        self._parts.verifier.restore(stored)

    def restore_spending(self, stored: Spending) -> None:
        self._parts.meter.restore(stored)

    def restore_handover(self, stored: HandoverState) -> None:
        self._parts.handover.restore(stored)

    def note_cli_ended(self) -> None:
        """The agent has been resumed without the CLI that ran inside it."""
        self._parts.messenger.cli_ended = True

    def note_missed_output(self) -> None:
        if not self._detector.exited:
            self._detector.note_missed_output()
            self._parts.context.routines.start(self._parts.repainter.nudge())
