"""A client of Unstuck in plain Python. Copy it.

    python client.py COMMAND...

starts the command, prints its status, and approves each prompt that the guard does not hold.
"""

import json
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from typing import Any


class RemoteError(Exception):
    def __init__(self, code: int, message: str, **_: Any) -> None:
        super().__init__(message)
        self.code = code


class Client:
    def __init__(self, command: Sequence[str] = ("unstuck", "serve"), **options: Any) -> None:
        pipe = subprocess.PIPE
        self._server = subprocess.Popen(command, stdin=pipe, stdout=pipe, **options)
        assert self._server.stdin and self._server.stdout
        self._requests, self._replies = self._server.stdin, self._server.stdout
        self._notifications: deque[Any] = deque()
        self._last_id = 0

    def call(self, method: str, **params: Any) -> Any:
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        body = json.dumps(request).encode()
        self._requests.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._requests.flush()
        while "id" not in (message := self._read()):
            self._notifications.append(message)
        if "error" in message:
            raise RemoteError(**message["error"])
        return message["result"]

    def next_notification(self) -> tuple[str, Any]:
        message = self._notifications.popleft() if self._notifications else self._read()
        return message["method"], message["params"]

    def close(self) -> None:
        """The end of its input ends a private server, and its agents."""
        self._server.communicate()

    def _read(self) -> Any:
        length = 0
        while line := self._replies.readline().strip():
            name, _, value = line.partition(b":")
            if name.lower() == b"content-length":
                length = int(value)
        if not length:
            raise EOFError("the server has ended")
        return json.loads(self._replies.read(length))


def supervise(client: Client, command: list[str]) -> int:
    agent_id = client.call("agent/spawn", command=command)["agentId"]
    seen = set()
    while True:
        method, params = client.next_notification()
        if method != "agent/stateChanged" or params["agentId"] != agent_id:
            continue
        snapshot, prompt = params["snapshot"], params["snapshot"]["prompt"]
        print(snapshot["statusLine"])
        if snapshot["exitCode"] is not None:
            return int(snapshot["exitCode"])
        if not prompt or prompt["id"] in seen:
            continue
        seen.add(prompt["id"])
        # `agent/approve` speaks for a person and overrides the guard, so look at `hold` first.
        if prompt["hold"]:
            print(f"Held: {prompt['hold']!r}")
        elif not prompt.get("canApprove", True):
            print(f"Needs an answer: {prompt['text']!r}")
        else:
            print(f"Approving: {prompt['subject'] or prompt['text']!r}")
            client.call("agent/approve", agentId=agent_id, promptId=prompt["id"])


if __name__ == "__main__":
    client = Client()
    try:
        sys.exit(supervise(client, sys.argv[1:]))
    except RemoteError as error:
        sys.exit(f"error {error.code}: {error}")
    finally:
        client.close()
