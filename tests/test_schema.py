"""The schema, what is made from it, and the server's own types must all agree."""

import json

import pytest
from jsonschema import Draft202012Validator

from protocol.generate import ROOT, generated_files
from unstuck.convert import ShapeError, from_wire
from unstuck.rpc.methods import REQUESTS

SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text("utf-8"))
GENERATED = generated_files()


def validator(part):
    return Draft202012Validator({**part, "$defs": SCHEMA["$defs"]})


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_file_is_fresh(path):
    assert path.read_text("utf-8") == GENERATED[path], "run `make protocol`"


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
