"""Handles an episode of errors or stalls: recommends the next step, and in `unattended` takes it.

An episode lasts until there is real progress or a person steps in. Steps are counted within it, so
that a reminder which only brings the same error back leads on to the next step, and at last to a
person.
"""

from __future__ import annotations

from collections import Counter, deque

from unstuck.core.advice import Advice, AdviceRequest
from unstuck.core.context import Context
from unstuck.core.handover import Contender
from unstuck.core.routines import Done, Routine, Task, is_running
from unstuck.core.saved import SavedRecovery
from unstuck.core.spending import end_of_limit
from unstuck.detect.detector import Detector
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.recover import rules
from unstuck.recover.consultation import open_steps
from unstuck.recover.fallback import Fallback
from unstuck.recover.handover import Handover
from unstuck.recover.plans import RESET_MARGIN_MS, StepPlan
from unstuck.recover.resets import reset_time
from unstuck.recover.rules import Problem, Trouble
from unstuck.recover.stagger import Stagger
from unstuck.recover.steps import Steps
from unstuck.shapes import Actor, Mode, Outcome, State, Step
from unstuck.shapes.snapshot import Recommendation
from unstuck.shapes.turns import Turn
from unstuck.text.masking import mask_secrets

HOUR_MS = 3_600_000
PERSON_PRESENT_MS = 10_000
LONGEST_LOGGED_ERROR = 300


class Recovery:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        keyboard: Keyboard,
        steps: Steps,
        handover: Handover,
        stagger: Stagger,
    ) -> None:
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard, self._steps, self._stagger = (
            detector,
            keyboard,
            steps,
            stagger,
        )
        self._handover, self._fallback = handover, Fallback(context, detector, keyboard, handover)
        self._plan: StepPlan | None = None
        self._task: Task | None = None
        self._automatic = False
        self._taken: Counter[Trouble] = Counter()
        self._history: list[Step] = []
        self._restarts: deque[float] = deque(maxlen=1000)
        self._resets: dict[str, int | None] = {}
        self._last_failure = ""
        detector.turns.log.listen(self._follow_turn)

    @property
    def healing(self) -> str | None:
        if not is_running(self._task):
            return None
        return self._next.advice.reason if self._next else "Bringing it back"

    @property
    def recommendation(self) -> Recommendation | None:
        plan = self._next
        if plan is None or (plan.problem.trouble, plan.advice.step) == (Trouble.DONE, Step.NONE):
            return None
        advice, due_at = plan.advice, None if plan.due is None else plan.due_at
        return Recommendation(advice.step, advice.reason, advice.source, due_at, plan.reset_at)

    def update(self) -> None:
        if is_running(self._task):
            return
        problem = self._diagnose()
        busy = problem is not None and problem.trouble in rules.BUSY
        if self._detector.activity.state is State.TOOL_EXECUTING and not busy:
            self._note_progress(Trouble.ENDLESS)
        if self._detector.working:
            self._resets.clear()
        if problem is None:
            self._plan = None
        elif not (self._plan and self._still_fits(self._plan, problem)):
            self._plan = self._make_plan(problem)
        if self._plan and self._plan.problem.trouble in (Trouble.LIMIT, Trouble.RETRYING):
            self._correct_reset(self._plan)
        self._fallback.update(None if self._steps.has_draft else self._plan)
        if self._next and self._context.mode is Mode.UNATTENDED and self._is_due(self._next):
            self._take(self._next, Actor.RECOVERY)

    def advised(self, question: AdviceRequest, advice: Advice | None) -> None:
        plan = self._plan
        if plan is None or plan.question is not question:
            return
        plan.question = None
        if advice is None or advice.step not in open_steps(question):
            return
        if not self._obstacle_to(advice.step, plan.problem.trouble):
            plan.advice = advice
            self._schedule(plan)

    def take_now(self, done: Done) -> None:
        if is_running(self._task):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A recovery step is under way")
        if self._next is None or self._next.advice.step is Step.NONE:
            raise UnstuckError(Code.INVALID_REQUEST, "No step is recommended for this agent now")
        self._take(self._next, Actor.PERSON, done)

    def hand_over(self, to: Contender, reason: str, done: Done) -> None:
        """For a person, whatever the mode."""

        def begun(error: Exception | None) -> None:
            if error:
                done(error)
            else:
                self._handover.see_through(done)

        self.abandon_step()
        self._context.routines.start(self._begin_handover(to, Actor.PERSON, reason), begun)

    def carry_on(self) -> None:
        if not self._context.cap:
            self._run(self._steps.carry_on(Actor.RECOVERY), None)

    def note_cap_lifted(self, *, carry_on: bool) -> None:
        """With `carry_on`, the cap has cut a task short, and the queue waits for that task."""
        self._taken[Trouble.CAPPED] = 0
        is_handed_over = self._handover.passage or self._handover.is_carrying()
        is_free = not (is_running(self._task) or is_handed_over)
        if not (carry_on and self._context.mode is Mode.UNATTENDED and is_free):
            return
        if self._detector.turns.log.turns:
            self._run(self._steps.remind(Actor.RECOVERY, "Its cap no longer holds"), None)
        else:
            self.carry_on()

    def note_person(self) -> None:
        """A person's message or restart begins a new episode."""
        self._taken.clear()
        self._resets.clear()
        self._history, self._last_failure = [], ""
        # This trouble lasts until the message is taken, and would be escalated again meanwhile.
        if not (self._plan and self._plan.problem.trouble is Trouble.STRANDED):
            self._plan = None

    def abandon_step(self) -> None:
        if self._task:
            self._task.stop()

    def abandon_automatic_step(self) -> None:
        if self._automatic:
            self.abandon_step()

    def save(self) -> SavedRecovery:
        taken = tuple((trouble.name, count) for trouble, count in self._taken.items())
        resets = tuple(self._resets.items())
        return SavedRecovery(taken, tuple(self._history), tuple(self._restarts), resets)

    def restore(self, saved: SavedRecovery) -> None:
        self._taken = Counter({Trouble[name]: count for name, count in saved.taken})
        self._history, self._resets = list(saved.history), dict(saved.resets)
        self._restarts.extend(saved.restarts)

    def replan(self) -> None:
        if self._plan and self._plan.due is not None:
            self._schedule(self._plan)

    @property
    def _next(self) -> StepPlan | None:
        return self._plan and (self._fallback.detour or self._plan)

    def _diagnose(self) -> Problem | None:
        """A handover deals with a failed start itself, and sends its task past an old error."""
        problem, handover = rules.diagnose(self._detector, self._context.cap), self._handover
        if problem is None or problem.trouble is Trouble.UNANSWERED:
            return problem
        at_rest = not (self._detector.exited or self._detector.turns.open)
        is_past_error = handover.is_carrying() and at_rest
        return None if handover.passage or is_past_error else problem

    def _begin_handover(self, to: Contender, actor: Actor, reason: str) -> Routine:
        reset_at = self._fallback.end_of_wait(self._plan) if self._plan else None
        yield from self._handover.begin(to, actor, reason, reset_at)
        self.note_person()

    def _follow_turn(self, turn: Turn) -> None:
        if turn.outcome is Outcome.DONE and not self._detector.exited:
            self._note_progress()

    def _note_progress(self, *despite: Trouble) -> None:
        """`despite` are the troubles that this kind of progress does not end."""
        if self._history or self._taken[Trouble.ENDLESS]:
            self._taken = Counter({each: self._taken[each] for each in (Trouble.DONE, *despite)})
            self._history, self._last_failure = [], ""

    def _still_fits(self, plan: StepPlan, problem: Problem) -> bool:
        """A restart that was only offered to a person must not be taken after a change of mode."""
        forbidden = plan.advice.step is Step.RESTART and self._would_rerun_unasked()
        return plan.problem.trouble is problem.trouble and not forbidden

    def _would_rerun_unasked(self) -> bool:
        context = self._context
        plain = not self._detector.is_agent or context.identity.foreground_notice is not None
        automatic = context.chosen_mode is Mode.UNATTENDED
        return plain and automatic and not context.settings.restart_programs

    def _make_plan(self, problem: Problem) -> StepPlan:
        trouble, taken, context = problem.trouble, self._taken[problem.trouble], self._context
        step = rules.next_step(trouble, taken, context.settings)
        busy = trouble in rules.BUSY
        reason = problem.message if busy and problem.message else trouble.value
        if busy and taken and self._last_failure:
            step = Step.ESCALATE
        elif step is Step.INTERRUPT and trouble is Trouble.ENDLESS and context.profile.background:
            step = Step.BACKGROUND
        if obstacle := self._obstacle_to(step, trouble):
            step = Step.NONE if trouble in rules.HARMLESS else Step.ESCALATE
            reason += f", and {obstacle}"
        elif step is Step.ESCALATE and taken:
            tried = (f"{count} × {each}" for each, count in Counter(self._history).items())
            reason += f", and {' and '.join(tried)} did not help"
        reason += f": {problem.message}" if trouble is Trouble.STRANDED else self._last_failure
        plan = StepPlan(
            problem, Advice(step, reason), self._clock.now, None, began_at=self._clock.epoch
        )
        if trouble is Trouble.LIMIT:
            plan.reset_at = self._reset_of(problem.message or "")
        self._schedule(plan)
        if not (busy or trouble in rules.HARMLESS):
            question = self._question(plan)
            plan.question = question if context.host.consult(question) else None
        return plan

    def _correct_reset(self, plan: StepPlan) -> None:
        """A screen rounds the time or leaves it out. The CLI's records have it exact."""
        quota, turns = self._context.spending.quota, self._detector.turns.log.turns
        if not (quota and turns and quota.measured_at >= turns[-1].started_at):
            return
        exact = end_of_limit(quota, quota.measured_at)
        if exact and exact != plan.reset_at:
            plan.reset_at = exact
            self.replan()

    def _reset_of(self, message: str) -> int | None:
        """Parse each message once, so "in 2 hours" does not move when it is shown again."""
        if message not in self._resets:
            self._resets = {message: reset_time(message, self._clock.epoch, self._context.zone)}
        return self._resets[message]

    def _obstacle_to(self, step: Step, trouble: Trouble) -> str | None:
        if step is Step.RESTART:
            if self._context.identity.restart_repeats:
                return "a restart would run its command again, which may repeat work"
            if self._context.identity.foreground_notice and not self._detector.exited:
                return "its CLI was started from a shell or a script, and would not be resumed"
            if self._would_rerun_unasked():
                return "running a plain program again may repeat work (see `restartPrograms`)"
            recent = sum(at > self._clock.now - HOUR_MS for at in self._restarts)
            if recent >= self._context.settings.max_restarts:
                return f"it has been restarted {recent} times within an hour"
        if step is Step.INTERRUPT and not self._context.profile.interrupt:
            return "no key is known that interrupts it"
        if step is Step.REMIND or (step is Step.RESTART and trouble is not Trouble.FAILED):
            # Whatever blocks a message, such as a draft, would be lost in a restart.
            return self._steps.why_no_reminder()
        return None

    def _schedule(self, plan: StepPlan) -> None:
        step, trouble = plan.advice.step, plan.problem.trouble
        if step is Step.NONE and trouble in rules.HARMLESS:
            plan.due = None
            return
        taken = self._taken[trouble]
        plan.due = plan.since + rules.wait_before(step, trouble, taken, self._context.settings)
        plan.due_at = self._clock.to_epoch(plan.due)
        if plan.reset_at and step is not Step.ESCALATE:
            # If the reset time has passed and a step has failed since, keep the usual backoff.
            plan.due = plan.due if taken and plan.reset_at <= self._clock.epoch else plan.since
            plan.due_at = max(self._clock.to_epoch(plan.due), plan.reset_at + RESET_MARGIN_MS)

    def _is_due(self, plan: StepPlan) -> bool:
        clock, detector = self._clock, self._detector
        if plan.due is None or plan.question or not clock.reached(plan.due):
            return False
        if plan.advice.step is Step.ESCALATE:
            return True
        if detector.prompt and detector.prompt.cancelled:
            return False
        if plan.reset_at and not clock.reached_epoch(plan.reset_at + RESET_MARGIN_MS):
            return False
        if plan.problem.trouble is Trouble.HUNG and detector.activity.last_progress > plan.since:
            # The agent makes progress again, and is `stalled` only because of the hysteresis.
            plan.since = detector.activity.last_progress
            self._schedule(plan)
            clock.wake(plan.due)
            return False
        if not detector.exited and not clock.reached(detector.typed_at + PERSON_PRESENT_MS):
            return False
        if plan.problem.trouble is not Trouble.LIMIT:
            return True
        gap = self._context.settings.limit_stagger_ms
        return clock.reached(
            clock.now + self._stagger.claim(self._context.program, clock.epoch, gap)
        )

    def _take(self, plan: StepPlan, actor: Actor, done: Done | None = None) -> None:
        step, reason = plan.advice.step, _with_error(plan)
        self._clock.wake(self._clock.now)
        plan.due = None
        if step is Step.ESCALATE:
            self._keyboard.note(ActionRequest(actor, "escalate", reason), self._detector.prompt)
            self._context.host.alert(reason)
            if plan.problem.trouble in rules.BUSY:
                self._detector.headway.note_given_up()
            if done:
                done(None)
            return
        if plan.successor:
            if done:
                self.hand_over(plan.successor, reason, done)
            else:
                self._run(self._begin_handover(plan.successor, actor, reason), None)
            return
        self._taken[plan.problem.trouble] += 1
        self._history.append(step)
        self._resets.clear()
        if step is Step.REMIND:
            self._run(self._steps.remind(actor, reason), done)
        elif plan.problem.trouble is Trouble.ENDLESS:
            self._run(self._steps.stop_command(actor, reason), done)
        elif step is Step.INTERRUPT:
            self._run(self._steps.break_off(actor, reason), done)
        elif step is Step.RESTART:
            self._restarts.append(self._clock.now)
            self._run(self._steps.restart(actor, reason, carry_on=True), done)
        else:
            self._plan = None

    def _run(self, routine: Routine, done: Done | None) -> None:
        def finished(error: Exception | None) -> None:
            self._plan = None
            self._last_failure = f" (the last step failed: {error})" if error else ""
            if done:
                done(error)
            elif error and not (self._context.cap or rules.diagnose(self._detector, None)):
                self._detector.note_could_not_continue(error)

        self._automatic = done is None
        self._task = self._context.routines.start(routine, finished)

    def _question(self, plan: StepPlan) -> AdviceRequest:
        detector, activity = self._detector, self._detector.activity
        return AdviceRequest(
            cli=self._context.profile.name,
            state=activity.state,
            stalled_in=activity.stalled_in,
            seconds=int((self._clock.now - activity.last_progress) / 1000),
            error=plan.problem.message,
            exit_code=detector.run.exit_code,
            steps_taken=tuple(self._history),
            suggested=plan.advice,
            screen=detector.sampler.view.rows,
        )


def _with_error(plan: StepPlan) -> str:
    """The reason plus the error's text, which will have left the screen when the log is read."""
    reason, message = plan.advice.reason, plan.problem.message
    if not message or message in reason:
        return reason
    return f"{reason}: {' '.join(mask_secrets(message).split())[:LONGEST_LOGGED_ERROR]}"
