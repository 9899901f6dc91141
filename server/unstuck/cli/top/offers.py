"""What each key of `top` would do for an agent as it is now."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from unstuck.cli.client.arguments import next_mode
from unstuck.cli.client.lookup import has_exited, id_of
from unstuck.cli.commands.restart import REPEATS
from unstuck.cli.drawing.wording import offers_a_choice

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Prompt, PromptParams, Snapshot


class Offer(NamedTuple):
    key: str
    label: str
    method: str
    params: Mapping[str, object]
    caution: str | None = None
    """If set, the key must be pressed twice, and this says why."""
    asks_for: str | None = None
    """The param that the person types first."""


TICK, VIEW = "tick", "view"
"""In place of a method, for what `top` does by itself."""


def offers_for(
    agent: Snapshot, *, prompt_is_whole: bool, ticked: Collection[str] = ()
) -> Iterator[Offer]:
    own = id_of(agent)
    if agent["prompt"]:
        yield from _answers(agent, agent["prompt"], prompt_is_whole, ticked)
    if agent["prompt"] or agent["answer"]:
        yield Offer("v", "view", VIEW, own)
    recommendation = agent["recommendation"]
    if recommendation and recommendation["action"] != "none":
        yield Offer("r", f"{recommendation['action']} now", "agent/recover", own)
    elif has_exited(agent):
        caution = REPEATS if agent["restartRepeats"] else None
        yield Offer("r", "restart", "agent/restart", own, caution)
    if agent["attention"] == "done":
        yield Offer("s", "seen", "agent/markSeen", own)
    if has_exited(agent):
        yield Offer("x", "remove", "agent/remove", own)
    else:
        mode = next_mode(agent["approval"]["mode"])
        yield Offer("m", "mode", "agent/configure", {**own, "mode": mode})
        yield Offer("x", "kill", "agent/kill", own, f"It ends {agent['name']}")


def _answers(
    agent: Snapshot, prompt: Prompt, prompt_is_whole: bool, ticked: Collection[str]
) -> Iterator[Offer]:
    pending: PromptParams = {"agentId": agent["agentId"], "promptId": prompt["id"]}
    caution = f"Held: {prompt['hold']}" if prompt["hold"] else None
    if not (caution or prompt_is_whole):
        caution = "Part of it is not shown"
    yield from _choices(prompt, pending, None if prompt["kind"] == "question" else caution, ticked)
    if prompt["canApprove"]:
        yield Offer("a", "approve", "agent/approve", pending, caution)
    yield Offer("d", "deny", "agent/deny", pending)
    if prompt["canDenyWithMessage"]:
        yield Offer("D", "deny, saying why", "agent/deny", pending, asks_for="message")
    if agent["approval"]["phase"] == "countdown":
        yield Offer("c", "cancel", "agent/cancelCountdown", pending)
    if prompt["canAllowHere"]:
        yield Offer("A", "allow here", "guard/allow", pending, "It passes in this project from now")


def _choices(
    prompt: Prompt, pending: PromptParams, caution: str | None, ticked: Collection[str]
) -> Iterator[Offer]:
    several, chosen = prompt["multiSelect"], {**pending, "optionIds": sorted(ticked)}
    for option in prompt["options"] if offers_a_choice(prompt) else ():
        key = option["id"]
        if key.isdigit() and len(key) == 1 and not option["takesText"]:
            pick = Offer(key, "pick", "agent/answer", {**pending, "optionIds": [key]}, caution)
            yield Offer(key, "tick", TICK, {}) if several else pick
    if ticked:
        yield Offer("s", "submit", "agent/answer", chosen)
    if prompt["acceptsText"]:
        yield Offer("t", "type an answer", "agent/answer", chosen, asks_for="text")
