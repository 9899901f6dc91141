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
    "hooks": False,
    "keepAwake": False,
}
"""Short waits fit the story in under a minute. The stand-in takes no hooks, and needs no night."""
TEST = "test.sh"
FILES = {
    stand_in.NOTES: "Three weeks of plans, never committed.\n",
    TEST: f'read price < {stand_in.PRICE}; echo "Shipping costs $price, expected 0"; exit $price\n',
}
_LAST_TASK = 4


def tell(stage: Stage) -> None:
    for chapter in (_ask_a_person, _count_down, _hold, _recover, _check, _undo):
        chapter(stage)


def _ask_a_person(stage: Stage) -> None:
    stage.narrate("1/6 manual", "Unstuck reads the agent's screen, and says what it is doing.")
    stage.wait_until(lambda agent: agent["atInputBox"])
    stage.ask("agent/send", {"text": "Fix the failing checkout test."})
    prompt = _await_prompt(stage, "npm test")
    stage.invite("a", "approve it", "The agent asks, and in manual mode only you answer.")
    stage.ask("agent/approve", prompt)


def _count_down(stage: Stage) -> None:
    stage.narrate("2/6 auto", "Now in auto mode: a routine command gets a countdown, then one key.")
    stage.wait_until(
        lambda agent: agent["prompt"] is None or agent["prompt"]["subject"] != "npm test"
    )
    stage.ask("agent/configure", {"mode": "auto"})
    stage.await_action("approve", "countdown")


def _hold(stage: Stage) -> None:
    stage.wait_until(lambda agent: agent["activity"]["state"] != "waiting")
    stage.narrate("3/6 the guard", "A destructive command gets no countdown, in any mode.")
    prompt = _await_prompt(stage, "rm -rf ~/backups")
    stage.invite("d", "deny it", "The guard holds it for you, and says why.")
    stage.ask("agent/deny", prompt)
    stage.wait_until(lambda agent: agent["atInputBox"] and not agent["prompt"])


def _recover(stage: Stage) -> None:
    stage.narrate(
        "4/6 unattended", "The model's API fails. Unstuck backs off, then reminds the agent."
    )
    stage.ask("agent/configure", {"mode": "unattended"})
    stage.ask("agent/send", {"text": "Add it to the changelog."})
    stage.await_action("remind", "recovery")
    stage.wait_until(lambda agent: agent["attention"] == "done")


def _check(stage: Stage) -> None:
    stage.narrate("5/6 the check", "The agent says it is done. Your own check has the last word.")
    stage.ask("agent/send", {"text": "Make shipping free.", "verify": f"sh {TEST}"})
    stage.await_action("send", "check")
    stage.narrate("5/6 the check", "The check is red, so its last lines go back to the agent.")
    stage.wait_until(lambda agent: agent["check"] and agent["check"]["status"] == "passed")
    stage.narrate("5/6 the check", "Green. Only now is the task done, and may the next one start.")
    stage.linger(3)


def _undo(stage: Stage) -> None:
    stage.narrate("6/6 undo", "The guard trusts your own scripts, so each task can be undone.")
    stage.ask("agent/configure", {"config": {"countdownMs": 1000}})
    stage.ask("agent/send", {"text": "Tidy up."})
    stage.wait_until(lambda agent: agent["changes"] and agent["changes"]["task"] == _LAST_TASK)
    stage.invite("u", "undo the task", f"The script has deleted {stand_in.NOTES}.")
    stage.ask("agent/undo", {})
    stage.await_action("undo", "person")
    notes = Path(stage.agent["cwd"], stand_in.NOTES).read_text().strip()
    stage.narrate("6/6 undo", f'{stand_in.NOTES} is back: "{notes}"')


def _await_prompt(stage: Stage, subject: str) -> PromptParams:
    stage.wait_until(lambda agent: agent["prompt"] and agent["prompt"]["subject"] == subject)
    return {"agentId": stage.agent["agentId"], "promptId": pending_prompt(stage.agent)["id"]}
