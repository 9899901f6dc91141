"""Procedures of several steps, written as generators that wait on the core's own clock."""

from __future__ import annotations

from collections.abc import Callable, Generator

from attrs import frozen

from unstuck.core.clock import Clock
from unstuck.errors import UnstuckError


@frozen
class Wait:
    """Yield one to pause. The routine gets back whether `until` came true in time."""

    ms: float
    until: Callable[[], object] = bool


Routine = Generator[Wait, bool, None]
Done = Callable[[Exception | None], None]


class Task:
    def __init__(self, routine: Routine, clock: Clock, done: Done | None) -> None:
        self.running = True
        self._routine = routine
        self._clock = clock
        self.done = done
        self._resume(None)

    def poll(self) -> None:
        while self.running:
            happened = bool(self._wait.until())
            if not happened and not self._clock.reached(self._wait_ends):
                return
            self._resume(happened)

    def stop(self, reason: Exception | None = None) -> None:
        if self.running:
            self.running = False
            self._routine.close()
            self._clock.wake(self._clock.now)
            if self.done:
                self.done(reason)

    def _resume(self, happened: bool | None) -> None:
        self._clock.wake(self._clock.now)
        try:
            self._wait = next(self._routine) if happened is None else self._routine.send(happened)
            self._wait_ends = self._clock.now + self._wait.ms
        except StopIteration:
            self.stop()
        except UnstuckError as error:
            self.stop(error)
        except Exception as error:
            self.stop(error)
            raise


class Routines:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._tasks: list[Task] = []

    @property
    def any_running(self) -> bool:
        return any(task.running for task in self._tasks)

    def start(self, routine: Routine, done: Done | None = None) -> Task:
        """Runs it up to its first wait. `done` gets the error that ended it, or None."""
        task = Task(routine, self._clock, done)
        self._tasks.append(task)
        return task

    def stop_all(self, reason: Exception) -> None:
        for task in list(self._tasks):
            task.stop(reason)

    def withdraw(self, done: Done) -> None:
        """Stop the routine that was started with this callback."""
        for task in self._tasks:
            if task.done is done:
                task.stop()

    def poll(self) -> None:
        if self._tasks:
            for task in list(self._tasks):
                task.poll()
            self._tasks = [task for task in self._tasks if task.running]


def is_running(task: Task | None) -> bool:
    return task is not None and task.running
