"""Sets up a real agent CLI against the scripted model, with nothing of the user's in reach."""

import os
import shutil
import socket
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.agentlab import aider, claude, codex, copilot, gemini, opencode, qwen
from tests.agentlab.model import Model

REPOSITORY = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("UNSTUCK_TOOLS", REPOSITORY / ".tools"))
LABS = {"claude": claude, "codex": codex, "gemini": gemini}
MORE_LABS = {"opencode": opencode, "copilot": copilot, "qwen": qwen, "aider": aider}
"""These are installed apart, with the newer Node that Qwen Code needs."""
ALL_LABS = LABS | MORE_LABS


@dataclass
class Lab:
    cli: str
    model: Model
    command: list
    env: dict
    """The whole environment: start the server with it."""
    project: Path
    root: Path
    """A scratch folder that holds the project and the CLI's home."""


def programs_of(cli):
    if cli == "aider":
        return TOOLS / "more/aider/bin"
    return TOOLS / ("more" if cli in MORE_LABS else "") / "node_modules/.bin"


@contextmanager
def real_cli(cli, **options):
    interfaces = [name for _, name in socket.if_nameindex()]
    assert not any(_is_up(name) for name in interfaces if name != "lo"), (
        "a real CLI runs with loopback as its only network: use `make test-live`"
    )
    programs = programs_of(cli)
    assert (programs / cli).exists(), f"{cli} is not in {programs}: use `make test-live`"
    # Codex refuses a home under the temporary folder.
    scratch = Path.home() / ".cache"
    scratch.mkdir(exist_ok=True)
    root = Path(tempfile.mkdtemp(prefix="unstuck-", dir=scratch))
    model = Model(ALL_LABS[cli].wire)
    try:
        home, project = root / "home", root / "shop"
        home.mkdir()
        project.mkdir()
        command, env = ALL_LABS[cli].prepare(home, project, model.url, **options)
        env["PATH"] = os.pathsep.join([str(programs), env["PATH"]])
        yield Lab(cli, model, command, env, project, root)
    finally:
        model.shutdown()
        model.server_close()
        shutil.rmtree(root, ignore_errors=True)


def chatty_shells(lab):
    """Make bash print at every start. Returns the variables to start the CLI with."""
    start_up = lab.root / "home/.bashrc"
    start_up.write_text("echo hello\n")
    return {"BASH_ENV": str(start_up)}


def _is_up(interface):
    return psutil.net_if_stats()[interface].isup
