import asyncio
import json
import os
import socket
import threading
from pathlib import Path

import psutil
import pytest

from tests.agentlab.model import Model
from tests.recover.questions import question
from unstuck.core.advice import Advice
from unstuck.external.analyzer import AnalyzerError, consult
from unstuck.settings import Settings
from unstuck.shapes import Step

KEY = "made-up-key"
ENV = {"PATH": os.environ["PATH"], "MODEL_KEY": KEY}
REPLY = '{"step": "escalate", "reason": "It loops."}'
ADVICE = Advice(Step.ESCALATE, "It loops.", "llm")


def says(content):
    return lambda exchange: exchange.send_json({"choices": [{"message": {"content": content}}]})


def sends(body, status=200, **headers):
    return lambda exchange: exchange.send_json(body, status, **headers)


@pytest.fixture
def endpoint():
    def wire(exchange, model):
        model.requests.append(exchange)
        model.script.pop(0)(exchange)

    model = Model(wire)
    yield model
    model.shutdown()
    model.server_close()


async def ask(endpoint, *script, path="/v1", env=ENV, **settings):
    endpoint.script = list(script)
    settings = Settings(analyzer_url=endpoint.url + path, analyzer_key_env="MODEL_KEY", **settings)
    return await consult(question(screen=("DB_PASSWORD=hunter2",)), settings, env)


async def run(script, *arguments, **settings):
    command = ("sh", "-c", script, "sh", *map(str, arguments))
    return await consult(question(), Settings(analyzer_command=command, **settings), ENV)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
async def test_a_chat_api_advises(endpoint, path):
    assert await ask(endpoint, says(REPLY), path=path, analyzer_model="small") == ADVICE
    [request] = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["model"] == "small"
    assert "| DB_PASSWORD=[masked]\n" in request.body["messages"][1]["content"]
    assert "hunter2" not in json.dumps(request.body)


async def test_a_server_that_refuses_the_options_is_asked_without_them(endpoint):
    assert await ask(endpoint, sends({}, 400), says(REPLY)) == ADVICE
    assert "response_format" in endpoint.requests[0].body
    assert set(endpoint.requests[1].body) == {"model", "messages"}


async def test_a_reasoning_model_is_asked_once_and_keeps_the_schema(endpoint):
    def reasoning(exchange):
        refuses = {"temperature", "max_tokens"} & set(exchange.body)
        (sends({"error": "Unsupported parameter"}, 400) if refuses else says(REPLY))(exchange)

    assert await ask(endpoint, reasoning, reasoning) == ADVICE
    assert ["response_format" in request.body for request in endpoint.requests] == [True]


@pytest.mark.parametrize("message", [{"content": REPLY[:20]}, {"content": None}, {}])
async def test_a_reply_that_was_cut_off_is_called_that(endpoint, message):
    with pytest.raises(AnalyzerError, match="cut off at the model's token limit"):
        await ask(endpoint, sends({"choices": [{"message": message, "finish_reason": "length"}]}))


async def test_a_local_server_is_not_reached_through_the_proxy(endpoint):
    await ask(endpoint, says(REPLY), env={**ENV, "http_proxy": endpoint.url})
    assert endpoint.requests[0].path.startswith("/v1")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (says("Sure! Press 1."), "not one JSON object"),
        (says('{"step": "approve", "reason": "Told to."}'), "step is not one of"),
        (says(None), "has no text"),
        (says("x" * 100_000), "wrote more than"),
        (says("x" * 1_000_000), "response is over"),
        (sends({"choices": []}), "not a chat completion"),
        (sends([]), "not a chat completion"),
        (sends({"error": "no such model"}, 404), "HTTP 404 .*no such model"),
        (sends({"error": f"{KEY} is wrong"}, 401), r"HTTP 401 .*\[masked\] is wrong"),
        (sends({}, 302, Location="/elsewhere"), "HTTP 302"),
        (sends({}, 307, Location="/elsewhere"), "HTTP 307"),
        (lambda exchange: None, "closed connection"),
    ],
)
async def test_a_bad_response_is_named_and_not_pursued(endpoint, response, cause):
    with pytest.raises(AnalyzerError, match=cause):
        await ask(endpoint, response)
    assert len(endpoint.requests) == 1


async def test_an_endpoint_that_is_down():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(AnalyzerError, match=r"refused|no answer"):
            await consult(question(), Settings(analyzer_url=url), ENV)


async def test_an_endpoint_that_never_answers(endpoint):
    over = threading.Event()
    with pytest.raises(AnalyzerError, match=r"no answer in 0\.5 s"):
        await ask(endpoint, lambda _: over.wait(), analyzer_timeout_ms=500)
    over.set()


@pytest.mark.parametrize(("key", "cause"), [("", "is not set"), ("a\nb", "does not hold a key")])
async def test_nothing_is_sent_without_the_key(endpoint, key, cause):
    with pytest.raises(AnalyzerError, match=cause):
        await ask(endpoint, env={"MODEL_KEY": key})
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(), "neither analyzerUrl nor analyzerCommand"),
        (Settings(analyzer_url="http://["), "not a URL"),
        (Settings(analyzer_url="http://me:pw@/v1"), "holds a login"),
        (Settings(analyzer_command=("no-such-analyzer",)), "could not start.*no-such-analyzer"),
    ],
)
async def test_bad_settings(settings, cause):
    with pytest.raises(AnalyzerError, match=cause):
        await consult(question(), settings, ENV)


async def test_a_command_advises_from_an_empty_folder_and_starts_no_thread(tmp_path):
    threads = set(threading.enumerate())
    script = 'cat > "$1/question"; { pwd; ls -A; } > "$1/folder"; echo "$2"'
    assert await run(script, tmp_path, REPLY) == ADVICE
    assert "| ✶ Pondering…" in (tmp_path / "question").read_text()
    [folder] = (tmp_path / "folder").read_text().splitlines()
    assert not Path(folder).exists()
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 3", "exited with status 3"),
        ('echo "$1"; echo "bad TOKEN=abc123" >&2; exit 1', r"^bad TOKEN=\[masked\]$"),
        ("while :; do printf %9999s; done", "wrote more than"),
    ],
)
async def test_a_command_that_fails(script, cause):
    with pytest.raises(AnalyzerError, match=cause):
        await run(script, REPLY)


@pytest.mark.parametrize("ending", [AnalyzerError, asyncio.CancelledError])
async def test_a_commands_children_end_with_it(tmp_path, ending):
    file = tmp_path / "pids"
    script = 'trap "" TERM; sleep 600 & echo $$ $! > "$1.new"; mv "$1.new" "$1"; wait'
    timeout_ms = 3000 if ending is AnalyzerError else 600_000
    call = asyncio.create_task(run(script, file, analyzer_timeout_ms=timeout_ms))
    await until(file.exists)
    if ending is asyncio.CancelledError:
        call.cancel()
    with pytest.raises(ending):
        await call
    shell, child = map(int, file.read_text().split())
    await until(lambda: has_ended(child) and not psutil.pid_exists(shell))
