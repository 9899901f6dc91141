"""Asks Linux what an agent's processes are doing. Whatever can't be read is unknown."""

from __future__ import annotations

import contextlib
import os
import platform
from pathlib import Path

import regex

from unstuck.core.host import Waiting

PROC = Path("/proc")
ENABLED = os.access(PROC / "self/task", os.R_OK) and os.environ.get("UNSTUCK_PROBES") != "off"
"""Switched off, Linux tells no more than macOS does, so that the tests can cover both."""
MAX_PROCESSES = 200

_READ, _SELECT, _POLL, _EPOLL = "read", "select", "poll", "epoll"
_SYSCALLS = {
    "x86_64": {
        **dict.fromkeys((0, 19), _READ),
        **dict.fromkeys((23, 270), _SELECT),
        **dict.fromkeys((7, 271), _POLL),
        **dict.fromkeys((232, 281, 441), _EPOLL),
    },
    "aarch64": {63: _READ, 65: _READ, 72: _SELECT, 73: _POLL, 22: _EPOLL, 441: _EPOLL},
}.get(platform.machine())
_CHILD_WAITS = {"x86_64": ("61", "247"), "aarch64": ("260", "95")}.get(platform.machine(), ())
"""The numbers of `wait4` and `waitid`."""
_WATCHED = regex.compile(r"(?m)^tfd:\s*(\d+)\s+events:\s*([0-9a-f]+)")
_SHELL = regex.compile(r"-?(?:ba|da|z|k|mk|a|fi|c|tc|nu)?sh")
_SHELL_OPTIONS = regex.compile(
    r"(?:(?:--(?:rcfile|init-file|init-command)|[-+][abd-zA-Z]*[oO])\0[^\0]*\0"
    r"|(?:--[^\0]*|[-+][abd-zA-Z]*)\0)*+"
)
"""The arguments of an interactive shell: options only, with no script and no `-c`."""


def waiting(root: int, group: int, terminal: str) -> Waiting:
    """What the processes in the foreground `group` wait for. The strongest finding wins."""
    try:
        members = [pid for pid in with_descendants(root) if _group_of(pid) == group]
        found = {_waits_for(task, terminal) for pid in members for task in _tasks(pid)}
    except OSError:
        return Waiting.UNKNOWN
    ranking = (Waiting.READING, Waiting.POLLING, Waiting.UNKNOWN, Waiting.ELSEWHERE)
    return next((each for each in ranking if each in found), Waiting.UNKNOWN)


def reads_alone(root: int, terminal: str) -> bool:
    """Whether one thread reads the terminal, while every other only waits for a child to end."""
    try:
        tasks = [task for pid in with_descendants(root) for task in _tasks(pid)]
        busy = [task for task in tasks if _read(f"{task}/syscall").split()[0] not in _CHILD_WAITS]
    except (OSError, IndexError):
        return False
    return len(busy) == 1 and _waits_for(busy[0], terminal) is Waiting.READING


def with_descendants(root: int) -> list[int]:
    """A process and its descendants. Raises OSError where the system doesn't list children."""
    pids = [root, *_children(root)]
    for pid in pids:
        if pid != root and len(pids) < MAX_PROCESSES:
            with contextlib.suppress(OSError):
                pids.extend(_children(pid))
    return pids


def is_interactive_shell(command: list[str]) -> bool:
    program, *arguments = command or [""]
    options_only = _SHELL_OPTIONS.fullmatch("".join(f"{each}\0" for each in arguments if each))
    return options_only is not None and _SHELL.fullmatch(Path(program).name) is not None


def _read(path: str) -> str:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 65536).decode(errors="replace")
    finally:
        os.close(descriptor)


def _tasks(pid: int) -> list[str]:
    """Every probe begins here."""
    if not ENABLED:
        raise FileNotFoundError(PROC)
    folder = f"{PROC}/{pid}/task"
    return [f"{folder}/{name}" for name in os.listdir(folder)]  # noqa: PTH208


def _children(pid: int) -> list[int]:
    return [int(child) for task in _tasks(pid) for child in _read(f"{task}/children").split()]


def _group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


def _waits_for(task: str, terminal: str) -> Waiting:
    try:
        number, *arguments = _read(f"{task}/syscall").split()
        if _SYSCALLS is None:
            return Waiting.UNKNOWN
        call = _SYSCALLS.get(int(number)) if number.isdigit() else None
        if call is None:
            return Waiting.ELSEWHERE
        watched = _descriptors(task, call, [int(each, 16) for each in arguments])
        if not any(_is_terminal(task, descriptor, terminal) for descriptor in watched):
            return Waiting.ELSEWHERE
    except (OSError, ValueError):
        return Waiting.UNKNOWN
    return Waiting.READING if call == _READ else Waiting.POLLING


def _descriptors(task: str, call: str, arguments: list[int]) -> list[int]:
    """The descriptors from which a blocked call waits to read."""
    first, second = arguments[:2]
    if call == _READ:
        return [first]
    if call == _EPOLL:
        watched = _WATCHED.findall(_read(f"{task}/fdinfo/{first}"))
        return [int(descriptor) for descriptor, events in watched if int(events, 16) & 1]
    if call == _SELECT:
        count = min(first, 1024) if second else 0
        bits = int.from_bytes(_memory(task, second, (count + 7) // 8), "little")
        return [descriptor for descriptor in range(count) if bits >> descriptor & 1]
    table = _memory(task, first, 8 * min(second, 256))
    entries = (table[start : start + 8] for start in range(0, len(table), 8))
    return [int.from_bytes(entry[:4], "little") for entry in entries if entry[4] & 1]


def _memory(task: str, address: int, size: int) -> bytes:
    if not size:
        return b""
    with Path(task, "mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


def _is_terminal(process: str, descriptor: int, terminal: str) -> bool:
    try:
        return os.readlink(f"{process}/fd/{descriptor}") in (terminal, "/dev/tty")  # noqa: PTH115
    except FileNotFoundError:
        return False
