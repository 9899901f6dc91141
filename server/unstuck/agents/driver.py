"""Runs a session on the event loop's clock, with one timer for its next deadline."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from unstuck.core.routines import Done
from unstuck.session.session import Session


def clock_readings() -> tuple[int, int]:
    """The event loop's steady clock, and the wall clock."""
    return int(time.monotonic() * 1000), int(time.time() * 1000)


class Driver:
    """`with driver as session:` sets the session's clock, and afterwards its timer."""

    def __init__(self, session: Session) -> None:
        self._session, self._clock = session, session.clock
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._armed_for: int | None = None
        self._depth = 0
        self._stopped = False

    def __enter__(self) -> Session:
        if not self._depth:
            self._clock.set(*clock_readings())
        self._depth += 1
        return self._session

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth and self._clock.deadline != self._armed_for:
            self._arm(None if self._stopped else self._clock.deadline)

    async def request(self, start: Callable[[Session, Done], None]) -> None:
        """Start something that takes time, and wait for its end."""
        finished: asyncio.Future[None] = self._loop.create_future()

        def done(error: Exception | None) -> None:
            if finished.done():
                return
            if error:
                finished.set_exception(error)
            else:
                finished.set_result(None)

        keyboard = self._session.parts.keyboard
        writes = keyboard.writes
        with self as session:
            start(session, done)
        try:
            await finished
        except asyncio.CancelledError:
            # Once it has begun to type it goes on, since half a message is worse than a whole one.
            if keyboard.writes == writes:
                with self as session:
                    session.context.routines.withdraw(done)
            raise

    def stop(self) -> None:
        self._stopped = True
        self._arm(None)

    def _arm(self, deadline: int | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._armed_for, self._timer = deadline, None
        if deadline is not None:
            self._timer = self._loop.call_at((deadline + 0.1) / 1000, self._wake)

    def _wake(self) -> None:
        self._armed_for = self._timer = None
        with self as session:
            session.advance()
