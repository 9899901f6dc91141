"""A user's machine made from nothing: a home, a project, a PATH, and code-server on top."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from protocol.client import Client
from tests.support import puppet

TOOLS = Path(os.environ.get("UNSTUCK_TOOLS", ".tools")).absolute()
UNSTUCK = Path(sys.executable).with_name("unstuck")
PATIENCE_S = 90

QUIET_EDITOR = {
    # The default renderer draws on a canvas, where no text can be read.
    "terminal.integrated.gpuAcceleration": "off",
    # A terminal or a view that is just opening takes the focus, which would close a picker.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "git.enabled": False,
    "remote.autoForwardPorts": False,
}


class Machine:
    def __init__(self, parent=None):
        # Not pytest's folder: its paths are too long for a socket.
        self.root = Path(tempfile.mkdtemp(prefix="unstuck-", dir=parent)).resolve()
        self.home, self.bin = self.root / "home", self.root / "bin"
        self.project = self.home / "shop"
        for folder in (self.project, self.bin, self.root / "unstuck"):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "UNSTUCK_HOME": str(self.root / "unstuck"),
        }
        self.run("git", "init", "--quiet", "--initial-branch=main")

    @classmethod
    def for_real_clis(cls):
        """Codex refuses a home in the temporary folder."""
        return cls(parent=Path("dist").absolute())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(UNSTUCK, "stop", "--yes")
        shutil.rmtree(self.root, ignore_errors=True)

    def run(self, *command, **options):
        options = {"cwd": self.project, "env": self.env, **options}
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, name, script):
        program = self.bin / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return program

    def install_unstuck(self):
        self.install("unstuck", f'exec "{UNSTUCK}" "$@"')

    def install_unstuck_and_puppet(self):
        self.install_unstuck()
        self.install("claude", f'exec "{sys.executable}" "{puppet.__file__}"')

    def configure(self, toml):
        (self.root / "unstuck/config.toml").write_text(toml)

    def client(self):
        """Another client of the shared server, to set the scene and to see what really happened."""
        command = [str(UNSTUCK), "serve", "--shared"]
        return closing(Client(command, cwd=self.project, env=self.env))

    def logs(self):
        """The extension's, the server's and the audit log."""
        patterns = ("data/**/Unstuck.log", "unstuck/*.log", "unstuck/*.jsonl")
        return "".join(log.read_text() for each in patterns for log in sorted(self.root.glob(each)))


def editor_program(name):
    found = shutil.which(name) or shutil.which(name, path=TOOLS / "editors" / name / "bin")
    assert found, f"the editor tests need {name} on PATH, or `make editors`"
    return Path(found)


@contextmanager
def code_server(machine, vsix, settings):
    """Gives the URL of a window on the machine's project."""
    # It asks for no password and hands out a shell.
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "run the editor tests with loopback as the only network"
    program, data = editor_program("code-server"), machine.root / "data"
    for scope in ("User", "Machine"):
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps({**QUIET_EDITOR, **settings}))
    # The launcher runs the first `node` on PATH, and its own may lie beside it.
    if program.with_name("node").exists():
        (machine.bin / "node").symlink_to(program.with_name("node"))
    # VS Code takes its PATH from a login shell, whose system profile resets it.
    (machine.home / ".profile").write_text(f"export PATH='{machine.env['PATH']}'\n")
    env = {**machine.env, "SHELL": "/bin/sh", "EXTENSIONS_GALLERY": "{}"}
    command = [program, "--user-data-dir", data, "--extensions-dir", machine.root / "extensions"]
    machine.run(*command, "--install-extension", vsix, env=env)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    log = machine.root / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        listening = until(lambda: re.search(r"listening on (http://\S+)", log.read_text()))
        yield f"{listening[1]}?folder={machine.project}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return found
