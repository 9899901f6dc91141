"""An entry of the audit log."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes import Actor

RECOVERY_STEPS = (
    *("background", "interrupt", "remind", "handover", "restart"),
    *("dismiss", "repaint", "enter"),
)
"""The actions that try to get an agent going."""


@frozen
class Action:
    """An answer or a recovery step. Ordinary typing is not an action."""

    agent_id: str
    """The agent. Ids start again in each server, so the log also has `run`."""
    timestamp: int
    """When."""
    actor: Actor
    """Who or what acted."""
    action: str
    """An open list: `approve`, `deny`, `answer`, `select`, `force`, `dismiss`, `enter`,
    `repaint`, `learn`, `allow`, `interrupt`, `background`, `remind`, `restart`, `escalate`,
    `handover`, `fallback`, `mode`, `undo`, `land`, `discard`, and `send` for a failed check or a
    queued task, whose text is left out."""
    keys: str
    """What was typed. Empty when nothing was."""
    prompt_id: str | None
    """The prompt that it answers."""
    subject: str | None
    """That prompt's command, path or question."""
    reason: str
    """Why."""
    name: str
    """The agent's name."""
    run: str
    """Tells this agent from one with the same id in another server."""
    paths: tuple[str, ...] = ()
    """Every file that the prompt would change or read, as far as is known."""
    device: str | None = None
    """The browser from which a person asked for it, as `unstuck web` has paired it."""
