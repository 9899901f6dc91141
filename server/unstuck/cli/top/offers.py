"""What each key of `top` would do for an agent as it is now."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from unstuck.cli.client.arguments import next_mode
from unstuck.cli.client.lookup import has_exited, id_of
from unstuck.cli.commands.restart import REPEATS

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Prompt, PromptParams, Snapshot


class Offer(NamedTuple):
    key: str
    label: str
    method: str
    params: Mapping[str, object]
    caution: str | None = None
    """If set, the key must be pressed twice, and this says why."""


def offers_for(agent: Snapshot, *, prompt_is_whole: bool) -> Iterator[Offer]:
    own = id_of(agent)
    if agent["prompt"]:
        yield from _answers(agent, agent["prompt"], prompt_is_whole)
    recommendation = agent["recommendation"]
    if recommendation and recommendation["action"] != "none":
        yield Offer("r", f"{recommendation['action']} now", "agent/recover", own)
    elif has_exited(agent):
        caution = REPEATS if agent.get("restartRepeats") else None
        yield Offer("r", "restart", "agent/restart", own, caution)
    if agent["attention"] == "done":
        yield Offer("s", "seen", "agent/markSeen", own)
    if has_exited(agent):
        yield Offer("x", "remove", "agent/remove", own)
    else:
        mode = next_mode(agent["approval"]["mode"])
        yield Offer("m", "mode", "agent/configure", {**own, "mode": mode})
        yield Offer("x", "kill", "agent/kill", own, f"It ends {agent['name']}")


def _answers(agent: Snapshot, prompt: Prompt, prompt_is_whole: bool) -> Iterator[Offer]:
    pending: PromptParams = {"agentId": agent["agentId"], "promptId": prompt["id"]}
    caution = f"Held: {prompt['hold']}" if prompt["hold"] else None
    if not (caution or prompt_is_whole):
        caution = "Part of it is not shown"
    # An older server does not say, and refuses what it can't approve.
    if prompt.get("canApprove", True):
        yield Offer("a", "approve", "agent/approve", pending, caution)
    yield Offer("d", "deny", "agent/deny", pending)
    if agent["approval"]["phase"] == "countdown":
        yield Offer("c", "cancel", "agent/cancelCountdown", pending)
    if prompt["canAllowHere"]:
        yield Offer("A", "allow here", "guard/allow", pending, "It passes in this project from now")
