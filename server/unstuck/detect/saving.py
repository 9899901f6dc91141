"""Saves a detector's own state for the next server, and puts it back."""

from __future__ import annotations

from unstuck.core.context import Context, Identity
from unstuck.core.saved import SavedRun, SavedTyping
from unstuck.detect.detector import Detector
from unstuck.detect.reading import Dialog
from unstuck.terminal.emulator import SavedScreen


def save_run(detector: Detector, identity: Identity, size: tuple[int, int]) -> SavedRun:
    run = detector.run
    return SavedRun(
        pid=identity.pid,
        resumed=identity.resumed,
        size=size,
        is_agent=detector.is_agent,
        has_shown_box=run.has_shown_box,
        exit_code=run.exit_code,
        failed=run.failed,
        continue_error=run.continue_error,
        incident=detector.incident,
        error=run.sampler.kept_error,
        incomplete_from=run.sampler.incomplete_from,
    )


def save_typing(detector: Detector) -> SavedTyping:
    run, menu = detector.run, detector.sampler.answered_menu
    return SavedTyping(
        typed_at=detector.typed_at,
        line=run.typing.line,
        entered=run.typing.entered,
        typed_ahead=run.typed_ahead,
        edited_line=run.edited_line,
        answered_line=run.answered_line,
        answered_menu=menu.as_asked() if menu else None,
        trust_answered=frozenset(run.trust_answered),
    )


def restore(detector: Detector, context: Context, saved: SavedRun, typing: SavedTyping) -> None:
    """Call it once the prompts are back."""
    run, sampler, identity = detector.run, detector.sampler, context.identity
    identity.pid, identity.resumed = saved.pid, saved.resumed
    detector.is_agent, run.has_shown_box = saved.is_agent, saved.has_shown_box
    run.exit_code, run.failed = saved.exit_code, saved.failed
    run.continue_error, detector.incident = saved.continue_error, saved.incident
    sampler.incomplete_from = saved.incomplete_from
    if saved.error:
        sampler.keep_error(saved.error)
    detector.typed_at, run.trust_answered = typing.typed_at, set(typing.trust_answered)
    run.typing.line, run.typing.entered = typing.line, typing.entered
    run.typed_ahead, run.edited_line = typing.typed_ahead, typing.edited_line
    run.answered_line = typing.answered_line
    if typing.answered_menu:
        sampler.answered_menu = Dialog.standing_in_for(typing.answered_menu)
    # If the screen is half drawn, the prompt must not seem to have gone.
    run.dialog = detector.prompt.dialog if detector.prompt else None
    if detector.exited:
        detector.activity.note_exit(context.clock.now)


def restore_screen(detector: Detector, saved: SavedScreen, later_output: str) -> None:
    detector.terminal.load(saved)
    detector.feed(later_output)
    detector.activity.forget_screens()
    # The last server has answered these, and a second answer would be taken for keys.
    detector.terminal.take_replies()
