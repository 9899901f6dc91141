"""`unstuck serve`, forked from a process that has imported it already.

Imports are most of what a server's start costs, and the tests start hundreds. It is still a process
of its own on real pipes. The command line's tests and the live tests start theirs afresh.
"""

import multiprocessing
import os
import subprocess
import sys
from multiprocessing.connection import Connection

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])


class ForkedServer:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, env, stderr, cwd=None):
        (their_in, our_in), (our_out, their_out) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb")
        # A Connection is how multiprocessing hands over a descriptor.
        streams = [Connection(each) for each in (their_in, their_out, os.dup(stderr.fileno()))]
        self._process = _CONTEXT.Process(target=_serve, args=(streams, env, cwd), daemon=True)
        self._process.start()
        for stream in streams:
            stream.close()
        self.pid = self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("unstuck serve", timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


def _serve(streams, env, cwd):
    from unstuck.cli.main import main

    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1) for number in (1, 2))
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    sys.exit(main(["serve"]))
