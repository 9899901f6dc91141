"""Says why an agent is read as it is, and why a key was or was not sent."""

from __future__ import annotations

from unstuck.approve import readiness
from unstuck.detect.prompts import QUIET_NEEDED_MS
from unstuck.detect.scoring import score
from unstuck.session.parts import Parts
from unstuck.shapes import Mode, Phase
from unstuck.shapes.snapshot import Evidence, Explanation, Snapshot


def explain(parts: Parts, snapshot: Snapshot) -> Explanation:
    reading, dialog = parts.detector.reading, parts.detector.run.dialog
    rules = list(reading.evidence)
    if dialog and dialog.rule not in {each.rule for each in rules}:
        rules.append(Evidence(dialog.rule, dialog.question))
    return Explanation(snapshot, tuple(rules), _signals(parts), _decision(parts))


def _signals(parts: Parts) -> dict[str, str]:
    view, pty = parts.detector.sampler.view, parts.context.host.pty
    line = pty.line_settings()
    terminal = "unknown"
    if line:
        terminal = (
            f"{'line' if line.line_mode else 'raw'} mode, echo {'on' if line.echo else 'off'}"
        )
    shown = "shown" if view.cursor_visible else "hidden"
    return {
        "title": view.title,
        "status": ":".join(f"{name}={value}" for name, value in view.status.items()),
        "cursor": f"row {view.cursor_row + 1}, character {view.cursor_index + 1}, {shown}",
        "terminal": terminal,
        "waiting": pty.waiting().value,
        "hook": _hook(parts),
    }


def _hook(parts: Parts) -> str:
    prompt = parts.detector.prompt
    if prompt and (call := prompt.call):
        return f"the prompt is tied to a call of {call.tool}"
    if prompt and any(each.asked for each in prompt.calls):
        return "the prompt fits several calls, so the screen decides"
    if parts.detector.calls.conversation is None:
        return "none heard"
    return (
        "no call that is asked about fits the prompt, so the screen decides" if prompt else "heard"
    )


def _decision(parts: Parts) -> str:
    attempt, context = parts.approver.attempt, parts.context
    if attempt is None:
        return f"No key: {_without_a_prompt(parts)}."
    if held := attempt.prompt.held:
        return f"No key: a call is held at its hook, for a person. {held.reason}"
    if attempt.phase is Phase.APPROVING and attempt.request:
        request = attempt.request
        return f"A key was sent by {request.actor} ({request.reason}); checking that it took."
    if hold := parts.approver.hold:
        return f"No key: {hold.rstrip('.')}."
    if context.mode is Mode.MANUAL:
        why = "automation is paused" if context.paused else "the mode is manual"
        return f"No key: {why}. The guard passes it."
    if block := readiness.what_blocks(attempt.prompt, parts.detector, parts.keyboard, context):
        return f"No key yet: {block}."
    return "The guard passes it; its key is sent when the countdown ends."


def _without_a_prompt(parts: Parts) -> str:
    detector = parts.detector
    if detector.exited:
        return "the process has exited"
    if detector.sampler.fault:
        return detector.sampler.fault
    if detector.run.dialog:
        points = score(detector.run.dialog, detector.waiting)
        quiet = QUIET_NEEDED_MS.get(points, 0) / 1000
        return f"the last line may ask, but a score of {points} needs {quiet:g} s of quiet"
    if detector.working:
        return "work is under way, and nothing is asked"
    if detector.reading.input_box:
        return "it is at an input box, and nothing is asked"
    return "nothing is seen to be asked"
