"""What the demo does, as any client would do it. All that it shows comes from the server."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.client.lookup import pending_prompt
from unstuck.cli.demo import stand_in
from unstuck.cli.demo.stage import Stage

if TYPE_CHECKING:
    from unstuck.cli.client.wire import PromptParams, Settings

SETTINGS: Settings = {
    "hysteresisMs": 300,
    "countdownMs": 3000,
    "recoveryBackoffMs": 3000,
    "checkpoints": True,
}
"""The waits are short, so that the story fits in under a minute."""


def tell(stage: Stage) -> None:
    for chapter in (_ask_a_person, _count_down, _hold, _recover, _undo):
        chapter(stage)


def _ask_a_person(stage: Stage) -> None:
    stage.narrate("1/5 manual", "Unstuck reads the agent's screen, and says what it is doing.")
    stage.wait_until(lambda agent: agent["atInputBox"])
    stage.ask("agent/send", {"text": "Fix the failing checkout test."})
    prompt = _await_prompt(stage, "npm test")
    stage.invite("a", "approve it", "The agent asks, and in manual mode only you answer.")
    stage.ask("agent/approve", prompt)


def _count_down(stage: Stage) -> None:
    stage.narrate("2/5 auto", "Now in auto mode: a routine command gets a countdown, then one key.")
    stage.wait_until(
        lambda agent: agent["prompt"] is None or agent["prompt"]["subject"] != "npm test"
    )
    stage.ask("agent/configure", {"mode": "auto"})
    stage.await_action("approve", "countdown")


def _hold(stage: Stage) -> None:
    stage.wait_until(lambda agent: agent["activity"]["state"] != "waiting")
    stage.narrate("3/5 the guard", "A destructive command gets no countdown, in any mode.")
    prompt = _await_prompt(stage, "rm -rf ~/backups")
    stage.invite("d", "deny it", "The guard holds it for you, and says why.")
    stage.ask("agent/deny", prompt)
    stage.wait_until(lambda agent: agent["atInputBox"] and not agent["prompt"])


def _recover(stage: Stage) -> None:
    stage.narrate(
        "4/5 unattended", "The model's API fails. Unstuck backs off, then reminds the agent."
    )
    stage.ask("agent/configure", {"mode": "unattended"})
    stage.ask("agent/send", {"text": "Add it to the changelog."})
    stage.await_action("remind", "recovery")
    stage.wait_until(lambda agent: agent["attention"] == "done")


def _undo(stage: Stage) -> None:
    stage.narrate("5/5 undo", "The guard can't see inside a script, so each turn is saved.")
    stage.ask("agent/configure", {"config": {"countdownMs": 1000}})
    stage.ask("agent/send", {"text": "Tidy up."})
    stage.wait_until(lambda agent: agent["changes"] and agent["changes"]["files"])
    stage.invite("u", "undo the turn", f"The script has deleted {stand_in.NOTES}.")
    stage.ask("agent/undo", {})
    stage.await_action("undo", "person")
    notes = Path(stage.agent["cwd"], stand_in.NOTES).read_text().strip()
    stage.narrate("5/5 undo", f'{stand_in.NOTES} is back: "{notes}"')


def _await_prompt(stage: Stage, subject: str) -> PromptParams:
    stage.wait_until(lambda agent: agent["prompt"] and agent["prompt"]["subject"] == subject)
    return {"agentId": stage.agent["agentId"], "promptId": pending_prompt(stage.agent)["id"]}
