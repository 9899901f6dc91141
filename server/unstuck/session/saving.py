"""Saves a session for the next server, and goes on from what the last one left."""

from __future__ import annotations

from collections.abc import Sequence

from unstuck.core.pace import REACTION_MS
from unstuck.core.routines import Routine, Wait
from unstuck.core.saved import SavedSending, SavedSession
from unstuck.detect import saving
from unstuck.errors import Code, UnstuckError
from unstuck.session.parts import Parts
from unstuck.shapes import Turn


def save(parts: Parts) -> SavedSession:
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
            parts.keyboard.writes, parts.messenger.busy, queue.typing, frozenset(queue.subagents)
        ),
        headway=detector.headway.save(),
    )


def restore(parts: Parts, saved: SavedSession) -> None:
    """Routines don't survive a server, so whatever one was typing is left to a person."""
    detector = parts.detector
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


def start_afresh(parts: Parts, turns: Sequence[Turn], size: tuple[int, int]) -> None:
    """Go on with only the stored turns. Nothing tells whether a pending prompt has had a key."""
    detector = parts.detector
    detector.turns.continue_with(tuple(turns))
    parts.repainter.restore(size)

    def doubt_the_dialog() -> Routine:
        yield Wait(REACTION_MS, detector.look)
        if detector.run.dialog:
            detector.prompts.note_doubt(detector.run.dialog)

    parts.context.routines.start(doubt_the_dialog())
