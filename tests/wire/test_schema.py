"""The schema, what is made from it, the reference and the server's own types must all agree."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from protocol.generate import ROOT, generated_files
from unstuck.parsing.convert import ShapeError, from_wire
from unstuck.wire.methods import REQUESTS

SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text("utf-8"))
REFERENCE = (ROOT / "protocol/methods.md").read_text("utf-8")


def validator(part):
    return Draft202012Validator({**part, "$defs": SCHEMA["$defs"]})


def test_generated_files_are_fresh():
    for path, text in generated_files().items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale: run `make protocol`"


def test_schema_is_json_schema():
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    ("method", "params", "valid"),
    [
        ("agent/list", {}, True),
        ("agent/list", {"all": True}, False),
        ("agent/spawn", {"command": ["sh"], "cwd": None, "env": {"A": None}}, True),
        ("agent/spawn", {}, False),
        ("agent/spawn", {"command": []}, False),
        ("agent/spawn", {"command": "sh"}, False),
        ("agent/spawn", {"command": ["sh"], "cols": 0}, False),
        ("agent/spawn", {"command": ["sh"], "mode": "yolo"}, False),
        ("agent/approve", {"agentId": "a1", "promptId": "p1", "force": True}, True),
        ("agent/approve", {"promptId": "p1"}, False),
        ("agent/approve", {"agentId": "a1", "force": "true"}, False),
        ("agent/send", {"agentId": "a1", "text": ""}, False),
        ("agent/wait", {"agentId": "a1", "until": ["prompt", "exited"]}, True),
        ("agent/wait", {"agentId": "a1", "until": ["asleep"]}, False),
    ],
)
def test_schema_and_server_accept_the_same_params(method, params, valid):
    assert validator(SCHEMA["x-requests"][method]["params"]).is_valid(params) == valid
    try:
        from_wire(params, REQUESTS[method].params)
    except ShapeError:
        assert not valid
    else:
        assert valid


@pytest.mark.parametrize(
    ("method", "params", "valid"),
    [
        ("agent/wait", {"agentId": "a1", "until": "prompt"}, True),
        ("agent/configure", {"agentId": "a1", "config": {"hysteresisMs": 500}}, True),
        ("agent/configure", {"agentId": "a1", "config": {"hysteresis": 500}}, False),
        ("agent/configure", {"agentId": "a1", "config": {"velocitySampleCount": 1001}}, False),
    ],
)
def test_schema_describes_what_the_server_checks_apart_from_its_types(method, params, valid):
    assert validator(SCHEMA["x-requests"][method]["params"]).is_valid(params) == valid


def test_results_have_every_field():
    snapshot = SCHEMA["$defs"]["Snapshot"]
    assert snapshot["required"] == list(snapshot["properties"])


def examples():
    """Each method's messages in the reference, as (arrow, value)."""
    snapshot = re.search(r"(?s)```json\n(.*?)```", REFERENCE)[1]
    return {
        method: [
            (arrow, json.loads(text.replace("SNAPSHOT", snapshot)))
            for arrow, text in re.findall(r"(?m)^(-->|<--) (.*(?:\n .*)*)", section)
        ]
        for method, section in re.findall(r"(?ms)^### (\S+)$(.*?)(?=^#|\Z)", REFERENCE)
    }


def test_reference_has_every_method_and_no_other():
    assert examples().keys() == {*SCHEMA["x-requests"], *SCHEMA["x-notifications"]}


@pytest.mark.parametrize(("method", "messages"), examples().items(), ids=examples())
def test_examples_fit_the_schema(method, messages):
    if request := SCHEMA["x-requests"].get(method):
        parts = {"-->": request["params"], "<--": request["result"]}
    else:
        parts = {"<--": SCHEMA["x-notifications"][method]["params"]}
    assert {arrow for arrow, _ in messages} == parts.keys()
    for arrow, value in messages:
        validator(parts[arrow]).validate(value)


def test_overview_has_every_error():
    overview = (ROOT / "protocol/README.md").read_text("utf-8")
    assert [code for code in SCHEMA["x-errors"].values() if f"| {code} |" not in overview] == []


def run_client(home, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "UNSTUCK_HOME": str(home)}
    # Without site-packages, since it must need nothing but Python.
    client = [sys.executable, "-S", ROOT / "protocol/client.py", *command]
    return subprocess.run(client, cwd=home, env=env, capture_output=True, text=True, check=False)


def test_plain_client_approves_a_prompt(tmp_path):
    script = "printf 'Go on? [y/N] '; read answer; echo $answer > answer; exit 7"
    done = run_client(tmp_path, "sh", "-c", script)
    assert (done.returncode, done.stdout.count("Approving: 'Go on? [y/N]'")) == (7, 1), done
    assert (tmp_path / "answer").read_text() == "y\n"


def test_plain_client_reports_an_error(tmp_path):
    done = run_client(tmp_path, "no-such-program")
    assert done.returncode == 1
    assert re.search("error 1003: .*no-such-program", done.stderr)
