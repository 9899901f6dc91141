"""Words an agent's state once, for every client."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from unstuck.core.findings import sentence
from unstuck.core.spending import Cap, cap_text, in_brief
from unstuck.session.offers import offers_of, what_is_cut
from unstuck.shapes import Attention, CheckStatus, Coverage, HealthStatus, Mode, Phase, State, Step
from unstuck.shapes.cards import Card, CardLine, Notice, Tone, Work
from unstuck.shapes.prompts import Prompt
from unstuck.shapes.snapshot import Recommendation, Snapshot
from unstuck.text.counting import counted

_GUARDS = {Coverage.CALLS: "Guards every call", Coverage.PROMPTS: "Guards prompts only"}


def worded(agent: Snapshot) -> Snapshot:
    """The snapshot with its card, offers and notices, which follow from its other fields."""
    lines, tokens = tuple(_lines(agent)), round(agent.activity.token_velocity)
    is_writing = tokens and agent.activity.state is State.GENERATING
    card = Card(
        state=_state(agent),
        since=agent.attention_since or agent.activity.since,
        note=_note(agent),
        lines=lines,
        used=in_brief(agent.usage, unit=""),
        mode=agent.approval.mode.title(),
        health=_health(agent, lines),
        speed=f"{tokens:,} tokens/min" if is_writing else "",
        guards=_GUARDS[agent.approval.coverage],
    )
    return evolve(agent, card=card, offers=tuple(offers_of(agent)), notices=tuple(_notices(agent)))


def _state(agent: Snapshot) -> str:
    state, check = agent.activity.state, agent.check.status if agent.check else None
    if state is State.EXITED:
        return f"Exited with {agent.exit_code}"
    if agent.prompt:
        return "Needs an answer" if agent.attention is Attention.PROMPT else "Asking"
    if agent.attention is Attention.DONE:
        return "Done, checked" if check is CheckStatus.PASSED else "Done"
    if agent.attention is Attention.STALLED and state is not State.STALLED:
        return "Needs you"
    if check is CheckStatus.RUNNING and state in (State.WAITING, State.IDLE):
        return "Checking"
    if state is State.ERROR and agent.health.status is HealthStatus.DEGRADED:
        return "Retrying"
    if state is State.TOOL_EXECUTING:
        return f"Running {agent.activity.tool or 'a tool'}"
    if state is State.WAITING:
        # Between an answer to a prompt and the next spinner, a CLI shows only its input box.
        return "Working" if agent.work and agent.work.running else "Ready"
    return state.title()


def _health(agent: Snapshot, lines: tuple[CardLine, ...]) -> str:
    status, reason = agent.health.status.capitalize().replace("_", "-"), agent.health.reason
    is_said = any(line.text == reason for line in lines)
    return f"{status}: {reason}" if reason and not is_said else status


def _note(agent: Snapshot) -> str:
    if prompt := agent.prompt:
        asked = f"[{prompt.kind}] {prompt.summary}"
        if prompt.guarded:
            return f"held {asked}"
        says_why = prompt.hold and agent.approval.mode is not Mode.MANUAL
        return f"asks {asked} ({prompt.hold})" if says_why else f"asks {asked}"
    if agent.attention is Attention.DONE:
        return (agent.answer or "").strip().rpartition("\n")[2].strip()
    return agent.activity.error or agent.health.reason or ""


def _lines(agent: Snapshot) -> Iterator[CardLine]:
    if agent.prompt:
        yield from _hold(agent, agent.prompt)
    if agent.activity.error:
        yield CardLine("error", agent.activity.error, Tone.BAD)
    yield from (
        CardLine("needs", sentence(it), Tone.WARNING) for it in agent.findings if it.needs_you
    )
    if work := agent.work:
        yield from _work(work)
    if agent.recommendation:
        yield from _advice(agent, agent.recommendation)
    if agent.answer:
        yield CardLine("answer", agent.answer.strip())
    if agent.check and agent.check.status is not CheckStatus.FAILED:
        # A failure is among the findings.
        tone = Tone.GOOD if agent.check.status is CheckStatus.PASSED else Tone.QUIET
        yield CardLine("check", agent.check.text, tone)
    if (last := agent.changes) and last.files:
        deleted = f", {last.deleted} deleted" if last.deleted else ""
        size = f"{counted(last.files, 'file')}{deleted}, +{last.added} -{last.removed}"
        yield CardLine("changed", f"Task {last.task}: {size}{', undone' if last.undone else ''}")
    if used := in_brief(agent.usage):
        yield CardLine("used", used, Tone.QUIET)
    if caps := [cap_text(Cap(name), most) for name, most in agent.caps.items()]:
        yield CardLine("cap", f"Stops at {' or '.join(caps)}", Tone.QUIET)
    for finding in agent.findings:
        if not finding.needs_you:
            # Only the latest task's are listed, and the card has named that.
            yield CardLine("found", sentence(evolve(finding, task=None)), Tone.QUIET)
    if queue := agent.queue:
        count = f"{counted(queue.length, 'task')} queued{', and stopped' if queue.stopped else ''}"
        text = f"{count}. {queue.reason}" if queue.reason else count
        yield CardLine("queue", text, Tone.WARNING if queue.stopped else Tone.QUIET)
        yield CardLine("next", queue.next.partition("\n")[0], Tone.QUIET)


def _hold(agent: Snapshot, prompt: Prompt) -> Iterator[CardLine]:
    if cut := what_is_cut(prompt):
        yield CardLine("cut", cut, Tone.WARNING)
    # That a question or a plan is left to a person needs no saying.
    if prompt.hold and (prompt.guarded or prompt.subject or prompt.needs_text):
        yield CardLine("held", prompt.hold, Tone.BAD if prompt.guarded else Tone.WARNING)
    phase, deadline = agent.approval.phase, agent.approval.deadline
    if deadline and phase is Phase.COUNTDOWN:
        yield CardLine("deadline", "Approving", Tone.GOOD, due_at=deadline)
    elif deadline and phase is Phase.HELD:
        yield CardLine("deadline", "Declining", Tone.WARNING, due_at=deadline)


def _work(work: Work) -> Iterator[CardLine]:
    if work.message:
        yield CardLine("task", f"{work.task}: {' '.join(work.message.split())}")
    if work.command:
        yield CardLine("running", work.command)


def _advice(agent: Snapshot, advice: Recommendation) -> Iterator[CardLine]:
    yield CardLine("advice", advice.reason)
    if advice.reset_at:
        yield CardLine("limit", "The limit resets", Tone.QUIET, at=advice.reset_at)
    if advice.due_at and advice.action is not Step.NONE and agent.approval.mode is Mode.UNATTENDED:
        step = "hand over" if advice.action is Step.HANDOVER else advice.action
        yield CardLine("step", f"Will {step}", Tone.QUIET, due_at=advice.due_at)


def _notices(agent: Snapshot) -> Iterator[Notice]:
    notices = {
        "guard not in effect": agent.approval.notice,
        "config.toml has an error": agent.config_notice,
        "no hooks": agent.foreground_notice or agent.hooks_notice,
        "another agent works in this folder": agent.folder_notice,
        "undo is limited": agent.checkpoint_notice,
    }
    return (Notice(text, brief) for brief, text in notices.items() if text)
