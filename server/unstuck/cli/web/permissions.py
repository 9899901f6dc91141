"""What a browser may do. It names an offer, and never gives a method or params of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import frozen

from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Offer, Snapshot

_ALWAYS = (
    *("deny", "denyWithReason", "cancelCountdown", "markSeen"),
    *("interrupt", "resumeQueue", "reviewChanges"),
)


@frozen
class Tap:
    """A press of one of a card's buttons."""

    generation: int
    """The keeper's pid when the card was drawn. Another keeper gives the same ids to others."""
    agent_id: str
    offer_id: str
    prompt_id: str | None = None
    text: str | None = None
    option_ids: tuple[str, ...] | None = None
    confirmed: bool = False
    """This is the second tap, made after the offer's caution was shown."""


def for_a_browser(agent: Snapshot) -> Snapshot:
    return {**agent, "offers": [each for each in agent["offers"] if _is_allowed(each, agent)]}


def request_for(tap: Tap, agent: Snapshot) -> tuple[str, dict[str, Any]]:
    """The method and params that a tap stands for, given the agent as it is now."""
    prompt = agent["prompt"]
    if tap.prompt_id is not None and (prompt is None or prompt["id"] != tap.prompt_id):
        raise UnstuckError(Code.NO_SUCH_PROMPT, "That prompt has gone. Nothing was done")
    offer = next((it for it in for_a_browser(agent)["offers"] if it["id"] == tap.offer_id), None)
    if offer is None:
        raise UnstuckError(Code.INVALID_REQUEST, "That can't be done from here. Nothing was done")
    params: dict[str, Any] = dict(offer["params"])
    if params.get("promptId", tap.prompt_id) != tap.prompt_id:
        raise UnstuckError(Code.INVALID_PARAMS, "An answer must name its prompt")
    if offer["caution"] and not tap.confirmed:
        raise UnstuckError(Code.INVALID_REQUEST, f"This takes a second tap. {offer['caution']}")
    if offer["text"]:
        params[offer["text"]["param"]] = _plain_message(tap.text or "", agent)
    if tap.option_ids and prompt and prompt["multiSelect"] and offer["method"] == "agent/answer":
        params["optionIds"] = tap.option_ids
    return offer["method"], params


def _is_allowed(offer: Offer, agent: Snapshot) -> bool:
    if offer["id"] in _ALWAYS:
        return True
    prompt, is_cli = agent["prompt"], agent["cliType"] != "other"
    if offer["id"] == "queueTask":
        # Another program, such as a shell, would run the text.
        return is_cli
    if prompt is None or offer["method"] not in ("agent/approve", "agent/answer"):
        return False
    if offer["id"] in ("answer", "submit"):
        # Anywhere else, an answer's text would be keys for whatever program reads them.
        return prompt["kind"] in ("question", "plan") and is_cli
    if prompt["kind"] == "question":
        return True
    # A plain "Yes" in a CLI's unknown dialog may change one of its settings.
    is_lasting = prompt["kind"] == "trust" or (prompt["kind"] == "other" and is_cli)
    # Approve allows once. Any other option may allow for good, or raise the CLI's own mode.
    return offer["id"] == "approve" and not is_lasting


def _plain_message(text: str, agent: Snapshot) -> str:
    """A command such as /permissions, or a shell line, would get round these limits."""
    shown = "".join(char for char in text if char.isprintable()).lstrip()
    if not shown:
        raise UnstuckError(Code.INVALID_PARAMS, "The text is empty")
    if sign := next(filter(shown.startswith, agent["commandSigns"]), None):
        cause = f"The agent would take a text that starts with {sign} for a command"
        raise UnstuckError(Code.INVALID_PARAMS, f"{cause}. Start it with a word")
    return text
