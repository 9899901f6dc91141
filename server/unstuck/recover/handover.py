"""Puts another CLI in an agent's place, or brings the first back if the other does not start.

No step is a routine's: each follows from the saved stage, so the next server takes the same one.
The unfinished task goes by the queue, which sends nothing twice.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from unstuck.core.context import Context
from unstuck.core.handover import Contender, HandoverStage, HandoverState, Passage
from unstuck.core.pace import REACTION_MS, REST_MS, START_UP_MS
from unstuck.core.queue import is_whole
from unstuck.core.routines import Done, Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.turn.phases import TurnPhase
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.message_text import pasteable_part
from unstuck.keys.messenger import Messenger
from unstuck.shapes import Actor, FindingKind, Outcome
from unstuck.shapes.turns import Turn
from unstuck.text.masking import plain_line

_TAKE_OVER = "Another agent began this task, and did not finish it. Carry on with it:\n\n"
_WORDS_UNKNOWN = "Its unfinished task was not handed over, since its words are not known. Send it"
_ABOUT_TO_CHANGE = (TurnPhase.RESTING, TurnPhase.SUBMITTED)
_LEFT_BEHIND = (FindingKind.CIRCLES, FindingKind.ENDLESS_COMMAND)
QUOTED_CHARACTERS = 200
"""How much of its screen is quoted when a CLI does not start."""


class Handover:
    def __init__(
        self, context: Context, detector: Detector, keyboard: Keyboard, messenger: Messenger
    ) -> None:
        self.carry: Callable[[str, int], None] = lambda text, task: None
        """Puts an unfinished task at the head of the queue."""
        self.is_carrying: Callable[[], bool] = bool
        self._context, self._clock, self._detector = context, context.clock, detector
        self._keyboard, self._messenger, self._turns = keyboard, messenger, detector.turns
        self._state = HandoverState()
        self._first_turn: int | None = None
        """The number of the turn that has the task's words, which a hook may yet complete."""
        self._host_is_asked = False
        self._ready_since: float | None = None
        self._failure: str | None = None
        self._askers: list[Done] = []
        detector.turns.log.listen(self._follow_turn)
        detector.findings.wait_for(lambda: self.progress)

    @property
    def state(self) -> HandoverState:
        account = self._turns.postscripts.about_handover
        return (
            self._state if account == self._state.account else evolve(self._state, account=account)
        )

    @property
    def passage(self) -> Passage | None:
        return self._state.passage

    @property
    def progress(self) -> str | None:
        passage = self.passage
        if passage is None or passage.stage is HandoverStage.HALTED:
            return None
        return f"{'Going back' if passage.failure else 'Handing over'} to {passage.to.title}"

    @property
    def healing(self) -> str | None:
        """Not at a dialog or after a long start, where a person may be needed."""
        run = self._detector.run
        goes_on = run.ending or (self._detector.is_starting and not self._detector.prompt)
        return self.progress if goes_on else None

    @property
    def would_lose_task(self) -> bool:
        return self._owes_task() and not is_whole(self._words())

    def restore(self, stored: HandoverState) -> None:
        self._state = stored
        self._turns.postscripts.note_handover(stored.account)

    def begin(self, to: Contender, actor: Actor, reason: str, reset_at: int | None) -> Routine:
        """Waits first for a turn that is just ending or beginning, to know whether it is owed."""
        if not (yield Wait(REACTION_MS, lambda: not self._messenger.busy)):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A message is being sent")
        yield Wait(
            self._context.settings.hysteresis_ms + REST_MS,
            lambda: self._turns.phase not in _ABOUT_TO_CHANGE,
        )
        state, earlier, automatic = self._state, self.passage, actor is not Actor.PERSON
        if self._messenger.busy or (earlier and earlier.stage is HandoverStage.SWITCHING):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A message or a handover is under way")
        # A CLI that has not started is no place to come back to, so the one before it stays that.
        passage = Passage(to, automatic, earlier.owes_task if earlier else self._owes_task())
        self._state = evolve(
            state,
            passage=evolve(passage, reset_at=reset_at),
            left=state.left if earlier else None,
            moves=state.moves + 1 if automatic else 0,
            text=self._words(),
        )
        try:
            self._ask_host()
        except UnstuckError:
            self._state = state
            raise
        self._first_turn = self._failure = None
        told = f"From {self._context.profile.title} to {to.title}: {reason}"
        self._keyboard.note(ActionRequest(actor, "handover", told))

    def see_through(self, done: Done) -> None:
        """`done` is called once a CLI has its task or waits for a person, with any failure."""
        self._askers.append(done)

    def note_left(self, left: Contender) -> None:
        """The host has ended the CLI. Only the one that had the place is remembered."""
        passage, state = self.passage, self._state
        if passage and not state.left:
            knows_task = self._turns.log.turns or self._context.identity.resumed
            task = state.task if knows_task and not self.is_carrying() else None
            self._state = evolve(state, left=evolve(left, task=task, reset_at=passage.reset_at))

    def note_started(self) -> None:
        self._set_stage(HandoverStage.STARTING)

    def note_ended_by_person(self) -> None:
        self._set_stage(HandoverStage.HALTED)

    def note_failed(self, cause: str) -> None:
        passage, left = self.passage, self._state.left
        if not (passage and self.progress):
            return
        failure = f"{passage.to.title} could not start ({cause})"
        if left and not passage.failure:
            self._state = evolve(self._state, passage=evolve(passage, to=left, failure=failure))
            if not left.restart_repeats:
                self._failure = f"{failure}, so {left.title} comes back"
                self._keyboard.note(ActionRequest(Actor.RECOVERY, "restart", self._failure))
                self._ask_host()
                return
            failure += f", and a restart of {left.title} may repeat work"
        self._failure = f"{passage.failure}, and {failure}" if passage.failure else failure
        self._set_stage(HandoverStage.HALTED)
        self._keyboard.note(ActionRequest(Actor.RECOVERY, "escalate", self._failure))
        self._context.host.alert(self._failure)

    def update(self) -> None:
        self._follow_words()
        passage = self.passage
        if passage and passage.stage is HandoverStage.SWITCHING and not self._host_is_asked:
            self._ask_host()
        elif passage and passage.stage is HandoverStage.STARTING:
            # The first CLI has nobody to give way to, so it is watched like any that starts.
            if self._has_started() or (passage.failure and not self._detector.is_starting):
                self._finish(passage)
            elif not passage.failure and (cause := self._why_given_up(passage)):
                self.note_failed(cause)
        if self._askers and self._has_settled():
            cut_short = (
                "It was ended during the handover" if self.passage and not self.progress else None
            )
            cause = self._failure or cut_short
            while self._askers:
                self._askers.pop()(UnstuckError(Code.COULD_NOT_START, cause) if cause else None)

    def _has_settled(self) -> bool:
        detector = self._detector
        if self.progress and detector.run.ending:
            return False
        if detector.prompt or self._clock.reached(detector.run.starting_since + 2 * START_UP_MS):
            return True
        is_held_up = self._context.paused or bool(self._context.cap) or detector.exited
        return not self.progress and (is_held_up or not self.is_carrying())

    def _ask_host(self) -> None:
        self._context.host.restart()
        self._set_stage(HandoverStage.SWITCHING)
        self._detector.note_ending()
        self._host_is_asked = True

    def _set_stage(self, stage: HandoverStage) -> None:
        if self.passage:
            self._state = evolve(self._state, passage=evolve(self.passage, stage=stage))
            self._ready_since = None
            self._clock.wake(self._clock.now)

    def _has_started(self) -> bool:
        """A CLI may draw its box before it asks about trust or a login."""
        at_box = self._messenger.draft is not None and not self._detector.reading.starts_up
        if not (at_box or (self._turns.open and self._detector.is_agent)):
            self._ready_since = None
            return False
        if self._ready_since is None:
            self._ready_since = self._clock.now
        return self._clock.reached(self._ready_since + REST_MS)

    def _why_given_up(self, passage: Passage) -> str | None:
        """A person who has asked for the handover may take their time over a dialog."""
        detector, prompt = self._detector, self._detector.prompt
        if not passage.automatic and (prompt or detector.typed_at >= detector.run.starting_since):
            return None
        if not self._clock.reached(detector.run.starting_since + START_UP_MS):
            return None
        if not prompt:
            return "It showed no input box"
        return f"It asked: {plain_line(prompt.dialog.question or '', QUOTED_CHARACTERS)}"

    def _finish(self, passage: Passage) -> None:
        state = self._state
        self._state = evolve(state, passage=None, left=None if passage.failure else state.left)
        if passage.failure and self._context.identity.resumed:
            self._turns.postscripts.note_handover(None)
        if not passage.owes_task:
            return
        for kind in _LEFT_BEHIND:
            self._detector.findings.withdraw(kind)
        if self._context.identity.resumed and passage.to.task == state.task:
            self.carry(self._context.settings.remind_message, state.task)
        elif is_whole(state.text):
            self.carry((_TAKE_OVER if state.task else "") + pasteable_part(state.text), state.task)
        else:
            self._detector.note_incident(_WORDS_UNKNOWN)
            self._keyboard.note(ActionRequest(Actor.RECOVERY, "escalate", _WORDS_UNKNOWN))

    def _owes_task(self) -> bool:
        turns = self._turns
        if turns.unfinished or turns.follow_ups or self.is_carrying():
            return True
        if not turns.log.turns:
            return bool(self._unbegun_prompt)
        return turns.log.turns[-1].outcome not in (Outcome.DONE, Outcome.REFUSED)

    @property
    def _unbegun_prompt(self) -> str | None:
        """The task in the agent's first command, while no turn has begun."""
        return None if self._state.task else self._context.identity.opening_prompt

    def _words(self) -> str:
        """A person's messages during the turn may still wait in the CLI, and would end with it."""
        words = (self._state.text or self._unbegun_prompt, *self._turns.waiting)
        return "\n\n".join(filter(None, words))

    def _follow_turn(self, turn: Turn) -> None:
        if turn.outcome is Outcome.DONE:
            self._state = evolve(self._state, moves=0)
        if turn.task != self._state.task:
            opening, self._first_turn = self._unbegun_prompt, turn.number
            words = turn.message or opening or ""
            if words.startswith(_TAKE_OVER):
                words, self._first_turn = self._state.text, None
            elif words == self._context.settings.remind_message:
                # An earlier version stored no words, so its resumed task shows only this.
                words, self._first_turn = "", None
            self._state = evolve(self._state, task=turn.task, text=words)

    def _follow_words(self) -> None:
        for turn in self._turns.log.turns[-1:]:
            if turn.number == self._first_turn and turn.message not in (None, self._state.text):
                self._state = evolve(self._state, text=turn.message or "")
