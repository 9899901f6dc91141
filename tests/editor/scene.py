"""Puppets in the shared server, worked from outside the editor."""

import re

from tests.editor.machine import PATIENCE_S, until

SLOW_COUNTDOWN = {"countdownMs": 600_000}


class Scene:
    def __init__(self, client):
        self.call = client.call

    def spawn(self, name, command=("claude",), **params):
        snapshot = self.call("agent/spawn", command=command, name=name, **params)
        agent = Agent(self.call, snapshot["agentId"])
        until(lambda: agent.snapshot()["atInputBox"])
        return agent

    def only_agent(self):
        (snapshot,) = until(lambda: self.call("agent/list")["agents"])
        return Agent(self.call, snapshot["agentId"])

    def screens(self):
        agents = [Agent(self.call, each["agentId"]) for each in self.call("agent/list")["agents"]]
        return "\n".join(row for agent in agents for row in agent.snapshot()["screen"])

    def clear(self):
        self.call("server/pause", paused=False)
        for snapshot in self.call("agent/list")["agents"]:
            self.call("agent/remove", agentId=snapshot["agentId"], discardTasks=True)


class Agent:
    def __init__(self, call, agent_id):
        self.call = lambda method, **params: call(method, agentId=agent_id, **params)

    def snapshot(self):
        return self.call("agent/snapshot", screen=True)

    def wait(self, *states):
        return self.call("agent/wait", until=states, timeoutMs=PATIENCE_S * 1000)

    def do(self, line):
        self.call("agent/input", data=f"{line}\r")

    def ask(self, command):
        until(lambda: not self.snapshot()["prompt"])
        self.do(f"run {command}")
        self.wait("prompt")

    def transcript(self):
        return re.findall(r"(?m)^● (.*?) *$", "\n".join(self.snapshot()["screen"]))

    def expect(self, *entries):
        """Waits for that many entries, which must be all that has reached the puppet."""
        until(lambda: len(self.transcript()) >= len(entries))
        assert self.transcript() == list(entries), self.transcript()
