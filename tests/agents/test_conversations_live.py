"""Real CLIs, two to a folder, killed and brought back. The model's next request is the proof."""

import json
import os
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.agentlab import claude, codex, gemini
from tests.agentlab.model import Hang, Model, Say
from tests.agentlab.recorder import Recorder
from tests.detect.pictures import PROFILES
from unstuck.agents.starting.conversations import Conversation

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

LABS = {"claude": claude, "codex": codex, "gemini": gemini}
TOOLS = Path(os.environ.get("UNSTUCK_TOOLS", Path(__file__).parents[2] / ".tools"))
# Gemini takes an Enter that comes hard on a paste for a new line.
PAUSE_AFTER_PASTE_S = 0.6


class Folder:
    def __init__(self, cli, root):
        self.profile, self.lab = PROFILES.named(cli), LABS[cli]
        self.model = Model(self.lab.wire)
        self.project = root / "shop"
        self.project.mkdir()
        self.command, self.env = self.lab.prepare(root / "home", self.project, self.model.url)
        self.agents = set()
        self.descendants = set()


class Agent:
    def __init__(self, folder, command):
        self.folder, self.command = folder, command
        self.conversation = Conversation(folder.profile, command, str(folder.project), folder.env)
        self.start()

    def start(self):
        folder, resumes = self.folder, self.conversation.resumes
        self.terminal = Recorder(self.conversation.launch(), folder.env, str(folder.project))
        folder.agents.add(self)
        if resumes:
            # Gemini shows its input box before it has loaded the history, and loses what is typed.
            self.terminal.until("remember", 120)
        self.terminal.until(folder.lab.READY, 120)
        self.conversation.refresh(self.terminal.child.pid)

    def enter(self, text):
        self.terminal.type(f"\x1b[200~{text}\x1b[201~")
        self.terminal.until(text)
        time.sleep(PAUSE_AFTER_PASTE_S)
        self.terminal.type("\r")

    def turn(self, text, *then):
        """Returns everything that the model was sent for this turn."""
        answer = f"Noted {len(self.folder.model.requests)}."
        self.folder.model.reply(Say(f"{answer}\n\n", 5000), *then)
        self.enter(text)
        self.terminal.until(answer)
        if not then:
            self.terminal.until("esc to (interrupt|cancel)", gone=True)
        self.conversation.refresh(self.terminal.child.pid)
        wait_until(lambda: self.conversation.resumes)
        return json.dumps(self.folder.model.requests[-1])

    def kill(self):
        process = psutil.Process(self.terminal.child.pid)
        self.folder.descendants.update(process.children(recursive=True))
        os.killpg(process.pid, signal.SIGKILL)
        self.terminal.child.wait()


@pytest.fixture
def folder(request, monkeypatch):
    monkeypatch.setenv("PATH", str(TOOLS.absolute() / "node_modules/.bin"), prepend=os.pathsep)
    # Codex refuses a home under the temporary folder.
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as root:
        folder = Folder(request.param, Path(root))
        yield folder
        for agent in folder.agents:
            with suppress(psutil.Error, ProcessLookupError):
                agent.kill()
        for process in folder.descendants:
            with suppress(psutil.Error):
                process.kill()
        folder.model.shutdown()


def wait_until(condition):
    """A CLI writes its files a moment after it draws."""
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def fruit_in(request):
    return {word for word in ("quince", "damson", "medlar") if word in request}


@pytest.mark.parametrize("folder", LABS, indirect=True)
def test_two_agents_in_a_folder_each_get_their_own_back(folder):
    first, second = Agent(folder, folder.command), Agent(folder, folder.command)
    first.turn("remember quince")
    second.turn("remember damson", Hang(300))
    first.kill()
    second.kill()
    assert first.conversation.resumes and second.conversation.resumes

    # The first comes back as it would after a crash of the server, from its stored id.
    stored = first.conversation.id
    first.conversation = Conversation(
        folder.profile, folder.command, str(folder.project), folder.env, stored
    )
    first.start()
    second.start()
    assert fruit_in(first.turn("carry on")) == {"quince"}
    assert fruit_in(second.turn("carry on")) == {"damson"}

    first.enter("/clear")
    first.terminal.until("quince", gone=True)
    first.terminal.until(folder.lab.READY)
    first.turn("remember medlar")
    second.turn("go further")
    first.kill()
    first.start()
    assert fruit_in(first.turn("once more")) == {"medlar"}


@pytest.mark.parametrize("folder", LABS, indirect=True)
def test_an_opening_prompt_is_not_sent_twice(folder):
    agent = Agent(folder, [*folder.command, "remember quince"])
    agent.terminal.until(r"Done\.")
    agent.conversation.refresh(agent.terminal.child.pid)
    wait_until(lambda: agent.conversation.resumes)
    agent.kill()
    agent.start()
    assert agent.turn("carry on").count("remember quince") == 1
    assert len(folder.model.requests) == 2


@pytest.mark.parametrize("folder", LABS, indirect=True)
def test_an_agent_that_never_spoke_starts_afresh(folder):
    silent, other = Agent(folder, folder.command), Agent(folder, folder.command)
    other.turn("remember damson")
    silent.conversation.refresh(silent.terminal.child.pid)
    silent.kill()
    assert not silent.conversation.resumes
    silent.start()
    assert fruit_in(silent.turn("remember quince")) == {"quince"}


@pytest.mark.parametrize("folder", ["codex"], indirect=True)
def test_codex_agents_that_share_its_daemon(folder):
    first = Agent(folder, ["codex"])
    first.turn("remember quince")
    second = Agent(folder, ["codex"])
    second.turn("remember damson")
    first.turn("go further")
    for agent, own in ((first, "quince"), (second, "damson")):
        agent.kill()
        agent.start()
        assert fruit_in(agent.turn("carry on")) == {own}
