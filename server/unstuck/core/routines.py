"""Procedures of several steps, written as generators that wait on the core's own clock."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial

from attrs import frozen

from unstuck.core.clock import Clock
from unstuck.errors import UnstuckError


def never() -> bool:
    return False


@frozen
class Wait:
    """Yield one to pause. The routine gets back whether `until` came true in time."""

    ms: float
    until: Callable[[], object] = never

    def unless(self, over: Callable[[], object]) -> Wait:
        """The same wait, which also ends as soon as `over` is true."""
        return Wait(self.ms, lambda: over() or self.until())


Routine = Generator[Wait, bool, None]
Done = Callable[[Exception | None], None]


class Task:
    def __init__(
        self,
        routine: Routine,
        clock: Clock,
        done: Done | None,
        active: list[Task],
        device: str | None,
    ) -> None:
        self.device = device
        self.running = True
        self.done = done
        self.conditions: list[Callable[[], UnstuckError | None]] = []
        """What the routine relies on. An error that one returns is raised in the routine."""
        self._routine, self._clock, self._active = routine, clock, active
        self._resume(partial(next, routine))

    def broken_condition(self) -> UnstuckError | None:
        return next(filter(None, (check() for check in self.conditions)), None)

    def poll(self) -> None:
        while self.running:
            happened = bool(self._wait.until())
            if error := self.broken_condition():
                self._resume(partial(self._routine.throw, error))
            elif happened or self._clock.reached(self._wait_ends):
                self._resume(partial(self._routine.send, happened))
            else:
                return

    def stop(self, reason: Exception | None = None) -> None:
        if self.running:
            self.running = False
            self._routine.close()
            self._clock.wake(self._clock.now)
            if self.done:
                self.done(reason)

    def _resume(self, step: Callable[[], Wait]) -> None:
        self._clock.wake(self._clock.now)
        self._active.append(self)
        try:
            self._wait = step()
            self._wait_ends = self._clock.now + self._wait.ms
        except StopIteration:
            self.stop()
        except UnstuckError as error:
            self.stop(error)
        except Exception as error:
            self.stop(error)
            raise
        finally:
            self._active.pop()


class Routines:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._tasks: list[Task] = []
        self._active: list[Task] = []
        """The routines that are taking a step. One may start another."""
        self._device: str | None = None

    @property
    def device(self) -> str | None:
        """The paired device that asked for what is being done. A routine keeps its starter's."""
        return self.current.device if self._active else self._device

    @contextmanager
    def asked_by(self, device: str | None) -> Iterator[None]:
        outer, self._device = self._device, device
        try:
            yield
        finally:
            self._device = outer

    @property
    def current(self) -> Task:
        return self._active[-1]

    def require_conditions(self) -> None:
        """Raise what the routine that is taking a step, if any, can no longer rely on."""
        if self._active and (error := self.current.broken_condition()):
            raise error

    @property
    def any_running(self) -> bool:
        return any(task.running for task in self._tasks)

    def start(self, routine: Routine, done: Done | None = None) -> Task:
        """Runs it up to its first wait. `done` gets the error that ended it, or None."""
        task = Task(routine, self._clock, done, self._active, self.device)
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
