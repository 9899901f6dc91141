"""An isolated user: a home folder, the `unstuck` command, and terminals to run it in."""

import codecs
import json
import os
import select
import signal
import subprocess
import sys
import termios
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from tests.support.client import PATIENCE_S, UNSTUCK, Client, until
from tests.support.environment import for_a_server
from tests.support.forking import ForkedShell, can_fork, run_forked
from unstuck.terminal import Terminal

PUPPET = [sys.executable, "-IS", str(Path(__file__).with_name("puppet.py"))]


class Sandbox:
    """Its commands, clients and windows are forked, unless it has an `env` or is `afresh`."""

    def __init__(self, folder, env=None, home="home", afresh=False):
        self.folder, self.home, self.project = folder, folder / home, folder / "shop"
        self.project.mkdir(exist_ok=True)
        plain = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
        self.env = {
            "TERM": "xterm-256color",
            **for_a_server(env or plain),
            "UNSTUCK_HOME": str(self.home),
        }
        self._afresh = env or afresh
        self._open = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self._open.close()
        finally:
            self.run("stop")

    @contextmanager
    def cleanup_scope(self):
        """Close the windows and clients that are opened meanwhile."""
        outer, self._open = self._open, ExitStack()
        try:
            with self._open:
                yield
        finally:
            self._open = outer

    def configure(self, text):
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(text)

    def run(self, *words, stdin="", env=None, command=None):
        words, env = [*map(str, words)], self.env | (env or {})
        if self._forks(env, command):
            return run_forked(words, stdin, env, self.project, PATIENCE_S)
        return subprocess.run(
            [*(command or UNSTUCK), *words],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=self.project,
            env=env,
            timeout=PATIENCE_S,
        )

    def out(self, *words, **options):
        done = self.run(*words, **options)
        assert (done.returncode, done.stderr) == (0, ""), done
        return done.stdout

    def json(self, *words):
        return json.loads(self.out(*words, "--json"))

    def client(self, **options):
        options = {"env": self.env, "cwd": self.project, **options}
        forks = self._forks(options["env"], options.get("command"))
        return self._open.enter_context(Client(self.home, "--shared", forks=forks, **options))

    def window(self, *words, cols=80, rows=24, **options):
        def start(terminal):
            shell = ForkedShell if self._forks(self.env) else _shell
            return shell([*map(str, words)], self.env, terminal, self.project)

        return self._open.enter_context(closing(Window(start, cols, rows, **options)))

    def _forks(self, env, command=None):
        return not (self._afresh or command) and can_fork(env)


def _shell(words, env, terminal, cwd):
    """The shell keeps the terminal open after the command, as a person's would."""
    script = '"$@"; echo "exit=$?"; exec sleep 600'
    command = ["sh", "-c", script, "sh", *UNSTUCK, *words]
    return subprocess.Popen(command, cwd=cwd, env=env, preexec_fn=lambda: os.login_tty(terminal))


class Window:
    """A terminal with one command in it."""

    def __init__(self, start, cols, rows, **options):
        self.terminal = Terminal(cols, rows, **options)
        self.bytes = b""
        self._undecoded = b""
        self._fd, theirs = os.openpty()
        self._keyboard = os.fdopen(self._fd, "wb")
        termios.tcsetwinsize(self._fd, (rows, cols))
        self.settings_at_first = self.settings
        self.process = start(theirs)
        os.close(theirs)

    def close(self):
        if self.process.poll() is None:
            # A forked shell may not have made its group yet.
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
        self._keyboard.close()
        self.process.wait(PATIENCE_S)

    @property
    def settings(self):
        return termios.tcgetattr(self._fd)

    @property
    def rows(self):
        self._pump()
        return self.terminal.view().rows

    @property
    def text(self):
        return "\n".join(self.rows).rstrip()

    def type(self, keys):
        self._keyboard.write(keys if isinstance(keys, bytes) else keys.encode())
        self._keyboard.flush()

    def resize(self, cols, rows):
        self._pump()
        self.terminal.resize(cols, rows)
        termios.tcsetwinsize(self._fd, (rows, cols))

    def until(self, condition, what):
        try:
            return until(lambda: self._pump() or condition(), what)
        except AssertionError as error:
            error.add_note(self.text)
            raise

    def until_shown(self, text):
        self.until(lambda: text in self.text, repr(text))

    def until_status(self, text):
        self.until(lambda: text in self.rows[-1], f"{text!r} in the last row")

    def exit_code(self):
        self.until_shown("exit=")
        return int(self.text.rpartition("exit=")[2].split()[0])

    def _pump(self):
        while select.select([self._fd], [], [], 0)[0]:
            data = os.read(self._fd, 1 << 16)
            self.bytes += data
            text, used = codecs.utf_8_decode(self._undecoded + data, "replace", False)
            self._undecoded = (self._undecoded + data)[used:]
            self.terminal.feed(text)
            self.type(self.terminal.take_replies())
