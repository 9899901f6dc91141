"""The clients that have connected to the shared socket and are not being served yet."""

from __future__ import annotations

import asyncio
import selectors
import socket

from unstuck.agents.driver import after_tasks_begin

# Neither takes a descriptor. Some builds of Python for macOS have no poll().
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Backlog:
    """Counts the connections that wait to be accepted, as a `Source` for the `Inbox`."""

    def __init__(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        self.handled = self._accepted = 0
        self._listener = listener
        self._failing = False
        self._poll = _Selector()
        self._poll.register(listener, selectors.EVENT_READ)

    @property
    def sent(self) -> int:
        return self._accepted + (not self._failing and bool(self._poll.select(0)))

    async def accept(self) -> socket.socket:
        """Unlike `sock_accept`, it leaves no turn of the loop in which a client is not counted."""
        while True:
            self._failing = False
            try:
                peer, _ = self._listener.accept()
            except BlockingIOError:
                await self._until_readable()
            except OSError:
                self._failing = True
                raise
            else:
                self._accepted += 1
                after_tasks_begin(self._note_served)
                return peer

    async def _until_readable(self) -> None:
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._listener, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(self._listener)

    def _note_served(self) -> None:
        self.handled += 1
