"""A blocking client of the real server, which checks every message against the schema."""

import json
import os
import subprocess
import sys
import threading
import time
from functools import cache
from itertools import count
from pathlib import Path

from jsonschema import Draft202012Validator, validators

from tests.support.environment import for_a_server
from tests.support.forking import ForkedCommand
from unstuck.wire.framing import FrameReader, encode

UNSTUCK = [sys.executable, "-m", "unstuck"]
PATIENCE_S = 60
SCHEMA = json.loads((Path(__file__).parents[2] / "protocol/schema.json").read_text())


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code, self.message, self.error = error["code"], error["message"], error


def until(condition, what="the condition", seconds=PATIENCE_S):
    """For what no notification announces, such as a file or the end of a process."""
    start = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"timed out waiting for {what}"
        # A look may be a request or a whole command, so a long wait takes fewer.
        time.sleep(min(0.01 + waited / 10, 0.1))
    return found


def _check_once(validator, reference, value, schema):
    """Most parts of a snapshot are as they were in the last, and checking them is slow."""
    if (key := (reference, repr(value))) not in _VALID:
        errors = [*Draft202012Validator.VALIDATORS["$ref"](validator, reference, value, schema)]
        if not errors:
            _VALID.add(key)
        yield from errors


_VALID = set()
_Validator = validators.extend(Draft202012Validator, {"$ref": _check_once})


@cache
def _validator(section, method, part):
    return _Validator({**SCHEMA[section][method][part], "$defs": SCHEMA["$defs"]})


class Client:
    """Starts `unstuck serve` with `home` as its UNSTUCK_HOME. Use it as a context manager."""

    def __init__(self, home, *options, env=None, validate=True, command=None, forks=False, **popen):
        self.home = Path(home)
        self.notifications = []
        self.strays = []
        """Replies with no id, to messages that could not be read."""
        self.reading = threading.Event()
        """Clear it to play a client that has stopped reading."""
        self.reading.set()
        self._validate = validate
        self._replies, self._methods = {}, {}
        self._ids = count(1)
        self._news = threading.Condition()
        self._ended = False
        self._log = self.home.parent / f"{self.home.name}-{id(self)}.log"
        forks = forks or not (options or env or command)
        env = {**for_a_server(os.environ if env is None else env), "UNSTUCK_HOME": str(home)}
        with self._log.open("wb") as log:
            if forks:
                popen = {"cwd": self.home.parent, **popen}
                self.process = ForkedCommand(["serve", *options], env, log, **popen)
            else:
                self.process = subprocess.Popen(
                    [*(command or UNSTUCK), "serve", *options],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    **{"stderr": log, "env": env, **popen},
                )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def log(self):
        return self._log.read_text()

    def close(self):
        self.reading.set()
        try:
            self.process.stdin.close()
        except BrokenPipeError:
            self.process.poll()
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
            self._reader.join(PATIENCE_S)
            self.process.stdout.close()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.write(encode({"jsonrpc": "2.0", "method": method, "params": params}))

    def start(self, method, **params):
        request_id = next(self._ids)
        self._methods[request_id] = method
        self.write(encode({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}))
        return request_id

    def result(self, request_id):
        self.wait(lambda: request_id in self._replies, f"the reply to request {request_id}")
        reply, method = self._replies.pop(request_id), self._methods.pop(request_id, None)
        if "error" in reply:
            raise RpcError(reply["error"])
        if self._validate and method in SCHEMA["x-requests"]:
            _validator("x-requests", method, "result").validate(reply["result"])
        return reply["result"]

    def call(self, method, **params):
        return self.result(self.start(method, **params))

    def error(self, method, **params):
        try:
            result = self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} succeeded with {result}")

    def wait(self, condition, what="the condition", seconds=PATIENCE_S):
        """Until a message makes the condition true."""
        with self._news:
            self._news.wait_for(lambda: condition() or self._ended, seconds)
            found = condition()
        assert found, f"never came: {what}\nthe server's log:\n{self.log}"
        return found

    def heard(self, method, agent_id=None):
        return [
            params
            for name, params in list(self.notifications)
            if name == method and agent_id in (None, params.get("agentId"))
        ]

    def spawn(self, *command, **params):
        snapshot = self.call("agent/spawn", command=[str(word) for word in command], **params)
        return AgentHandle(self, snapshot)

    def _read(self):
        frames = FrameReader(limit=1 << 30)
        try:
            while self.reading.wait() and (data := self.process.stdout.read1(1 << 20)):
                messages = [json.loads(frame) for frame in frames.feed(data)]
                with self._news:
                    for message in messages:
                        self._take(message)
                    self._news.notify_all()
        finally:
            with self._news:
                self._ended = True
                self._news.notify_all()

    def _take(self, message):
        if "method" in message:
            if self._validate:
                validator = _validator("x-notifications", message["method"], "params")
                validator.validate(message["params"])
            self.notifications.append((message["method"], message["params"]))
        elif message["id"] is None:
            self.strays.append(message["error"])
        else:
            self._replies[message["id"]] = message


class AgentHandle:
    def __init__(self, client, snapshot):
        self.client, self.id, self.pid = client, snapshot["agentId"], snapshot["pid"]
        self.first = snapshot

    def call(self, verb, **params):
        return self.client.call(verb if "/" in verb else f"agent/{verb}", agentId=self.id, **params)

    def error(self, verb, **params):
        method = verb if "/" in verb else f"agent/{verb}"
        return self.client.error(method, agentId=self.id, **params)

    @property
    def snapshots(self):
        return [each["snapshot"] for each in self.client.heard("agent/stateChanged", self.id)]

    @property
    def actions(self):
        return self.client.heard("agent/action", self.id)

    @property
    def keys(self):
        return [action["keys"] for action in self.actions if action["keys"]]

    @property
    def output(self):
        return "".join(each["data"] for each in self.client.heard("agent/output", self.id))

    def screen(self):
        return "\n".join(self.call("snapshot", screen=True)["screen"]).rstrip()

    def until(self, condition, what="the snapshot", seconds=PATIENCE_S):
        """The latest snapshot, once the condition holds for it."""

        def latest():
            return next((each for each in self.snapshots[-1:] if condition(each)), None)

        return self._awaiting(lambda: self.client.wait(latest, what, seconds))

    def until_state(self, *states):
        return self.until(lambda each: each["activity"]["state"] in states, f"state {states}")

    def until_prompt(self, other_than=None, phase=None):
        def asks(each):
            fresh = each["prompt"] and each["prompt"]["id"] != other_than
            return fresh and phase in (None, each["approval"]["phase"])

        return self.until(asks, "a prompt")["prompt"]

    def until_action(self, action, number=1, seconds=PATIENCE_S):
        def found():
            return [each for each in self.actions if each["action"] == action][number - 1 :]

        return self._awaiting(lambda: self.client.wait(found, f"action {action}", seconds))[0]

    def until_shown(self, text):
        self._awaiting(lambda: until(lambda: text in self.screen(), repr(text)))

    def _awaiting(self, wait):
        try:
            return wait()
        except AssertionError as error:
            if self.client.process.poll() is None:
                seen = self.call("explain")
                screen = "\n".join(seen["snapshot"].pop("screen")).rstrip()
                error.add_note(f"{screen}\n{seen}\n{self.actions}")
            raise
