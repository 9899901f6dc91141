"""Starts a program in a new PTY, or says why it can't be started."""

from __future__ import annotations

import contextlib
import errno
import os
import resource
import shutil
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from ptyprocess import PtyProcess, PtyProcessError

from unstuck.errors import Code, UnstuckError
from unstuck.process.inheritance import Inheritance

SPARE_DESCRIPTORS = 16

# An ignored signal stays ignored across exec, and Python or `nohup` may have ignored these.
_SIGNALS = ("PIPE", "XFSZ", "HUP", "INT", "QUIT", "TERM", "TSTP", "TTIN", "TTOU")
_EXEC_FAULTS = {
    errno.ENOEXEC: "it is not a program, and has no #! line",
    errno.ENOENT: "the interpreter that its #! line names is missing",
}


class Process(Protocol):
    """A program in a PTY, whether this process is its parent or the keeper is."""

    pid: int
    descriptor: int

    def poll(self) -> int | None:
        """The exit code as a shell reports it, or None while it runs."""

    def close(self) -> None: ...


class OwnProcess:
    def __init__(self, process: PtyProcess) -> None:
        self.pid: int = process.pid
        self.descriptor: int = process.fd
        self._process = process

    def poll(self) -> int | None:
        with contextlib.suppress(PtyProcessError):
            if self._process.isalive():
                return None
        status, ended_by = self._process.exitstatus, self._process.signalstatus
        return int(128 + ended_by if ended_by else status or 0)

    def close(self) -> None:
        self.descriptor = -1
        self._process.close()


def spawn(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    cols: int,
    rows: int,
    inheritance: Inheritance | None = None,
) -> OwnProcess:
    """The strings must be checked already: ptyprocess reports bad ones only in the child."""
    program = locate(command[0], cwd, env)

    descriptor_limits = resource.getrlimit(resource.RLIMIT_NOFILE)

    def prepare_child() -> None:
        resource.setrlimit(resource.RLIMIT_NOFILE, descriptor_limits)
        for name in _SIGNALS:
            signal.signal(getattr(signal, f"SIG{name}"), signal.SIG_DFL)
        # A blocked one stays blocked too, and without SIGWINCH a CLI never learns of a resize.
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        os.chdir(cwd)
        if inheritance:
            inheritance.apply()

    server = os.getpid()
    try:
        _require_spare_descriptors()
        _lower_descriptor_limit(*descriptor_limits)
        process = PtyProcess.spawn(
            [program, *command[1:]],
            env=dict(env),
            dimensions=(rows, cols),
            preexec_fn=prepare_child,
        )
    except OSError as error:
        _release_what_was_opened(error)
        cause = _EXEC_FAULTS.get(error.errno or 0, error.strerror or str(error))
        raise UnstuckError(Code.COULD_NOT_START, f"Could not start {command[0]}: {cause}") from None
    finally:
        if os.getpid() != server:
            # A child that failed before exec would otherwise run on as a second server.
            os._exit(127)
        resource.setrlimit(resource.RLIMIT_NOFILE, descriptor_limits)
    process.delayafterclose = 0
    os.set_inheritable(process.fd, False)
    return OwnProcess(process)


def _require_spare_descriptors() -> None:
    """Running agents need some for the audit log and their probes, so a new one can't have all."""
    with contextlib.ExitStack() as spares:
        for _ in range(SPARE_DESCRIPTORS):
            spares.callback(os.close, os.open(os.devnull, os.O_RDONLY))


def _lower_descriptor_limit(soft: int, hard: int) -> None:
    """ptyprocess closes every number up to the limit, which on macOS takes a call for each."""
    needed = max(map(int, os.listdir("/dev/fd"))) + SPARE_DESCRIPTORS  # noqa: PTH208
    if soft == resource.RLIM_INFINITY or soft > needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def locate(program: str, cwd: str, env: Mapping[str, str]) -> str:
    """ptyprocess would look on the server's PATH, and in the server's folder."""
    if not os.path.isdir(cwd) or not os.access(cwd, os.X_OK):  # noqa: PTH112
        fault = "is not a folder that can be entered" if os.path.lexists(cwd) else "does not exist"
        raise UnstuckError(Code.COULD_NOT_START, f"cwd: {cwd} {fault}")
    if "/" in program:
        path = str(Path(cwd, program))
        found = shutil.which(path)
        fault = "it is not an executable file" if os.path.lexists(path) else "no such file"
    else:
        folders = (str(Path(cwd, each)) for each in env.get("PATH", os.defpath).split(os.pathsep))
        found = shutil.which(program, path=os.pathsep.join(folders))
        fault = "not found on PATH"
    if found is None:
        raise UnstuckError(Code.COULD_NOT_START, f"Could not start {program}: {fault}")
    return found


def _release_what_was_opened(error: OSError) -> None:
    """A failed `PtyProcess.spawn` leaks descriptors and a child. Only its frame knows them."""
    inner = error.__traceback__.tb_next if error.__traceback__ else None
    opened = inner.tb_frame.f_locals if inner else {}
    if opened.get("pid") == 0:
        return
    names = ("fd",) if "pid" in opened else ("exec_err_pipe_read", "exec_err_pipe_write")
    for name in filter(opened.__contains__, names):
        with contextlib.suppress(OSError):
            os.close(opened[name])
    if "pid" in opened:
        with contextlib.suppress(OSError):
            os.kill(opened["pid"], signal.SIGKILL)
            os.waitpid(opened["pid"], 0)
