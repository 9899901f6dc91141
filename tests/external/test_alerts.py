import asyncio
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.external.snapshots import snapshot
from unstuck.agents.stored.records import attention_reason
from unstuck.config.file import load_config
from unstuck.errors import FileError
from unstuck.external import alerts
from unstuck.external.alerts import Alerts
from unstuck.process.identity import identity_of
from unstuck.session.summaries import summarised
from unstuck.settings import Settings
from unstuck.shapes import Attention, PromptKind, State, Step
from unstuck.shapes.prompts import Prompt
from unstuck.shapes.snapshot import Recommendation
from unstuck.store.web_address import WebAddress, WebAddressStore


@pytest.fixture(autouse=True)
def config(home, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(home))
    home.mkdir()
    return home / "config.toml"


@pytest.fixture
def env(tmp_path):
    """Notifiers that write down their arguments, one to a line."""
    for name in ("notify-send", "osascript"):
        program = tmp_path / name
        program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
        program.chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}", "OUT": str(tmp_path / "alert")}


SAVE = ("sh", "-c", 'cat > "$OUT"')


async def test_the_command_gets_versioned_json_without_secrets(env, tmp_path):
    subject = "TOKEN=abc123 rm -rf ~"
    prompt = Prompt(
        "p1", PromptKind.COMMAND, subject, False, subject, 3, (), "deletes", True, False, True
    )
    prompt = summarised(prompt, (), "/srv")
    held = snapshot(
        State.ERROR,
        error="password: abc123",
        attention=Attention.PROMPT,
        prompt=prompt,
        answer="secret=abc123",
        command=("claude", "--token", "abc123"),
        recommendation=Recommendation(Step.ESCALATE, "api_key=abc123", "rules", None, 5),
    )
    await Alerts().send(held, f"Held: {subject}", Settings(alert_command=SAVE), env)
    text = (tmp_path / "alert").read_text()
    assert "abc123" not in text
    alert = json.loads(text)
    assert alert.pop("timestamp") > 0
    assert alert == {
        "version": 1,
        "title": "Unstuck: shop needs an answer",
        "reason": "Held: TOKEN=[masked] rm -rf ~",
        "link": None,
        "agentId": "a1",
        "name": "shop",
        "cliType": "claude",
        "cwd": "/home/ada/shop",
        "branch": "main",
        "state": "error",
        "attention": "prompt",
        "mode": "auto",
        "error": "password: [masked]",
        "exitCode": None,
        "answer": "secret=[masked]",
        "check": None,
        "prompt": {
            "id": "p1",
            "kind": "command",
            "subject": "TOKEN=[masked] rm -rf ~",
            "summary": "TOKEN=[masked] rm -rf ~",
            "hold": "deletes",
        },
        "recommendation": {"action": "escalate", "reason": "api_key=[masked]", "resetAt": 5},
    }
    assert not list(tmp_path.glob("*.arguments"))


@pytest.mark.parametrize(
    ("platform", "program", "body"),
    [
        ("linux", "notify-send", r'-u &lt;b&gt;" &amp; $(id) \\074'),
        ("darwin", "osascript", r'-u <b>" & $(id) \074'),
    ],
)
async def test_an_agents_text_stays_text(env, tmp_path, monkeypatch, platform, program, body):
    monkeypatch.setattr(sys, "platform", platform)
    reason = '-u\n<b>" & $(id)\x1b\0 \\074'
    await Alerts().send(snapshot(name="--x\a"), reason, Settings(desktop_alerts=True), env)
    *options, marker, title, text = (tmp_path / f"{program}.arguments").read_text().splitlines()
    assert (marker, title, text) == ("--", "Unstuck: --x needs you", body)
    assert "$(id)" not in "".join(options)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("no-such-program",), "could not start"),
        (("a\0b",), "could not start"),
        (("sh", "-c", "echo no route >&2; exit 1"), "no route"),
    ],
)
async def test_a_failure_is_logged_and_stops_no_other_alert(env, tmp_path, caplog, command, cause):
    await Alerts().send(
        snapshot(), "Why", Settings(desktop_alerts=True, alert_command=command), env
    )
    assert cause in caplog.text
    assert len(list(tmp_path.glob("*.arguments"))) == 1


async def test_a_command_that_hangs_is_given_up(env, monkeypatch, caplog):
    monkeypatch.setattr(alerts, "TIMEOUT_MS", 100)
    await Alerts().send(snapshot(), "Why", Settings(alert_command=("sleep", "600")), env)
    assert "the alert through sleep failed: no answer in 0.1 s" in caplog.text


async def test_the_reason_for_a_password_prompt_is_not_masked(env, tmp_path):
    hold = "It asks for a secret"
    prompt = Prompt(
        "p1", PromptKind.SECRET, None, False, "Password:", 3, (), hold, False, False, False
    )
    prompt = summarised(prompt, (), "/srv")
    prompting = snapshot(State.WAITING, attention=Attention.PROMPT, prompt=prompt)
    await Alerts().send(prompting, attention_reason(prompting), Settings(alert_command=SAVE), env)
    assert json.loads((tmp_path / "alert").read_text())["reason"] == f"Password ({hold})"


async def test_of_an_agents_waiting_alerts_only_the_latest_is_sent(env, tmp_path, monkeypatch):
    monkeypatch.setattr(alerts, "RUNNING_AT_ONCE", 1)
    script = 'until [ -e "$OUT.go" ]; do sleep 0.01; done; cat >> "$OUT"'
    sender, settings = Alerts(), Settings(alert_command=("sh", "-c", script))
    sent = [asyncio.create_task(sender.send(snapshot(), each, settings, env)) for each in "abcd"]
    # All four join the queue in the same pass of the loop.
    while not sender.is_sending:
        await asyncio.sleep(0)
    (tmp_path / "alert.go").touch()
    await asyncio.gather(*sent)
    lines = (tmp_path / "alert").read_text().splitlines()
    assert [json.loads(line)["reason"] for line in lines] == ["a", "d"]


async def test_a_url_is_tried_again_with_the_cards_link_and_never_logged(
    config, caplog, monkeypatch
):
    received = []

    class FailsOnce(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(503 if len(received) == 1 else 200)
            self.end_headers()

    monkeypatch.setattr(alerts, "RETRY_AFTER_S", (0, 0))
    page = WebAddress("https://box.example/", 1, identity_of(os.getpid()))
    WebAddressStore(config.parent).publish(page)
    with HTTPServer(("127.0.0.1", 0), FailsOnce) as service:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        urls = [f"json://127.0.0.1:{service.server_port}/hush", "nosuch://hush"]
        config.write_text(f"alertUrls = {json.dumps(urls)}")
        sender = Alerts()
        config.write_text("half saved =")
        await sender.send(snapshot(State.ERROR), "token=abc123 <b>", Settings(), {})
        service.shutdown()
    assert [each["message"] for each in received] == [
        "token=[masked] <b>\nhttps://box.example/#agent=a1"
    ] * 2
    assert sorted(record.getMessage() for record in caplog.records) == [
        "the alert through alertUrls[0] failed: JSON answered 503",
        "the alert through alertUrls[1] failed: Apprise does not know this URL",
    ]


@pytest.mark.parametrize("value", ['"ntfy://hush"', '[{url = "ntfy://hush"}]', '["ntfy.sh/hush"]'])
def test_the_error_for_a_wrong_url_does_not_quote_it(config, value):
    config.write_text(f"alertUrls = {value}")
    with pytest.raises(FileError, match=r"line 1: alertUrls.*must be") as raised:
        load_config()
    assert "hush" not in str(raised.value)
