"""What a person can do about an agent now, and what they should know, worded for all clients."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from unstuck.shapes import Attention, Notice, Offer, Phase, Prompt, PromptKind, Snapshot, Step

_STEPS = {
    Step.REMIND: Offer("agent/recover", "Remind Now", "remind now"),
    Step.RESTART: Offer("agent/recover", "Restart Now", "restart now"),
    Step.ESCALATE: Offer("agent/recover", "Raise Alerts", "escalate now"),
}
_REPEATS = "A restart runs its command again, which may repeat work."


def with_offers_and_notices(agent: Snapshot) -> Snapshot:
    answers = _answers(agent, agent.prompt) if agent.prompt else ()
    return evolve(agent, offers=(*answers, *_steps(agent)), notices=tuple(_notices(agent)))


def _answers(agent: Snapshot, prompt: Prompt) -> Iterator[Offer]:
    if prompt.can_approve:
        yield Offer("agent/approve", "Approve", "approve", _why_look_first(prompt))
    yield Offer("agent/deny", "Deny", "deny")
    if agent.approval.phase is Phase.COUNTDOWN:
        yield Offer("agent/cancelCountdown", "Cancel", "cancel")
    if prompt.can_allow_here:
        what = "tool, with any arguments," if prompt.kind is PromptKind.TOOL else "command"
        caution = f"The guard then passes this {what} for every agent in this project."
        yield Offer("guard/allow", "Always Allow Here", "allow here", caution)


def _why_look_first(prompt: Prompt) -> str | None:
    if prompt.hold:
        return f"Held: {prompt.hold}"
    if prompt.truncated or prompt.kind is PromptKind.PLAN:
        return "Its summary does not show all of it."
    return None


def _steps(agent: Snapshot) -> Iterator[Offer]:
    if agent.recommendation and agent.recommendation.action in _STEPS:
        yield _STEPS[agent.recommendation.action]
    if agent.attention is Attention.DONE:
        yield Offer("agent/markSeen", "Mark as Seen", "seen")
    cut_short = None
    if agent.exit_code is None:
        where = f"in {agent.project.repository}, as PID {agent.pid}"
        cut_short = f"It runs {where}. Its turn will be cut short."
    cautions = filter(None, (cut_short, _REPEATS if agent.restart_repeats else None))
    yield Offer("agent/restart", "Restart", "restart", " ".join(cautions) or None)
    if agent.exit_code is None:
        yield Offer("agent/kill", "Kill", "kill", cut_short)
    else:
        yield Offer("agent/remove", "Remove", "remove")


def _notices(agent: Snapshot) -> Iterator[Notice]:
    notices = {
        "guard not in effect": agent.approval.notice,
        "config.toml has an error": agent.config_notice,
        "no hooks": agent.foreground_notice or agent.hooks_notice,
        "another agent works in this folder": agent.folder_notice,
        "undo is limited": agent.checkpoint_notice,
    }
    return (Notice(text, brief) for brief, text in notices.items() if text)
