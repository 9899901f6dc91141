"""Runs a session on the event loop's clock, with one timer for its next deadline.

The event loop runs a timer that is due before the requests that piled up while the server was busy
or stopped. Such a request may deny the key that the timer would send, so a deadline waits for it.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

from unstuck.core.clock import PAUSE_MS
from unstuck.core.routines import Done
from unstuck.process.clock import epoch_now
from unstuck.session.session import Session
from unstuck.shapes.snapshot import Snapshot

DELAY_MS = 100
"""A timer that runs this late shows that clients have been kept waiting too."""
ROUNDS = 3
"""How often to catch up. Without a limit, a client that never pauses would stall every agent."""
FOLLOW_UP_S = 0.25
"""After a delay, a command such as `deny` gets this long between its look-up and its request."""


class InboxSender(Protocol):
    """How much clients have sent, and how much of it is handled, in any one unit."""

    @property
    def sent(self) -> int: ...

    @property
    def handled(self) -> int: ...


class Inbox:
    """The requests that clients have sent, and that the server has yet to handle."""

    def __init__(self) -> None:
        self.sources: set[InboxSender] = set()
        self._waiting: list[Callable[[], None]] = []
        self._catching_up: asyncio.Task[None] | None = None

    @property
    def is_behind(self) -> bool:
        return any(source.handled < source.sent for source in self.sources)

    def when_caught_up(self, callback: Callable[[], None], *, delayed: bool) -> None:
        self._waiting.append(callback)
        if self._catching_up is None:
            self._catching_up = asyncio.create_task(self._catch_up(FOLLOW_UP_S if delayed else 0))

    async def _catch_up(self, follow_up_s: float) -> None:
        await self._handle_pending()
        await asyncio.sleep(follow_up_s)
        for _ in range(ROUNDS):
            await self._handle_pending()
        waiting, self._waiting, self._catching_up = self._waiting, [], None
        for callback in waiting:
            callback()

    async def _handle_pending(self) -> None:
        for source, mark in [(each, each.sent) for each in self.sources]:
            while source in self.sources and source.handled < min(mark, source.sent):
                await asyncio.sleep(0)


def after_tasks_begin(callback: Callable[[], None]) -> None:
    """Two turns of the loop: one starts a handler's task, and the next a task that it starts."""
    loop = asyncio.get_running_loop()
    loop.call_soon(loop.call_soon, callback)


def clock_readings() -> tuple[int, int]:
    """The event loop's steady clock, and the wall clock."""
    return int(time.monotonic() * 1000), epoch_now()


class Driver:
    """`with driver as session:` sets the session's clock, and afterwards its timer.

    The clock does not pass a deadline while clients have sent something that is not yet handled.
    """

    def __init__(
        self,
        session: Session,
        inbox: Inbox,
        commit: Callable[[bool], None],
        release: Callable[[], None] = lambda: None,
    ) -> None:
        """`commit` follows each step. It is told whether the step was more than output or time.

        `release` comes before such a step, so that no key, request or hook overtakes held output.
        """
        self._inbox, self._commit, self._release = inbox, commit, release
        self._asked = True
        self._session, self._clock = session, session.clock
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._armed_for: int | None = None
        self._depth = 0
        self._stopped = False
        self._awaits_inbox = False

    def __enter__(self) -> Session:
        if not self._depth:
            if self._asked:
                self._release()
            self._set_clock()
        self._depth += 1
        return self._session

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            asked, self._asked = self._asked, True
            self._commit(asked)
        if not self._depth and not self._awaits_inbox and self._clock.deadline != self._armed_for:
            self._arm(None if self._stopped else self._clock.deadline)

    @property
    def in_step(self) -> bool:
        """The session is being called, as when it drains output just before a key."""
        return self._depth > 0

    def output(self, text: str) -> str:
        self._asked = self._asked and self._depth > 0
        with self as session:
            return session.output(text)

    def glance(self) -> Snapshot:
        """A snapshot for a list. Only time has passed, so there is no state to save."""
        self._asked = self._asked and self._depth > 0
        with self as session:
            return session.snapshot()

    async def request(
        self, start: Callable[[Session, Done], None], device: str | None = None
    ) -> None:
        """Start something that takes time, and wait for its end."""
        finished: asyncio.Future[None] = self._loop.create_future()

        def done(error: Exception | None) -> None:
            if finished.done():
                return
            if error:
                finished.set_exception(error)
            else:
                finished.set_result(None)

        writes = self._session.key_writes
        with self as session, session.asked_by(device):
            start(session, done)
        try:
            await finished
        except asyncio.CancelledError:
            # Typing that has begun goes on, since half a message is worse than a whole one.
            if self._session.key_writes == writes:
                with self as session:
                    session.withdraw(done)
            raise

    def stop(self) -> None:
        self._stopped = True
        self._arm(None)

    def _set_clock(self) -> None:
        (steady, epoch), deadline = clock_readings(), self._clock.deadline
        late = -1 if deadline is None else steady - deadline
        # After a longer pause the clock doesn't count the time, and so passes no deadline.
        passes = late >= 0 and (self._awaits_inbox or late <= PAUSE_MS)
        if passes and not self._awaits_inbox and self._inbox.is_behind:
            self._awaits_inbox = True
            self._inbox.when_caught_up(self._on_caught_up, delayed=late > DELAY_MS)
        if passes and self._awaits_inbox:
            self._clock.stop_short(epoch)
        else:
            self._clock.set(steady, epoch)

    def _on_caught_up(self) -> None:
        self._awaits_inbox = False
        if self._stopped:
            return
        (steady, epoch), deadline = clock_readings(), self._clock.deadline
        # However long the wait was, it must not count as a pause that puts the deadline off.
        self._clock.set(steady if deadline is None else min(steady, deadline), epoch)
        self._clock.set(steady, epoch)
        self._depth += 1
        try:
            self._session.advance()
        finally:
            self.__exit__()

    def _arm(self, deadline: int | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._armed_for, self._timer = deadline, None
        if deadline is not None:
            self._timer = self._loop.call_at((deadline + 0.1) / 1000, self._wake)

    def _wake(self) -> None:
        self._armed_for = self._timer = None
        self._asked = False
        with self as session:
            if not self._awaits_inbox:
                session.advance()
