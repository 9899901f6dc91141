"""Puts one agent's parts together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from attrs import field, frozen

from unstuck.approve.approver import Approver
from unstuck.approve.call_guard import CallGuard
from unstuck.approve.form_reader import FormReader
from unstuck.approve.held_calls import HeldCalls
from unstuck.approve.repaints import Repainter
from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.keys.keyboard import Keyboard
from unstuck.keys.messenger import Messenger
from unstuck.recover.handover import Handover
from unstuck.recover.recovery import Recovery
from unstuck.recover.stagger import Stagger
from unstuck.recover.steps import Steps
from unstuck.recover.watchdog import Watchdog
from unstuck.session.checkpoint_triggers import CheckpointTriggers
from unstuck.session.meter import Meter
from unstuck.session.task_queue import TaskQueue
from unstuck.session.verifier import Verifier
from unstuck.shapes import Phase


@frozen
class SharedState:
    """What the agents of one server share."""

    prompt_numbers: Iterator[int] = field(factory=lambda: count(1))
    stagger: Stagger = field(factory=Stagger)


class Parts:
    def __init__(self, context: Context, cols: int, rows: int, shared: SharedState) -> None:
        self.context = context
        self.detector = detector = Detector(context, cols, rows, shared.prompt_numbers)
        self.keyboard = keyboard = Keyboard(context, detector)
        self.messenger = Messenger(context, detector, keyboard)
        self.repainter = Repainter(context, detector, keyboard.input)
        self.held_calls = held = HeldCalls(context, detector, keyboard)
        self.approver = Approver(context, detector, keyboard, self.messenger, self.repainter, held)
        self.call_guard = CallGuard(context, detector, keyboard, self.approver.gate, held)
        self.form_reader = FormReader(context, detector, keyboard, self.repainter)
        self.watchdog = Watchdog(context, detector, keyboard, self.repainter)
        self.steps = Steps(context, detector, keyboard, self.messenger, self.approver)
        self.handover = handover = Handover(context, detector, keyboard, self.messenger)
        self.recovery = Recovery(context, detector, keyboard, self.steps, handover, shared.stagger)
        self.checkpoint_triggers = CheckpointTriggers(context, detector, self.approver)
        self.verifier = Verifier(context, detector, self.messenger, handover, self._tasks_wait)
        self.queue = TaskQueue(
            context,
            detector,
            keyboard,
            self.messenger,
            self.recovery,
            self.verifier,
            self._gives_up_on_prompt,
        )
        self.meter = Meter(context, detector, self.recovery, self.queue)
        handover.carry, handover.is_carrying = self.queue.carry, lambda: self.queue.state.carrying

    def _tasks_wait(self) -> bool:
        return bool(self.queue.state.tasks)

    def _gives_up_on_prompt(self) -> bool:
        """`unattended` will deny what is asked, and so go on without a person."""
        return self.approver.phase is Phase.HELD and self.approver.due is not None
