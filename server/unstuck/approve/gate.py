"""Decides whether automation may approve a prompt, by its kind and by the guard."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from unstuck.approve import ladder
from unstuck.approve.allowances import Allowance, allowance_for
from unstuck.approve.guard import Guard
from unstuck.approve.guard_checks import GuardChecks, as_asked
from unstuck.approve.rulings import Ruling, rule
from unstuck.core.context import Context
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog
from unstuck.guard import Policy
from unstuck.guard.disk import Disk
from unstuck.settings import Settings
from unstuck.shapes import PERMISSIONS, Mode, PromptKind

HELD_BY_US = "Held by Unstuck"
"""How a reason starts that a CLI is to show in its dialog."""
_FOR_A_PERSON = {
    PromptKind.PLAN: "Only `unattended` accepts a plan",
    PromptKind.TRUST: "Only `unattended` with `trustFolders` on trusts a folder",
    PromptKind.QUESTION: "It asks for an answer that only a person has",
    PromptKind.LIMIT: "A usage limit was reached",
    PromptKind.SECRET: "It asks for a secret",
    PromptKind.OTHER: "It is not a permission prompt",
}


@frozen
class Hold:
    reason: str
    guarded: bool = False


def policy_of(settings: Settings, allowed_commands: frozenset[str] = frozenset()) -> Policy:
    return Policy(
        allow=settings.allow,
        hold=settings.hold,
        allowed_commands=allowed_commands,
        hold_unlisted=settings.hold_unlisted,
        allow_tools=settings.allow_tools,
        readable=settings.readable,
    )


class Gate:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._judged: tuple[PendingPrompt, Settings, Dialog, ToolCall | None] | None = None
        self._call_rulings: dict[ToolCall, Ruling] = {}
        self._noted: tuple[PendingPrompt, str] | None = None
        self._ruling = Ruling(None, 0)
        self._settled: tuple[PendingPrompt, str | None] | None = None
        """The last verdict that waited for no look."""
        self._patterns: WeakKeyDictionary[PendingPrompt, tuple[Policy, Ruling | None]]
        self._patterns = WeakKeyDictionary()
        """The patterns that a held call has been judged by, and its ruling if they are new."""
        self._guard_at = lru_cache(maxsize=4)(self._new_guard)
        self._passes_if_allowed = lru_cache(maxsize=1)(self._try_allowed)

    def judge(self, prompt: PendingPrompt) -> Hold | None:
        self._patterns.setdefault(prompt, (policy_of(self._context.settings), None))
        if prompt.held:
            return Hold(prompt.held.reason, guarded=True)
        dialog = prompt.fullest
        if dialog.kind in PERMISSIONS or dialog.note:
            if objection := self._ask_guard(prompt, dialog):
                return Hold(objection, guarded=True)
        elif not self._accepts(dialog.kind):
            return Hold(_FOR_A_PERSON[dialog.kind])
        # The options may be below a short screen. The key is then read while the screen is tall.
        drawn = prompt.dialog if prompt.dialog.choices else dialog
        if drawn.approve is None and not ladder.needs_ladder(dialog):
            return Hold(prompt.dialog.obstacle or "No key is known that allows it just once")
        return None

    def judge_call(
        self, call: ToolCall, *, asked: bool, once_looked: Callable[[], None] = lambda: None
    ) -> Ruling:
        """Judge a call that a hook has reported. `asked` says that the CLI shows a dialog."""
        return rule(
            self._context, lambda disk: self._checks(disk).of_call(call, asked=asked), once_looked
        )

    def frees(self, prompt: PendingPrompt, call: ToolCall) -> bool:
        """Whether the user's patterns have changed since the call was held, and now pass it."""
        policy = policy_of(self._context.settings)
        judged_by, ruling = self._patterns.get(prompt, (policy, None))
        if policy != judged_by:
            ruling = self.judge_call(call, asked=True)
            self._patterns[prompt] = (policy, ruling)
        return bool(ruling and not (ruling.is_looking or ruling.reason))

    def is_looking(self, prompt: PendingPrompt) -> bool:
        """Whether the verdict on the prompt still waits for a look at the disk."""
        self.judge(prompt)
        return any(each.is_looking for each in self._rulings_on(prompt))

    def has_judged_since(self, prompt: PendingPrompt, moment: float) -> bool:
        """Judges the prompt again if need be, since the disk may have changed."""
        if any(each.made_at < moment and not each.reason for each in self._rulings_on(prompt)):
            self._judged = None
        return not self.is_looking(prompt)

    def allowance_for(self, prompt: PendingPrompt) -> Allowance | None:
        """What "allow here" would save, if that lets it pass. The user's `hold` patterns win."""
        dialog, place = prompt.exact, self._context.place
        if self._note(prompt) and not any(each.held_by_us for each in prompt.calls):
            return None
        if prompt.call:
            return self.allowance_for_call(as_asked(prompt.call, dialog))
        if dialog.kind is not PromptKind.COMMAND or dialog.truncated or not dialog.subject:
            return None
        call = ToolCall(CallKind.COMMAND, "", place.cwd, place.project, command=dialog.subject)
        return self.allowance_for_call(as_asked(call, dialog))

    def allowance_for_call(self, call: ToolCall) -> Allowance | None:
        allowance = allowance_for(call, self._context.place)
        passes = allowance and self._passes_if_allowed(self._context.settings, call)
        return allowance if passes else None

    def can_allow_here(self, prompt: PendingPrompt) -> bool:
        return self.allowance_for(prompt) is not None

    def objection_to(self, prompt: PendingPrompt) -> str | None:
        """What the guard has held against a drawing of the prompt, if anything."""
        return self._settled[1] if self._settled and self._settled[0] is prompt else None

    def keep_objection(self, prompt: PendingPrompt, objection: str) -> None:
        """The last server's guard held this against the prompt."""
        self._judged = (prompt, self._context.settings, prompt.dialog, prompt.call)
        self._ruling = Ruling(objection, self._context.clock.now)
        self._settled = (prompt, objection)

    def _rulings_on(self, prompt: PendingPrompt) -> list[Ruling]:
        is_judged = self._judged and self._judged[0] is prompt
        return [self._ruling, *self._call_rulings.values()] if is_judged else []

    def _accepts(self, kind: PromptKind) -> bool:
        trusted = kind is PromptKind.TRUST and self._context.settings.trust_folders
        return self._context.mode is Mode.UNATTENDED and (kind is PromptKind.PLAN or trusted)

    def _ask_guard(self, prompt: PendingPrompt, dialog: Dialog) -> str | None:
        settings, call, note = self._context.settings, prompt.call, self._note(prompt)
        if not (self._judged and self._judged[0] is prompt and self._judged[1] is settings):
            self._judged, self._call_rulings = None, {}
        asked = [each for each in prompt.calls if each.asked]
        by_person = all(each.approved_by_person for each in asked)
        if self._judged is None or not self._still_stands(*self._judged[2:], dialog, call):
            self._ruling = rule(
                self._context,
                lambda disk: self._checks(disk).of_dialog(dialog, call, by_person=by_person),
            )
            self._judged = (prompt, settings, dialog, call)
        if HELD_BY_US in f"{note} {dialog.text}" and any(each.held_by_us for each in asked):
            # The note only repeats the guard's own reason, which a new pattern may lift.
            note = None
        objection = self._against_calls(prompt) or note or self._ruling.reason
        if not any(each.is_looking for each in self._rulings_on(prompt)):
            self._settled = (prompt, objection)
        # Automation waits for a look, so it shows no new hold that the look may lift or reword.
        is_manual = self._context.mode is Mode.MANUAL
        return self.objection_to(prompt) or (objection if is_manual else None)

    def _still_stands(
        self, earlier: Dialog, earlier_call: ToolCall | None, dialog: Dialog, call: ToolCall | None
    ) -> bool:
        """A redraw that shows less of the danger doesn't lift a hold."""
        held_whole = self._ruling.reason is not None and not (
            self._ruling.is_looking or earlier.truncated
        )
        return earlier_call == call and (earlier == dialog or held_whole)

    def _note(self, prompt: PendingPrompt) -> str | None:
        """The CLI's own wish for a person holds, even once it is out of view."""
        if note := prompt.fullest.note or prompt.dialog.note:
            self._noted = (prompt, note)
        return self._noted[1] if self._noted and self._noted[0] is prompt else None

    def _against_calls(self, prompt: PendingPrompt) -> str | None:
        """Every call that the dialog could be about must pass, whether or not it is tied."""
        for each in prompt.calls:
            if each.approved_by_person:
                continue
            if each.call not in self._call_rulings:
                self._call_rulings[each.call] = self.judge_call(each.call, asked=True)
            if reason := self._call_rulings[each.call].reason:
                return reason
            if each.held_by_us and not self.frees(prompt, each.call):
                return "The guard has asked about it, so only a person approves it"
        return None

    def _checks(self, disk: Disk) -> GuardChecks:
        return GuardChecks(self._context, self._guard_at, disk)

    def _new_guard(self, settings: Settings, cwd: str, project: str, *allowed: str) -> Guard:
        """Cached, since a guard remembers which of the user's patterns time out."""
        place = evolve(self._context.place, cwd=cwd, project=project)
        return Guard(place, policy_of(settings, frozenset(allowed)))

    def _try_allowed(self, _: Settings, call: ToolCall) -> bool:
        return not self._checks(Disk()).of_call(evolve(call, fault=None), asked=True, allowed=True)
