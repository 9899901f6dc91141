"""Usage, quota and caps from the command line, with a stand-in for Claude Code."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.client import until
from unstuck.agents.hooks import AgentHooks
from unstuck.agents.starting.launch import Caller, prepare
from unstuck.core.spending import Cap
from unstuck.wire.messages import SpawnParams

SPENDER = Path(__file__).parents[1] / "support/spender.py"


def test_a_capped_agent_through_its_queue_a_stop_and_a_resume(own_sandbox, tmp_path):
    sandbox, claude = own_sandbox, tmp_path / "claude"
    sandbox.configure("hysteresisMs = 0\ncheckpoints = false\n")
    claude.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{SPENDER}" "$@"\n')
    claude.chmod(0o755)
    sandbox.out("run", "-d", "--max-tokens", "1k", "--", str(claude))
    for text in ("spend 990", "spend 2000"):
        sandbox.out("send", "--queue", "claude", text)
    client = sandbox.client()

    def agent():
        return client.call("agent/list")["agents"][0]

    until(lambda: agent()["attention"] == "stalled" and agent()["activity"]["state"] == "waiting")
    listed = sandbox.out("ls")
    assert "1,000 · $0.25" in listed and "its cap of 1,000 tokens" in listed
    assert listed.count("claude quota  weekly 42%, resets ") == 1
    metrics = client.call("server/metrics")["text"]
    assert 'unstuck_tokens_total{cli="claude",kind="cached"} 7000.0' in metrics

    sandbox.out("stop")
    assert "its cap of 1,000 tokens" in sandbox.run("resume").stderr
    client = sandbox.client()
    assert (agent()["queue"]["length"], agent()["queue"]["stopped"]) == (1, True)
    assert "Stops at $3.00." in sandbox.out("cap", "claude", "--max-tokens=off", "--max-cost-usd=3")
    until(lambda: agent()["attention"] == "done")
    total = {"inputTokens": 2990, "cachedTokens": 14_000, "outputTokens": 20, "costUsd": 0.5}
    assert agent()["usage"] == total
    [task] = client.call("agent/turns", agentId=agent()["agentId"], limit=1)["tasks"]
    assert task["usage"]["inputTokens"] == 2000
    report = sandbox.out("report")
    assert "Used  3,010 tokens · $0.50 (2,990 in, 20 out, 14,000 cached)" in report
    assert report.count("claude quota") == 1 and "Nothing needs you" in report


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--max-tokens 5 -- sh", "`maxTokens` can't be measured, since only a known CLI"),
        ("--max-cost-usd 5 -- codex", "Codex reports no cost"),
        ("--max-quota-percent 5 -- gemini", "Gemini CLI reports no quota"),
        ("--max-tokens 5 -- claude --bare", "`--bare` turns them off"),
        ('--max-cost-usd 5 -- claude --managed-settings {"disableSideloadFlags":true}', "a policy"),
        ("--max-quota-percent 101 -- claude", "must be at most 100"),
        ("--max-cost-usd 80% -- claude", "'80%' is not a number above 0"),
        ("--max-tokens 0 -- claude", "'0' is not a number above 0"),
    ],
)
def test_a_cap_that_cannot_be_kept_is_refused(sandbox, words, cause):
    result = sandbox.run("run", "-d", *words.split())
    assert result.returncode != 0 and cause in result.stderr


def package(version):
    return json.dumps({"name": "@anthropic-ai/claude-code", "version": version})


KEY = "env ANTHROPIC_API_KEY=made-up claude"
APPROVED = {".claude.json": '{"customApiKeyResponses": {"approved": ["made-up"]}}'}
OWN_KEY = {".claude/settings.json": '{"env": {"ANTHROPIC_API_KEY": ""}}'}
CLAUDE, NO_HOOKS = ".claude/settings.json", '{"disableAllHooks": true}'
LAB = {"npm": "a", "models": {"free": {}, "priced": {"cost": {"input": 1}}}}
OWN_MODELS = {"opencode.json": json.dumps({"provider": {"lab": LAB}})}
CODEX_OFF = {".codex/config.toml": "[features]\nhooks = false"}
CODEX_KEY = {".codex/auth.json": '{"OPENAI_API_KEY": "made-up", "tokens": null}'}


@pytest.mark.parametrize(
    ("command", "files", "refused"),
    [
        ("claude", {"package.json": package("2.1.99")}, [Cap.COST, Cap.QUOTA]),
        ("claude", {"package.json": package("2.1.1000")}, []),
        ("claude", {"package.json": '{"name": "shop", "version": "1.0.0"}'}, []),
        ("npx @anthropic-ai/claude-code@2.1.200", {}, [Cap.COST, Cap.QUOTA]),
        ("env CLAUDE_CODE_USE_BEDROCK=1 claude", {}, [Cap.QUOTA]),
        ("env CLAUDE_CODE_USE_BEDROCK=0 claude", {}, []),
        ("env ANTHROPIC_AUTH_TOKEN=made-up claude", {}, [Cap.QUOTA]),
        (KEY, APPROVED, [Cap.QUOTA]),
        (f"{KEY} -p Hello", {}, [Cap.QUOTA]),
        (KEY, {}, []),
        (KEY, APPROVED | OWN_KEY, []),
        ("claude", {CLAUDE: '{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}'}, [Cap.QUOTA]),
        ("claude", {CLAUDE: '{"apiKeyHelper": "pass anthropic"}'}, [Cap.QUOTA]),
        ("claude", {CLAUDE: NO_HOOKS}, list(Cap)),
        ('claude --settings {"disableAllHooks":false}', {CLAUDE: NO_HOOKS}, []),
        ("qwen", {".qwen/settings.json": NO_HOOKS}, list(Cap)),
        ("env OPENCODE_CONFIG_CONTENT=nonsense opencode", {}, list(Cap)),
        ("opencode -m lab/free", OWN_MODELS, [Cap.COST]),
        ("opencode -m lab/priced", OWN_MODELS, []),
        ("opencode -m lab/free", OWN_MODELS | {".cache/opencode/models.json": '{"lab":{}}'}, []),
        ("codex --oss", {}, [Cap.QUOTA]),
        ("codex", CODEX_OFF, [Cap.TOKENS, Cap.QUOTA]),
        ("codex --enable hooks", CODEX_OFF, []),
        ("codex", CODEX_KEY, [Cap.QUOTA]),
        ("codex", CODEX_KEY | {".codex/config.toml": 'model_provider = "relay"'}, []),
        ("codex", {".codex/auth.json": '{"OPENAI_API_KEY": "made-up", "tokens": {"a": 1}}'}, []),
    ],
)
def test_a_launch_tells_what_it_is_sure_not_to_report(
    tmp_path, monkeypatch, command, files, refused
):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path / "state"))
    for name, text in (files | {"bin/claude": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/claude").chmod(0o755)
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path / "bin")}
    hooks = AgentHooks(prepare(SpawnParams(tuple(command.split())), Caller(str(tmp_path), env)))
    caps = [Cap.TOKENS, Cap.QUOTA] if command.startswith("codex") else Cap
    assert [cap for cap in caps if hooks.why_unmeasured(cap)] == refused
