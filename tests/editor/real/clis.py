"""The real CLIs on a machine, each with a scripted model, started as a person starts them."""

import json
import os
from contextlib import contextmanager

from tests.agentlab.model import Model
from tests.editor.machine import until
from tests.editor.scene import Agent
from tests.support.live import LABS, programs_of

TITLES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
# The machine has a PATH of its own, and an editor's environment describes no terminal.
NOT_INHERITED = ("PATH", "TERM", "COLORTERM")


@contextmanager
def install_cli(machine, cli):
    """Gives its model. Call it before the editor starts, which takes the machine's environment."""
    with Model(LABS[cli].wire) as model:
        _, env = LABS[cli].prepare(machine.home, machine.project, model.url)
        machine.env |= {name: text for name, text in env.items() if name not in NOT_INHERITED}
        if cli == "gemini":
            _skip_first_offers(machine.home / ".gemini")
        (machine.bin / cli).symlink_to(os.path.realpath(programs_of(cli) / cli))
        yield model
        model.shutdown()


def _skip_first_offers(folder):
    """In any VS Code terminal, Gemini CLI first offers an extension and key bindings of its own."""
    (folder / "state.json").write_text(json.dumps({"terminalSetupPromptShown": True}))
    file = folder / "settings.json"
    file.write_text(json.dumps({**json.loads(file.read_text()), "ide": {"hasSeenNudge": True}}))


class RealClis:
    def __init__(self, bench, scene, models):
        self.bench, self.scene, self.models = bench, scene, models

    def start(self, cli, mode="Manual"):
        """Gives the agent at its input box, with its terminal in focus, and its model."""
        # A test that failed may have left some.
        self.models[cli].drop_replies()
        known = self._ids()
        self.bench.start(TITLES[cli], mode)
        (agent_id,) = until(lambda: self._ids() - known)
        agent = Agent(self.scene.call, agent_id)
        until(lambda: agent.snapshot()["atInputBox"])
        self.bench.focus_terminal()
        return agent, self.models[cli]

    def _ids(self):
        return {each["agentId"] for each in self.scene.call("agent/list")["agents"]}
