"""The `unstuck` command, forked from a process that has imported the server already.

Imports are most of what a start costs, and the tests start hundreds. Each is still a process of its
own on real pipes or a real terminal, and so are the keepers and others that it starts. Those with
a PYTHONPATH, by which a test changes the installation, load their code afresh.
"""

import gc
import io
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from unstuck.cli.client.daemon import own_command

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.preloaded"])
# A start polls every child, and of two threads that poll one, the second reads the status 255.
_POLLING = threading.Lock()
_SIGNALS_OF_A_NEW_PYTHON = {
    **dict.fromkeys((signal.SIGCHLD, signal.SIGHUP, signal.SIGTERM), signal.SIG_DFL),
    **dict.fromkeys((signal.SIGPIPE, signal.SIGXFSZ), signal.SIG_IGN),
    signal.SIGINT: signal.default_int_handler,
}


def can_fork(env):
    return "PYTHONPATH" not in env


def run_forked(words, stdin, env, cwd, timeout):
    """As `subprocess.run` does with text and captured output."""
    ours, theirs = os.pipe()
    with os.fdopen(theirs, "wb") as stderr:
        process = ForkedCommand(words, env, stderr, cwd)
    with ThreadPoolExecutor() as pool:
        said = pool.map(_read_text, (process.stdout, os.fdopen(ours, "rb")), timeout=timeout)
        pool.submit(_write_text, process.stdin, stdin)
        try:
            return subprocess.CompletedProcess(words, process.wait(timeout), *said)
        finally:
            process.kill()


def _read_text(stream):
    with io.TextIOWrapper(stream, "utf-8") as text:
        return text.read()


def _write_text(stream, text):
    with suppress(BrokenPipeError), stream:
        stream.write(text.encode())


class _Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, target, descriptors, words, *rest):
        # A Connection is how multiprocessing hands over a descriptor.
        streams = [Connection(each) for each in descriptors]
        self._process = _CONTEXT.Process(target=target, args=(streams, words, *rest), daemon=True)
        with _POLLING:
            self._process.start()
        for stream in streams:
            stream.close()
        self.pid, self._words = self._process.pid, words
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def poll(self):
        with _POLLING:
            return self._process.exitcode

    def wait(self, timeout=None):
        if self.poll() is None and not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self._words, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkedCommand(_Forked):
    """`patch` is Python source that runs first, to put a fault into the command."""

    def __init__(self, words, env, stderr, cwd, patch=""):
        (their_in, our_in), (our_out, their_out) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb")
        super().__init__(
            _run, (their_in, their_out, os.dup(stderr.fileno())), words, env, cwd, patch
        )


class ForkedShell(_Forked):
    """Runs the command on the terminal, prints `exit=STATUS`, and stays."""

    def __init__(self, words, env, terminal, cwd):
        super().__init__(_run_as_a_shell, [os.dup(terminal) for _ in range(3)], words, env, cwd)


def _run(streams, words, env, cwd, patch):
    _settle_in(streams, cwd)
    exec(patch, {})
    sys.exit(_main(words, env))


def _run_as_a_shell(streams, words, env, cwd):
    os.login_tty(os.dup(streams[0].fileno()))
    _settle_in(streams, cwd)
    if (pid := os.fork()) == 0:
        _become(words, env, ())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    print(f"exit={status if status >= 0 else 128 - status}")
    time.sleep(600)


def _settle_in(streams, cwd):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = os.fdopen(0, encoding="utf-8", errors="surrogateescape", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
    os.chdir(cwd)
    subprocess.Popen = _ForkingPopen


def _main(words, env):
    from unstuck.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    return main(words)


class _ForkingPopen(subprocess.Popen):
    """Sets up the streams, folder and session of an `unstuck` command, but gets to no exec."""

    def __init__(self, args, **options):
        if args[:4] == own_command() and can_fork(env := dict(options["env"])):
            options["preexec_fn"] = lambda: _become(args[4:], env, options.get("pass_fds", ()))
        super().__init__(args, **options)


def _become(words, env, descriptors):
    status = 1
    try:
        _reset_as_an_exec_would(descriptors)
        status = _main(words, env)
    except SystemExit as error:
        if isinstance(error.code, int):
            status = error.code
        else:
            print(error.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _reset_as_an_exec_would(kept):
    gc.enable()
    signal.set_wakeup_fd(-1)
    for number, handler in _SIGNALS_OF_A_NEW_PYTHON.items():
        signal.signal(number, handler)
    # The parent's objects may yet close their descriptors, so those numbers must stay taken.
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, os.listdir("/dev/fd"))} - {0, 1, 2, null, *kept}:  # noqa: PTH208
        os.dup2(null, descriptor, inheritable=False)
