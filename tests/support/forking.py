"""The `unstuck` command, forked from a process that has imported the server already.

Imports are most of what a start costs, and the tests start hundreds. Each is still a process of its
own on real pipes, and so are the keeper and the first starter of a shared server that it starts.
A reload and a start after a crash load their code afresh.
"""

import gc
import io
import multiprocessing
import os
import signal
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.preloaded"])
_SIGNALS_OF_A_NEW_PYTHON = {
    **dict.fromkeys((signal.SIGCHLD, signal.SIGHUP, signal.SIGTERM), signal.SIG_DFL),
    **dict.fromkeys((signal.SIGPIPE, signal.SIGXFSZ), signal.SIG_IGN),
    signal.SIGINT: signal.default_int_handler,
}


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


class ForkedCommand:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, words, env, stderr, cwd=None):
        (their_in, our_in), (our_out, their_out) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb")
        # A Connection is how multiprocessing hands over a descriptor.
        streams = [Connection(each) for each in (their_in, their_out, os.dup(stderr.fileno()))]
        self._process = _CONTEXT.Process(target=_run, args=(streams, words, env, cwd), daemon=True)
        self._process.start()
        for stream in streams:
            stream.close()
        self.pid, self._words = self._process.pid, words
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self._words, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


def _run(streams, words, env, cwd):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = os.fdopen(0, encoding="utf-8", errors="surrogateescape", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
    os.chdir(cwd or ".")
    subprocess.Popen = _ForkingPopen
    sys.exit(_main(words, env))


def _main(words, env):
    from unstuck.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    return main(words)


class _ForkingPopen(subprocess.Popen):
    """Popen sets up the streams, folder and session of a keeper or starter, but gets to no exec."""

    has_forked_a_starter = False

    def __init__(self, args, **options):
        is_starter = "--keeper" in args
        if "--listener" in args or (is_starter and not _ForkingPopen.has_forked_a_starter):
            _ForkingPopen.has_forked_a_starter = is_starter
            words, env = args[args.index("serve") :], dict(options["env"])
            options["preexec_fn"] = lambda: _become(words, env, options["pass_fds"])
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
