"""What a person can do about an agent now. Each offer is a button or a key in every client."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from unstuck import limits
from unstuck.core.checks import is_running
from unstuck.shapes import (
    WORKING,
    Attention,
    FindingKind,
    Mode,
    Phase,
    PromptKind,
    State,
    Step,
)
from unstuck.shapes.cards import ModeChoice, Offer, TextInput
from unstuck.shapes.prompts import Prompt
from unstuck.shapes.snapshot import Snapshot
from unstuck.text.counting import counted

MODE_CHOICES = (
    ModeChoice(Mode.MANUAL, "Manual", "Reports every prompt. You answer."),
    ModeChoice(Mode.AUTO, "Auto", "Approves what the guard passes, after a countdown."),
    ModeChoice(
        Mode.UNATTENDED,
        "Unattended",
        "Also denies held prompts in time, waits out limits and recovers from stalls.",
    ),
    ModeChoice(
        Mode.UNATTENDED,
        "Unattended until…",
        "Falls back to Manual at a time of day.",
        TextInput("until", "07:30, or 7am"),
    ),
)
_STEPS = {
    Step.REMIND: ("Remind Now", "remind now"),
    Step.BACKGROUND: ("Send to Background", "background now"),
    Step.INTERRUPT: ("Interrupt Now", "interrupt now"),
    Step.RESTART: ("Restart Now", "restart now"),
    Step.HANDOVER: ("Hand Over Now", "hand over now"),
    Step.ESCALATE: ("Raise Alerts", "escalate now"),
}
_REPEATS = "A restart runs its command again, which may repeat work."
_SUMMED_UP = "Its summary does not show all of it."
_MODES = list(Mode)


class _Offering:
    """Makes the offers that stand in one row and share some params."""

    def __init__(self, row: str, **params: Any) -> None:
        self._row, self._params = row, params

    def __call__(
        self,
        id: str,
        method: str,
        label: str,
        key: str | None = None,
        *,
        brief: str | None = None,
        caution: str | None = None,
        text: TextInput | None = None,
        planned: bool = False,
        **params: Any,
    ) -> Offer:
        brief, params = brief or label.lower(), self._params | params
        return Offer(id, method, params, label, brief, self._row, key, caution, text, planned)


def offers_of(agent: Snapshot) -> Iterator[Offer]:
    if agent.prompt:
        yield from _options(agent, agent.prompt)
        yield from _verdicts(agent, agent.prompt)
    yield from _recovery(agent)
    yield from _changes(agent)
    if agent.project.worktree:
        yield from _worktree(agent)
    if agent.exit_code is None:
        yield from _work(agent)
    yield from _endings(agent)


def _options(agent: Snapshot, prompt: Prompt) -> Iterator[Offer]:
    offer = _Offering("options", agentId=agent.agent_id, promptId=prompt.id)
    is_question = prompt.kind is PromptKind.QUESTION
    caution = None if is_question else _why_look_first(prompt)
    for option in () if prompt.multi_select else prompt.options:
        if option.takes_text:
            continue
        key = option.id if prompt.is_choice and option.id in tuple("123456789") else None
        pick: dict[str, Any] = (
            {"optionIds": (option.id,)} if is_question else {"optionId": option.id}
        )
        method, name = "agent/answer" if is_question else "agent/approve", f"option:{option.id}"
        yield offer(name, method, option.label, key, brief="pick", caution=caution, **pick)
    if prompt.multi_select:
        yield offer("submit", "agent/answer", "Submit", "s")
    if prompt.accepts_text:
        label = "What to change" if prompt.kind is PromptKind.PLAN else "Your own answer"
        text = TextInput("text", label, secret=prompt.kind is PromptKind.SECRET)
        yield offer("answer", "agent/answer", "Submit", "t", brief="type an answer", text=text)


def _verdicts(agent: Snapshot, prompt: Prompt) -> Iterator[Offer]:
    pending: dict[str, Any] = {"agentId": agent.agent_id, "promptId": prompt.id}
    offer = _Offering("prompt", **pending)
    if prompt.can_approve:
        yield offer("approve", "agent/approve", "Approve", "a", caution=_why_look_first(prompt))
    yield offer("deny", "agent/deny", "Deny", "d")
    if prompt.can_deny_with_message:
        why = TextInput("message", "Deny with a reason")
        yield offer("denyWithReason", "agent/deny", "Deny", "D", brief="deny, saying why", text=why)
    if agent.approval.phase is Phase.COUNTDOWN:
        beside_it = _Offering("deadline", **pending)
        yield beside_it("cancelCountdown", "agent/cancelCountdown", "Cancel", "c")
    if prompt.can_allow_here:
        what = "tool, with any arguments," if prompt.kind is PromptKind.TOOL else "command"
        caution = f"The guard then passes this {what} for every agent in this project."
        label = "Always Allow Here"
        yield offer("allowHere", "guard/allow", label, "A", brief="allow here", caution=caution)


def what_is_cut(prompt: Prompt) -> str | None:
    """Says so if an approval would cover more than any client can show."""
    if prompt.truncated:
        return "Part of it could not be read."
    if cut := sum(change.truncated for change in prompt.changes):
        return f"Part of the change to {counted(cut, 'file')} can't be shown."
    if len(prompt.arguments or "") >= limits.ARGUMENTS_CHARACTERS:
        return "The end of its arguments can't be shown."
    return None


def _why_look_first(prompt: Prompt) -> str | None:
    causes = (prompt.hold and f"Held: {prompt.hold}", what_is_cut(prompt))
    is_plan = prompt.kind is PromptKind.PLAN
    return "\n".join(filter(None, causes)) or (_SUMMED_UP if is_plan else None)


def _recovery(agent: Snapshot) -> Iterator[Offer]:
    if agent.recommendation and agent.recommendation.action in _STEPS:
        label, brief = _STEPS[agent.recommendation.action]
        offer = _Offering("main", agentId=agent.agent_id)
        yield offer("recover", "agent/recover", label, "r", brief=brief)
    has_findings = any(each.needs_you for each in agent.findings)
    if has_findings or agent.attention is Attention.DONE:
        offer = _Offering("main" if has_findings else "more", agentId=agent.agent_id)
        # At a prompt, that key submits what is ticked.
        key = None if agent.prompt else "s"
        yield offer("markSeen", "agent/markSeen", "Mark as Seen", key, brief="seen")


def _changes(agent: Snapshot) -> Iterator[Offer]:
    if last := agent.changes:
        offer = _Offering("changed" if last.files else "more", agentId=agent.agent_id)
        yield offer("reviewChanges", "agent/diff", "Review Changes", "f", brief="diff")
        if last.undone:
            yield offer("redo", "agent/undo", "Redo", "U", planned=True, redo=True)
        else:
            yield offer("undo", "agent/undo", "Undo", "u", planned=True)


def _worktree(agent: Snapshot) -> Iterator[Offer]:
    is_busy = (
        agent.activity.state in WORKING or agent.prompt or agent.queue or is_running(agent.check)
    )
    row = "main" if agent.work and not is_busy else "more"
    offer = partial(_Offering(row, agentId=agent.agent_id), planned=True)
    if not is_busy:
        yield offer("land", "agent/land", "Land", "L")
    yield offer("discard", "agent/discard", "Discard", "X")


def _work(agent: Snapshot) -> Iterator[Offer]:
    more, queued = (_Offering(row, agentId=agent.agent_id) for row in ("more", "queue"))
    message, task = (TextInput("text", label, multiline=True) for label in ("Message", "Task"))
    at_work = agent.activity.state in (*WORKING, State.STALLED)
    if (at_work or is_running(agent.check)) and agent.at_input_box and not agent.prompt:
        offer = _Offering("main", agentId=agent.agent_id)
        yield offer("interrupt", "agent/interrupt", "Interrupt", "i")
    yield more("send", "agent/send", "Message", "w", brief="send", text=message)
    offer, label = (queued, "Add") if agent.queue else (more, "Queue Task")
    yield offer("queueTask", "agent/send", label, "n", brief="queue", text=task, queue=True)
    if queue := agent.queue:
        yield queued("editQueue", "agent/queue", "Edit", brief="queued tasks")
        if queue.stopped and all(each.kind is not FindingKind.CAP for each in agent.findings):
            # The next task may be one that was sent already.
            caution = f"{queue.reason or ''}\n\nNext: {queue.next}".strip()
            resume = partial(queued, caution=caution, resume=True)
            yield resume("resumeQueue", "agent/queue", "Resume Queue", "g")
    mode = agent.approval.mode
    following = _MODES[(_MODES.index(mode) + 1) % len(_MODES)]
    offer = _Offering("mode", agentId=agent.agent_id, mode=following.value)
    yield offer("setMode", "agent/configure", mode.title(), "m", brief="mode")


def _endings(agent: Snapshot) -> Iterator[Offer]:
    offer, cut_short = _Offering("more", agentId=agent.agent_id), None
    if running := agent.exit_code is None:
        where = f"in {agent.project.repository}, as PID {agent.pid}"
        cut_short = f"It runs {where}. Its turn will be cut short."
    caution = " ".join(filter(None, (cut_short, _REPEATS if agent.restart_repeats else None)))
    key = None if running else "r"
    yield offer("restart", "agent/restart", "Restart", key, caution=caution or None)
    to = TextInput("command", "A preset or a command to go on with")
    yield offer("handover", "agent/handover", "Hand Over", "H", text=to)
    if running:
        yield offer("kill", "agent/kill", "Kill", "x", caution=cut_short)
    else:
        yield offer("remove", "agent/remove", "Remove", "x")
