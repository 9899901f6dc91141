"""On each real CLI with hooks, the figures are those that the scripted model reported."""

import json
import re

import pytest

from tests.agentlab import claude, opencode
from tests.agentlab.model import Hang, Say, Tool, UsageLimit, Window
from tests.cli.sandbox import Sandbox
from tests.live.test_busy_stalls import COMMANDS
from tests.live.test_guarded_calls import shell
from tests.support.client import until
from tests.support.live import real_cli
from tests.support.servers import follow

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

CONFIG = {"countdownMs": 0, "hysteresisMs": 300, "allowTools": [".*"], "checkpoints": False}
JOB = {"description": "Count the stock", "prompt": "Count the stock"}
SUBAGENTS = {
    "claude": [Tool("Agent", JOB | {"subagent_type": "general-purpose"})],
    "codex": [Tool("collaboration.spawn_agent", {"task_name": "count", "message": "Count"})],
    "gemini": [
        Tool("invoke_agent", {"agent_name": "generalist", "prompt": "Count"}),
        Tool("complete_task", {"result": {"response": "Five"}}),
    ],
    "opencode": [Tool("task", JOB | {"subagent_type": "general"})],
    "copilot": [Tool("task", JOB | {"agent_type": "general-purpose", "name": "count"})],
    "qwen": [Tool("agent", JOB | {"subagent_type": "general-purpose", "run_in_background": False})],
}
SUMMARY = Say("<state_snapshot>The shop is tidy.</state_snapshot>", 10_000)
COMPACTED = r"(?i)compacted|compressed from|compaction completed|compaction · .* · \d"
FIGURES = ("inputTokens", "cachedTokens", "outputTokens")


def reported(spent):
    """Titles and routing are in no CLI's records."""
    rows = [(each.fresh, each.cached, each.output) for each in spent if each.scripted]
    return [sum(column) for column in zip(*rows, strict=True)]


def figures(usage):
    return usage and [usage[name] for name in FIGURES]


def spend(lab, agent, text, *replies, requests):
    """`requests` is the least that the message causes."""
    first, asked = len(lab.model.spent), len(lab.model.requests)
    for reply in replies:
        lab.model.reply(reply)
    agent.call("send", text=text)
    until(lambda: len(lab.model.requests) >= asked + requests, "the requests")
    agent.call("wait", until=["done"], timeoutMs=60_000)
    until_the_total_is_right(lab, agent)
    return lab.model.spent[first:]


def compact(lab, agent):
    first = len(lab.model.spent)
    if lab.cli == "opencode":
        # Pasted, its command would be a message.
        agent.call("input", data="\x18")
        agent.call("input", data="c")
    else:
        lab.model.reply(SUMMARY)
        agent.call("send", text="/compress" if lab.cli in ("gemini", "qwen") else "/compact")
    until(lambda: re.search(COMPACTED, agent.screen()), "the compaction")
    assert lab.model.spent[first:]
    for each in lab.model.spent[first:]:
        # Gemini CLI keeps no record of what a compaction takes.
        each.scripted = lab.cli != "gemini"
    until_the_total_is_right(lab, agent)


def until_the_total_is_right(lab, agent):
    def is_right(now):
        at_rest = now["activity"]["state"] == "waiting"
        return at_rest and figures(now["usage"]) == reported(lab.model.spent)

    agent.until(is_right, "the total")


def claudes_own_cost(lab):
    [transcript] = (lab.root / "home/.claude/projects").glob("*/*.jsonl")
    records = map(json.loads, transcript.read_text().splitlines())
    return [each["totalCostUSD"] for each in records if each["type"] == "cost-state"][-1]


def check_a_cap_and_a_limit(lab, agent):
    now = agent.call("snapshot")
    windows = [(it["name"], it["usedPercent"], it["resetsAt"]) for it in now["quota"]["windows"]]
    short, long = (each.resets_at * 1000 for each in lab.model.quota)
    assert windows == [("5-hour", 42, short), ("weekly", 7, long)]

    cap = now["usage"]["inputTokens"] + now["usage"]["outputTokens"] + 1
    agent.call("configure", mode="unattended", config={"maxTokens": cap})
    lab.model.reply(shell(lab, "true"))
    lab.model.reply(Hang(60))
    agent.call("send", text="Spend more")
    agent.call("send", text="Meet the limit", queue=True)
    agent.until_action("escalate")
    now = agent.until(lambda now: now["queue"]["stopped"] and now["attention"] == "stalled")
    assert f"its cap of {cap:,} tokens" in now["health"]["reason"]

    # The interrupt may have come before the request that was to hang.
    lab.model.drop_replies()
    lab.model.reply(Say("Finished."))
    lab.model.reply(UsageLimit(resets_in_s=4321))
    agent.call("configure", config={"maxTokens": None})

    def waits_until_the_exact_reset(now):
        full = [it["resetsAt"] for it in now["quota"]["windows"] if it["usedPercent"] == 100]
        return now["recommendation"] and [now["recommendation"]["resetAt"]] == full

    agent.until(waits_until_the_exact_reset)
    outcomes = [turn["outcome"] for turn in agent.call("turns")["turns"]]
    assert outcomes[-3:-1] == ["interrupted", "done"]


@pytest.mark.parametrize("cli", COMMANDS)
def test_usage_through_a_subagent_a_compaction_a_restart_and_a_reload(cli):
    with real_cli(cli) as lab:
        lab.model.quota = [Window(42, 3600), Window(7, 86_400)]
        if cli == "claude":
            claude.subscribe(lab.root / "home", lab.env)
        with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
            agent = sandbox.client().spawn(*COMMANDS[cli], mode="auto", config=CONFIG)
            assert agent.until(lambda now: now["atInputBox"], seconds=120)["usage"] is None
            spend(lab, agent, "Count the stock", *SUBAGENTS[cli], requests=3)
            compact(lab, agent)

            agent.call("restart")
            agent.until(lambda now: now["atInputBox"] and now["pid"] != agent.pid, seconds=120)
            sandbox.out("reload")
            agent = follow(agent, sandbox.client())
            last = spend(lab, agent, "Look again", shell(lab, "true"), requests=2)

            turns, total = agent.call("turns")["turns"], agent.call("snapshot")["usage"]
            assert figures(turns[-1]["usage"]) == reported(last)
            assert figures(sandbox.json("report")["agents"][0]["usage"]) == figures(total)
            if cli in ("claude", "codex"):
                check_a_cap_and_a_limit(lab, agent)
            if cli == "claude":
                cost = agent.call("kill")["usage"]["costUsd"]
                assert cost == pytest.approx(claudes_own_cost(lab))
            elif cli == "opencode":
                prices = zip(figures(total), opencode.PRICES.values(), strict=True)
                assert total["costUsd"] == pytest.approx(sum(n * each for n, each in prices) / 1e6)
            else:
                assert total["costUsd"] is None
