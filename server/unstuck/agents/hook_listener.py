"""The server's end of one agent's hook socket. `process/hook_program.py` has the format."""

from __future__ import annotations

import asyncio
import json
import logging
import socket
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path

from attrs import evolve

from unstuck import limits
from unstuck.adapters.hooks import HookDialect
from unstuck.agents.stored.long_tasks import mask_ahead
from unstuck.core.hooks import HoldBy, HookEvent, HookKind, HookReply, Reply
from unstuck.errors import UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.forked import in_child
from unstuck.process.hook_program import FAULT, PATIENCE_S, STRICT_GATE, TELL
from unstuck.process.shared_socket import peer_is_this_user, peer_pid
from unstuck.project.file_state import file_state

HEARTBEAT_S = 1
LARGE_EVENT_BYTES = 32 * 1024
CONNECTIONS = 2 * limits.OPEN_CALLS

Hear = Callable[[HookEvent, Reply], None]

log = logging.getLogger(__name__)


class HookListener:
    def __init__(self, dialect: HookDialect, hear: Hear, repeats: Callable[[], bool]) -> None:
        """`repeats` says that the agent's calls repeat, so that the state of its files matters."""
        self._dialect, self._hear, self._repeats = dialect, hear, repeats
        self._started = time.time()
        self._socket: socket.socket | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        # From the time, so that a server that takes the agent over repeats no number.
        self._numbers = count(epoch_now())

    @property
    def is_listening(self) -> bool:
        return self._socket is not None

    def listen(self, listening: socket.socket) -> None:
        """Replaces the last socket. Hooks that are connected already go on waiting."""
        self._stop_listening()
        self._socket = listening
        listening.setblocking(False)
        asyncio.get_running_loop().add_reader(listening, self._accept, listening)

    def close(self) -> None:
        self._stop_listening()
        for task in self._tasks:
            task.cancel()

    def _stop_listening(self) -> None:
        if self._socket:
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()
        self._socket = None

    def _accept(self, listening: socket.socket) -> None:
        try:
            connection, _ = listening.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError as error:
            # Out of descriptors, the socket would stay readable and take all of the loop's time.
            log.warning("could not accept a hook: %s", error)
            self._stop_listening()
            return
        if len(self._tasks) >= CONNECTIONS or not peer_is_this_user(connection):
            connection.close()
            return
        task = asyncio.create_task(self._serve(connection))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, connection: socket.socket) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=connection)
        with closing(writer):
            try:
                async with asyncio.timeout(PATIENCE_S):
                    pid = peer_pid(connection)
                    role, data = await _read_message(reader)
            except (OSError, EOFError, ValueError):
                return
            try:
                event, strict = await self._event(data, is_gate=role != TELL), role == STRICT_GATE
                if event and event.kind is HookKind.CALL:
                    event = _holdable(event, pid, strict=strict)
                reply = event and await self._reply_to(event, reader, writer)
                if reply and data and reply.decision == "note":
                    text = json.dumps(self._dialect.write_note(reply.reason, json.loads(data)))
                else:
                    text = self._dialect.reply_line(reply, strict=strict) if reply else ""
                line = text.encode(errors="replace")
            except Exception:
                log.exception("a fault while handling a hook")
                line = FAULT
            writer.write(line + b"\n")

    async def _event(self, data: bytes | None, *, is_gate: bool) -> HookEvent | None:
        """Whatever comes from the hook before a call is a call, so that none goes unjudged."""
        number, cause = next(self._numbers), "its event is not known"
        try:
            if data is None:
                raise ValueError(f"it is over the limit of {limits.HOOK_EVENT_BYTES} bytes")
            event = await self._read(data, number)
            if event and event.text and event.kind is HookKind.TURN_STARTED:
                await mask_ahead(event.text, PATIENCE_S / 3)
            if event and event.result and event.call and event.call.command and self._repeats():
                event = await _completed(event, partial(self._with_files, event))
        except (ValueError, RecursionError) as error:
            event, cause = None, str(error)
        if event and (event.kind is HookKind.CALL) == is_gate:
            return event
        return self._dialect.unreadable_call(cause, number) if is_gate else None

    async def _read(self, data: bytes, number: int) -> HookEvent | None:
        """A large event is read in a child, and here after all if that fails."""

        def read() -> tuple[HookEvent | None, Callable[[], HookEvent] | None]:
            fields = json.loads(data)
            event = self._dialect.read_event(fields, number)
            return event, self._dialect.completion(event, fields) if event else None

        def read_whole() -> HookEvent | None:
            event, complete = read()
            return complete() if complete else event

        if len(data) > LARGE_EVENT_BYTES:
            with suppress(UnstuckError):
                return await in_child(read_whole, PATIENCE_S / 3)
        event, complete = read()
        return await _completed(event, complete) if event and complete else event

    def _with_files(self, event: HookEvent) -> HookEvent:
        assert event.call and event.result
        files = file_state(Path(event.call.worktree), self._dialect.site.env, self._started)
        return evolve(event, result=evolve(event.result, files=files))

    async def _reply_to(
        self, event: HookEvent, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> HookReply | None:
        replied: asyncio.Future[HookReply | None] = asyncio.get_running_loop().create_future()
        self._hear(event, lambda reply: None if replied.done() else replied.set_result(reply))
        if replied.done():
            return replied.result()
        gone = asyncio.create_task(_until_closed(reader))
        try:
            either, first = (replied, gone), asyncio.FIRST_COMPLETED
            while not (await asyncio.wait(either, timeout=HEARTBEAT_S, return_when=first))[0]:
                writer.write(b" ")
        finally:
            gone.cancel()
        if replied.done():
            return replied.result()
        self._hear(evolve(event, kind=HookKind.HOOK_LOST, call=None), lambda _: None)
        return None


async def _completed(event: HookEvent, complete: Callable[[], HookEvent]) -> HookEvent:
    """The CLI waits for its hook meanwhile, so no later event can overtake this one."""
    with suppress(UnstuckError):
        return await in_child(complete, PATIENCE_S / 3)
    return event


def _holdable(call: HookEvent, pid: int, *, strict: bool) -> HookEvent:
    """A call with no id is known by its hook, which sends it again to the next server."""
    hold_by = HoldBy.WAIT if strict and call.hold_by is HoldBy.ASK else call.hold_by
    return evolve(call, call_id=call.call_id or f"hook-{pid}", hold_by=hold_by)


async def _read_message(reader: asyncio.StreamReader) -> tuple[str, bytes | None]:
    """An event over the limit is skipped, and given as None."""
    role, length = (await reader.readline()).decode().split()
    if (left := int(length)) <= limits.HOOK_EVENT_BYTES:
        return role, await reader.readexactly(left)
    while left:
        left -= len(await reader.readexactly(min(left, 65536)))
    return role, None


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with suppress(OSError):
        await reader.read(1)
