import asyncio
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.external.snapshots import snapshot
from unstuck.errors import UnstuckError
from unstuck.external.metrics import Meters, serve_metrics
from unstuck.shapes import Actor, Attention, PromptKind, State
from unstuck.shapes.actions import Action


def series(metrics):
    families = text_string_to_metric_families(metrics.text())
    return {
        " ".join([sample.name.removeprefix("unstuck_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def check(metrics, expected):
    assert {name: value for name, value in series(metrics).items() if value} == expected


def test_time_is_counted_once_and_up_to_the_scrape():
    metrics = Meters(lambda: 10_000)
    metrics.observe(snapshot(State.THINKING), 0)
    metrics.observe(snapshot(State.THINKING), 1000)
    metrics.observe(snapshot(State.WAITING), 3000)
    metrics.observe(snapshot(State.WAITING, attention=Attention.PROMPT), 4000)
    metrics.observe(snapshot(State.IDLE, agent_id="a2", attention=Attention.DONE), 8000)
    expected = {
        "agents claude waiting": 1,
        "agents claude idle": 1,
        "state_seconds_total claude thinking": 3,
        "state_seconds_total claude waiting": 7,
        "state_seconds_total claude idle": 2,
        "blocked_seconds_total claude prompt": 6,
        "transitions_total claude waiting": 1,
    }
    check(metrics, expected)
    check(metrics, expected)


def test_a_forgotten_agent_keeps_its_time_and_adds_no_more():
    metrics = Meters(lambda: 60_000)
    metrics.observe(snapshot(State.THINKING, cli_type="my-own"), 0)
    metrics.forget("a1", 2000)
    metrics.forget("unknown", 3000)
    check(metrics, {"state_seconds_total other thinking": 2})


def test_no_agent_adds_a_series(caplog):
    metrics = Meters()
    before = series(metrics).keys()
    for number in range(20):
        metrics.observe(snapshot(agent_id=f"a{number}", cli_type=f"cli{number}"), 0)
    metrics.count_analyzer_call("shop")
    assert "has no series" in caplog.text
    assert series(metrics).keys() == before


def test_events():
    metrics = Meters()
    for actor, action in (
        (Actor.RECOVERY, "remind"),
        (Actor.PERSON, "restart"),
        (Actor.COUNTDOWN, "approve"),
    ):
        metrics.count_action(Action("a1", 0, actor, action, "", None, None, "", "shop", "r"))
    metrics.count_prompt(PromptKind.EDIT, "denied")
    metrics.count_analyzer_call("over_budget")
    metrics.observe_detection(1.0)
    metrics.observe_detection(3.0)
    check(
        metrics,
        {
            "recovery_steps_total automation remind": 1,
            "recovery_steps_total person restart": 1,
            "prompts_total edit denied": 1,
            "analyzer_calls_total over_budget": 1,
            "detection_latency_seconds_bucket 1.0": 1,
            "detection_latency_seconds_bucket 2.5": 1,
            "detection_latency_seconds_bucket +Inf": 2,
            "detection_latency_seconds_count": 2,
            "detection_latency_seconds_sum": 4,
        },
    )


def test_the_library_is_not_loaded_before_it_is_needed():
    code = "import sys, unstuck.external.metrics as m; m.Meters(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "unstuck.external.metrics" in loaded
    assert "prometheus_client" not in loaded


@pytest.fixture
async def address():
    metrics = Meters()
    metrics.observe(snapshot(State.ERROR, attention=Attention.ERROR), 0)
    metrics.observe_detection(0.02)
    async with await serve_metrics(metrics, 0) as server:
        [listener] = server.sockets
        yield listener.getsockname()


async def fetch(address, request_line):
    reader, writer = await asyncio.open_connection(*address)
    writer.write(f"{request_line}\r\nHost: localhost\r\n\r\n".encode())
    response = await reader.read()
    writer.close()
    head, _, body = response.decode().partition("\r\n\r\n")
    return head.split()[1], body


@pytest.mark.parametrize(
    ("request_line", "status", "has_page"),
    [
        ("GET /metrics HTTP/1.1", "200", True),
        ("GET /metrics?x=1 HTTP/1.0", "200", True),
        ("HEAD /metrics HTTP/1.1", "200", False),
        ("GET / HTTP/1.1", "404", False),
        ("POST /metrics HTTP/1.1", "405", False),
        ("", "405", False),
    ],
)
async def test_the_page_is_served_on_loopback(address, request_line, status, has_page):
    assert address[0] == "127.0.0.1"
    code, body = await fetch(address, request_line)
    assert (code, 'unstuck_agents{cli="claude",state="error"} 1.0' in body) == (status, has_page)


async def test_a_silent_client_delays_nobody(address):
    _, silent = await asyncio.open_connection(*address)
    assert (await fetch(address, "GET /metrics HTTP/1.1"))[0] == "200"
    silent.close()


async def test_a_port_in_use_is_named(address):
    with pytest.raises(UnstuckError, match=f"could not serve metrics on port {address[1]}"):
        await serve_metrics(Meters(), address[1])


@pytest.mark.live
async def test_promtool_accepts_the_page(address):
    _, page = await fetch(address, "GET /metrics HTTP/1.1")
    assert "unstuck_agents" in page
    verdict = subprocess.run(
        ["promtool", "check", "metrics"], input=page, capture_output=True, text=True
    )
    assert (verdict.returncode, verdict.stdout + verdict.stderr) == (0, "")
