"""The keeper's loop: answers requests, and sees to it that there is a server.

The keeper runs a *starter* (starter.py): a process that loads the server's code once, and forks
each server. The keeper imports everything before its loop, since an upgrade may replace the files.
"""

from __future__ import annotations

import contextlib
import math
import os
import selectors
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from unstuck.errors import Code, UnstuckError
from unstuck.keeper.channel import SOCKET_NAME, VERSION, Channel, KeeperMessage
from unstuck.keeper.last_words import LastWords
from unstuck.keeper.store import Store
from unstuck.process import shared_socket

BACKOFF_S = (0.25, 16)
STEADY_S = 10
"""A server that lasts this long ends the backoff."""
START_S = 60
HANDOVER_S = 5
CRASHES_TO_TELL = 3
_STOPPING = "the shared server is being stopped"


class Supervised(NamedTuple):
    command: Sequence[str]
    """The keeper adds one argument: the descriptor of the program's channel."""
    env: Mapping[str, str]


class Keeper:
    def __init__(self, listener: socket.socket, program: Supervised, log: Path) -> None:
        self._store = Store()
        self._selector = selectors.DefaultSelector()
        self._listener = listener
        self._control: socket.socket | None = None
        self._program, self._log = program, log
        self._last_words = LastWords()
        self._selector.register(self._last_words, selectors.EVENT_READ, self._last_words.read)
        self._fallback: Supervised | None = None
        self._starter: subprocess.Popen[bytes] | None = None
        self._starter_channel: Channel | None = None
        self._server: Channel | None = None
        self._next_server: socket.socket | None = None
        """The channel for the server that is forked once the present one has gone."""
        self._outgoing: Channel | None = None
        """The server that a reload replaces. It serves on while the new code loads."""
        self._server_pid = 0
        self._ready_at: float | None = None
        self._start_at = 0.0
        self._kill_starter_at = self._kill_server_at = math.inf
        self._crashes = self._unready_servers = 0
        self._failure: str | None = None
        """Why there is no server, once clients should stop waiting for one."""
        self._reloaders: list[Channel] = []
        self._leaving = False

    def run(self) -> None:
        """Raises UnstuckError with the cause if it ends with no server that could start."""
        self._watch_signals()
        self._listen_for_commands()
        try:
            while self._supervise():
                due = min(self._start_at, self._kill_starter_at, self._kill_server_at)
                wait = None if due == math.inf else max(0, due - time.monotonic())
                for key, _ in self._selector.select(wait):
                    if self._selector.get_map().get(key.fd) is key:
                        key.data()
        finally:
            self._leave()
            self._store.end_all()
        if self._failure:
            raise UnstuckError(Code.INTERNAL_ERROR, self._failure)

    def _supervise(self) -> bool:
        """False when the keeper has no more to do."""
        now = time.monotonic()
        if now >= self._kill_server_at:
            self._kill_server()
        if self._starter and self._starter.poll() is not None:
            self._last_words.note_exit(self._starter.returncode)
            self._end_starter()
        elif now >= self._kill_starter_at:
            self._abandon_starter(f"its code had not loaded after {START_S} s")
        if self._server:
            if self._server is self._outgoing and self._starter is None:
                self._give_up_reload(self._cause())
            return True
        if self._next_server:
            self._admit_server(self._next_server)
        elif now >= self._start_at:
            self._start()
        elif self._starter is None and self._start_at == math.inf and not self._leaving:
            self._note_crash(self._cause())
        return not self._leaving

    def _cause(self) -> str:
        return f"{self._last_words.cause()} ({self._log})"

    def _start(self) -> None:
        self._refuse_clients(False)
        self._start_at, self._kill_starter_at = math.inf, time.monotonic() + START_S
        self._unready_servers = 0
        self._last_words.forget()
        if not self._server:
            self._ready_at = None
        ours, theirs = socket.socketpair()
        self._starter_channel = self._serve(ours)
        try:
            with theirs:
                self._starter = subprocess.Popen(
                    [*self._program.command, str(theirs.fileno())],
                    env=self._program.env,
                    stderr=self._last_words.pipe,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
        except OSError as error:
            self._end_starter()
            (self._give_up_reload if self._server else self._note_crash)(str(error))

    def _admit_server(self, stream: socket.socket) -> None:
        self._server, self._next_server = self._serve(stream), None
        self._ready_at, self._kill_server_at = None, time.monotonic() + START_S
        if self._starter_channel:
            with contextlib.suppress(OSError):
                self._starter_channel.send(KeeperMessage({}))

    def _give_up_reload(self, cause: str) -> None:
        self._program, self._fallback, self._outgoing = self._fallback or self._program, None, None
        self._tell_reloaders(_error(Code.COULD_NOT_START, cause))

    def _note_crash(self, cause: str) -> None:
        now, ready_at = time.monotonic(), self._ready_at
        steady = ready_at is not None and now > ready_at + STEADY_S
        self._crashes = 0 if steady else self._crashes + 1
        least, most = BACKOFF_S
        self._start_at = now + (0 if steady else min(most, least * 2 ** min(self._crashes - 1, 9)))
        if self._fallback:
            self._start_at = now
        elif ready_at is None or self._crashes >= CRASHES_TO_TELL:
            self._failure = cause
            self._refuse_clients(True)
            if not self._store.running:
                self._leave()
        self._give_up_reload(cause)

    def _lose_server(self) -> None:
        was_ready = self._ready_at is not None
        if self._server is self._outgoing:
            self._ready_at = self._outgoing = None
        self._server, self._server_pid, self._kill_server_at = None, 0, math.inf
        self._unready_servers = 0 if was_ready else self._unready_servers + 1
        if self._unready_servers >= CRASHES_TO_TELL:
            self._abandon_starter("each server was killed before it was ready")
        if was_ready and not (self._store.has_agents or self._reloaders):
            self._leave()

    def _kill_server(self) -> None:
        self._kill_server_at = math.inf
        self._signal_server(signal.SIGKILL)
        if self._server and not self._server_pid:
            # The server has not told its pid, and will fail when it tries.
            self._abandon_starter(f"it had not reached its keeper after {START_S} s")
            self._close(self._server)
            self._lose_server()

    def _signal_server(self, number: signal.Signals) -> None:
        if self._server_pid:
            with contextlib.suppress(OSError):
                os.kill(self._server_pid, number)

    def _abandon_starter(self, cause: str) -> None:
        self._end_starter()
        self._last_words.note(cause)

    def _end_starter(self) -> None:
        if self._starter:
            self._starter.kill()
            self._starter.wait()
        if self._starter_channel:
            self._close(self._starter_channel)
        if self._next_server:
            self._next_server.close()
        self._starter = self._starter_channel = self._next_server = None
        self._kill_starter_at = math.inf

    def _leave(self) -> None:
        """No other server will follow. The keeper ends when the present one has."""
        self._leaving, self._start_at = True, math.inf
        self._end_starter()
        self._refuse_clients(False)
        self._listener.close()

    def _leave_on_request(self) -> None:
        self._tell_reloaders(_error(Code.INVALID_REQUEST, _STOPPING))
        self._leave()

    def _handle(self, channel: Channel, request: KeeperMessage) -> KeeperMessage | None:
        """None if the reply comes later."""
        store, descriptors = self._store, list(request.descriptors)
        match request.fields:
            case {"request": "server"} if channel is self._starter_channel:
                self._next_server = socket.socket(fileno=descriptors[0])
                self._kill_starter_at = math.inf
                if self._server:
                    self._signal_server(signal.SIGUSR1)
                    self._kill_server_at = time.monotonic() + HANDOVER_S
                return None
            case {"request": "hello", "pid": pid} if channel is self._server:
                self._server_pid = pid
                return KeeperMessage(self._status(), [self._listener.fileno()])
            case {"request": "ready"} if channel is not self._outgoing:
                self._ready_at, self._kill_server_at = time.monotonic(), math.inf
                self._failure = self._fallback = None
                self._tell_reloaders(KeeperMessage({"pid": self._server_pid}))
            case {"request": "ready"}:
                self._ready_at = time.monotonic()
            case {"request": "listen"}:
                self._listener.close()
                self._listener = socket.socket(fileno=descriptors[0])
                self._listen_for_commands()
            case {"request": "put", "name": name, "note": note}:
                return store.put(name, note, descriptors)
            case {"request": "get", "name": name}:
                return store.get(name)
            case {"request": "spawn", "name": name, "program": program}:
                return store.spawn(name, **program)
            case {"request": "process", "name": name}:
                return store.process(name)
            case {"request": "exitCodes"}:
                return store.exit_codes()
            case {"request": "hangUp", "name": name}:
                return store.hang_up(name)
            case {"request": "drop", "name": name}:
                return store.drop(name)
            case {"request": "leave"}:
                self._leave_on_request()
            case {"request": "status"}:
                return KeeperMessage(self._status())
            case {"request": "reload"} if self._leaving:
                return _error(Code.INVALID_REQUEST, _STOPPING)
            case {"request": "reload", "command": command, "env": env}:
                self._reload(channel, Supervised(command, env))
                return None
            case {"request": "stop"}:
                self._leave_on_request()
                self._kill_server()
            case _:
                cause = f"the keeper does not take {request.fields.get('request')!r} now"
                return _error(Code.INVALID_REQUEST, cause)
        return KeeperMessage({})

    def _status(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "pid": os.getpid(),
            "running": self._store.running,
            "failure": self._failure,
            "leaving": self._leaving,
        }

    def _reload(self, channel: Channel, program: Supervised) -> None:
        self._reloaders.append(channel)
        self._fallback, self._program = self._fallback or self._program, program
        self._crashes, self._failure = 0, None
        self._end_starter()
        self._outgoing = self._server
        self._start()

    def _tell_reloaders(self, reply: KeeperMessage) -> None:
        while self._reloaders:
            with contextlib.suppress(OSError):
                self._reloaders.pop().send(reply)

    def _serve(self, stream: socket.socket) -> Channel:
        channel = Channel(stream)
        self._selector.register(channel, selectors.EVENT_READ, partial(self._read, channel))
        return channel

    def _read(self, channel: Channel) -> None:
        try:
            for request in channel.receive():
                if reply := self._reply_to(channel, request):
                    # A server that has died may have sent more, which still counts.
                    with contextlib.suppress(ConnectionError):
                        channel.send(reply)
        except (OSError, ValueError):
            self._close(channel)
            if channel is self._server:
                self._lose_server()

    def _reply_to(self, channel: Channel, request: KeeperMessage) -> KeeperMessage | None:
        """No request may end the keeper, since every agent would go with it."""
        try:
            return self._handle(channel, request)
        except UnstuckError as error:
            return _error(error.code, str(error))
        except Exception as error:
            return _error(Code.INTERNAL_ERROR, f"the keeper failed: {error!r}")

    def _close(self, channel: Channel) -> None:
        if channel.fileno() >= 0:
            self._selector.unregister(channel)
            channel.close()

    def _listen_for_commands(self) -> None:
        control = shared_socket.listen_at(shared_socket.socket_path(SOCKET_NAME))
        if self._control:
            self._selector.unregister(self._control)
            self._control.close()
        self._control = control
        self._selector.register(control, selectors.EVENT_READ, partial(self._accept, control))

    def _refuse_clients(self, refusing: bool) -> None:
        """A client that is hung up on asks for the status, and so learns why."""
        if self._listener.fileno() < 0:
            return
        with contextlib.suppress(KeyError):
            self._selector.unregister(self._listener)
        if refusing:
            accept = partial(self._accept, self._listener)
            self._selector.register(self._listener, selectors.EVENT_READ, accept)

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            listener.setblocking(False)
            peer, _ = listener.accept()
            if listener is self._control and shared_socket.peer_is_this_user(peer):
                self._serve(peer)
            else:
                peer.close()

    def _watch_signals(self) -> None:
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        for each in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(each, lambda *_: None)
        self._selector.register(woken, selectors.EVENT_READ, partial(self._on_signals, woken))

    def _on_signals(self, woken: int) -> None:
        numbers = set(os.read(woken, 1024))
        if numbers & {signal.SIGTERM, signal.SIGINT}:
            self._leave_on_request()
            self._signal_server(signal.SIGTERM)
        if signal.SIGCHLD in numbers:
            # The server then asks for the exit codes, so the keeper never speaks unasked.
            self._signal_server(signal.SIGCHLD)


def _error(code: Code, message: str) -> KeeperMessage:
    return KeeperMessage({"error": {"code": code, "message": message}})
