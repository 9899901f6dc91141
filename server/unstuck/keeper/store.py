"""What the keeper holds for its servers: agents' processes, and files and notes by name."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from typing import Any

from unstuck.errors import Code, UnstuckError
from unstuck.keeper.channel import KeeperMessage
from unstuck.process.inheritance import Inheritance
from unstuck.process.spawning import OwnProcess, spawn

GRACE_S = 1.5


class Store:
    def __init__(self) -> None:
        self._processes: dict[str, OwnProcess] = {}
        self._items: dict[str, KeeperMessage] = {}

    @property
    def has_agents(self) -> bool:
        """An agent that has exited counts, since a server has yet to show or restart it."""
        return bool(self._processes)

    @property
    def running(self) -> dict[str, int]:
        return {name: each.pid for name, each in self._processes.items() if each.poll() is None}

    def put(self, name: str, note: object, descriptors: list[int]) -> KeeperMessage:
        self._drop_item(name)
        self._items[name] = KeeperMessage({"note": note}, descriptors)
        return KeeperMessage({})

    def get(self, name: str) -> KeeperMessage:
        return self._items.get(name, KeeperMessage({"note": None}))

    def spawn(self, name: str, inheritance: dict[str, Any] | None, **program: Any) -> KeeperMessage:
        if (old := self._processes.get(name)) and old.poll() is None:
            raise UnstuckError(Code.COULD_NOT_START, "Its earlier process is still running")
        inherited = Inheritance(**inheritance) if inheritance else None
        self._processes[name] = spawn(**program, inheritance=inherited)
        if old:
            old.close()
        return self.process(name)

    def process(self, name: str) -> KeeperMessage:
        process = self._processes[name]
        return KeeperMessage(
            {"pid": process.pid}, [] if process.descriptor < 0 else [process.descriptor]
        )

    def exit_codes(self) -> KeeperMessage:
        return KeeperMessage(
            {"codes": {name: each.poll() for name, each in self._processes.items()}}
        )

    def hang_up(self, name: str) -> KeeperMessage:
        """Closes the PTY of a process that has exited. Its exit code is kept."""
        if (process := self._processes.get(name)) and process.poll() is not None:
            process.close()
        return KeeperMessage({})

    def drop(self, name: str) -> KeeperMessage:
        self._drop_item(name)
        if process := self._processes.get(name):
            _signal(process, signal.SIGKILL)
            del self._processes[name]
            process.close()
        return KeeperMessage({})

    def end_all(self) -> None:
        for process in self._processes.values():
            _signal(process, signal.SIGHUP, signal.SIGTERM, signal.SIGCONT)
        deadline = time.monotonic() + GRACE_S
        while self.running and time.monotonic() < deadline:
            time.sleep(0.01)
        for name in list(self._processes):
            self.drop(name)

    def _drop_item(self, name: str) -> None:
        for descriptor in self._items.pop(name, KeeperMessage({})).descriptors:
            os.close(descriptor)


def _signal(process: OwnProcess, *signals: signal.Signals) -> None:
    if process.poll() is None:
        with contextlib.suppress(OSError):
            for each in signals:
                os.killpg(process.pid, each)
