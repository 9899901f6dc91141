"""Puts one agent's parts together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from attrs import field, frozen

from unstuck.approve.approver import Approver
from unstuck.approve.repaints import Repainter
from unstuck.core.context import Context
from unstuck.detect.detector import Watch
from unstuck.keys.keyboard import Keyboard
from unstuck.keys.messenger import Messenger
from unstuck.recover.recovery import Recovery
from unstuck.recover.stagger import Stagger
from unstuck.recover.steps import Steps
from unstuck.recover.watchdog import Silence


@frozen
class Commons:
    """What the agents of one server share."""

    prompt_numbers: Iterator[int] = field(factory=lambda: count(1))
    stagger: Stagger = field(factory=Stagger)


class Parts:
    def __init__(self, context: Context, cols: int, rows: int, commons: Commons) -> None:
        self.context = context
        self.watch = watch = Watch(context, cols, rows, commons.prompt_numbers)
        self.keyboard = keyboard = Keyboard(context, watch)
        self.messenger = Messenger(context, watch, keyboard)
        self.repainter = Repainter(context, watch)
        self.approver = Approver(context, watch, keyboard, self.messenger, self.repainter)
        self.silence = Silence(context, watch, keyboard, self.repainter)
        self.steps = Steps(context, watch, keyboard, self.messenger, self.approver)
        self.recovery = Recovery(context, watch, keyboard, self.steps, commons.stagger)
