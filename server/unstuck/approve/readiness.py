"""Whether a key would reach the prompt that it is meant for, at this moment."""

from __future__ import annotations

from unstuck.approve import ladder
from unstuck.core.context import Context
from unstuck.core.host import Waiting, in_line_mode
from unstuck.core.pace import REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.keys.keyboard import Keyboard

STEADY_MS = 100
TYPING_PAUSE_MS = 1000

UNSTEADY = "The screen is not steady"
TYPING = "A person is typing"


def what_blocks(
    prompt: PendingPrompt, detector: Detector, keyboard: Keyboard, context: Context
) -> str | None:
    dialog, reached = prompt.dialog, context.clock.reached
    if detector.run.internal_fault or detector.run.ending:
        return detector.run.internal_fault or "The agent is being ended"
    if detector.sampler.is_incomplete:
        return "Output was missed when the server was replaced, and has not been drawn again"
    unsteady = prompt.absent_since is not None or keyboard.input.behind_escape
    if unsteady or not reached(prompt.steady_since + STEADY_MS):
        return UNSTEADY
    if not reached(detector.typed_at + TYPING_PAUSE_MS):
        return TYPING
    if prompt.people_answering:
        return "A person is answering"
    if context.checkpoints.pending:
        return "The project's files are being saved"
    if dialog.obstacle:
        return dialog.obstacle
    if dialog.on_a_line:
        # A recalled or edited draft can look like a question, and the ladder would submit it.
        drafted = (
            ladder.needs_ladder(dialog) and detector.run.edited_line == detector.sampler.cursor_line
        )
        if detector.half_typed or drafted:
            return "A reply is half typed"
        if detector.waiting is Waiting.ELSEWHERE:
            return "The program is not reading its terminal"
        if ladder.needs_ladder(dialog) and not detector.waiting.for_keys:
            return "It names no key, and there is no proof that the program is reading"
    return None


def what_would_misdirect(prompt: PendingPrompt, keyboard: Keyboard, context: Context) -> str | None:
    """Why any key would miss the prompt, or None. It probes the process: call it just before."""
    pty = context.host.pty
    if not keyboard.input.is_taken():
        return "The program has not read its last keys, and another would answer what comes next"
    if not prompt.dialog.on_a_line and pty.at_shell():
        return "The program has gone, and a shell has the keyboard"
    return None


def allows_a_retry(prompt: PendingPrompt, context: Context) -> bool:
    """Whether it can be proved that a prompt which stands after its key is still being asked."""
    pty = context.host.pty
    # A key that is known to be unread is refused with its own reason, in `what_would_misdirect`.
    if pty.has_unread_input() is None:
        return False
    # A relay or a reader thread empties the terminal's queue, and keeps the key for later.
    return not prompt.dialog.on_a_line or (in_line_mode(pty) and pty.reads_alone())


def takes_keys_from(prompt: PendingPrompt, context: Context) -> float:
    """When the prompt starts to accept keys. Some CLIs ignore them just after a dialog opens."""
    return prompt.since + max(context.profile.answer_delay_ms, prompt.dialog.awaits_report_ms)


def until_it_takes_keys(
    prompt: PendingPrompt, detector: Detector, context: Context, not_before: float = 0
) -> Wait:
    """The wait also ends when the prompt goes."""

    def start() -> float:
        return max(not_before, takes_keys_from(prompt, context))

    return Wait(
        start() - context.clock.now,
        lambda: detector.prompt is not prompt or context.clock.reached(start()),
    )


def earlier_keys(
    prompt: PendingPrompt, detector: Detector, keyboard: Keyboard, context: Context
) -> Routine:
    """Wait until the prompt takes keys, and whatever was typed before has had its effect.

    A click on a button takes the focus from the terminal, which reports that a moment earlier.
    """
    own_key = detector.typed_at + REST_MS if prompt.keyed else 0
    yield until_it_takes_keys(prompt, detector, context, not_before=own_key)
    if not keyboard.input.is_taken():
        yield keyboard.input.settled(lambda: True).unless(lambda: detector.prompt is not prompt)
