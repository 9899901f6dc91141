"""Decides whether automation may approve a prompt, by its kind and by the guard."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from attrs import evolve, frozen

from unstuck.approve import ladder
from unstuck.approve.allowances import Allowance, allowance_for, starting_folder
from unstuck.approve.guard import Guard
from unstuck.core.context import Context
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog
from unstuck.guard import Place, Policy, Running
from unstuck.settings import Settings
from unstuck.shapes import PERMISSIONS, Mode, PromptKind

_NO_SUBJECT = "What it would act on can't be read"
_LEAVES_SANDBOX = "It asks to run outside the CLI's sandbox"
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
        self._call_verdicts: dict[ToolCall, Hold | None] = {}
        self._noted: tuple[PendingPrompt, str] | None = None
        self._objection: str | None = None
        self._guard_at = lru_cache(maxsize=4)(self._new_guard)
        self._passes_if_allowed = lru_cache(maxsize=1)(self._try_allowed)

    def judge(self, prompt: PendingPrompt) -> Hold | None:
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

    def judge_call(self, call: ToolCall, *, asked: bool) -> Hold | None:
        """Judge a call that a hook has reported. `asked` says that the CLI shows a dialog."""
        allowed = self._is_saved(allowance_for(call, self._context.place))
        objections = self._check_call(self._context.settings, call, asked=asked, allowed=allowed)
        objection = call.fault or next(filter(None, objections), None)
        return Hold(objection, guarded=True) if objection else None

    def allowance_for(self, prompt: PendingPrompt) -> Allowance | None:
        """What "allow here" would save, if that lets it pass. The user's `hold` patterns win."""
        dialog, place = prompt.exact, self._context.place
        if self._note(prompt) and not any(each.held_by_us for each in prompt.calls):
            return None
        if prompt.call:
            return self.allowance_for_call(_as_asked(prompt.call, dialog))
        if dialog.kind is not PromptKind.COMMAND or dialog.truncated or not dialog.subject:
            return None
        call = ToolCall(CallKind.COMMAND, "", place.cwd, place.project, command=dialog.subject)
        return self.allowance_for_call(_as_asked(call, dialog))

    def allowance_for_call(self, call: ToolCall) -> Allowance | None:
        allowance = allowance_for(call, self._context.place)
        passes = allowance and self._passes_if_allowed(self._context.settings, call)
        return allowance if passes else None

    def can_allow_here(self, prompt: PendingPrompt) -> bool:
        return self.allowance_for(prompt) is not None

    def objection_to(self, prompt: PendingPrompt) -> str | None:
        """What the guard has held against a drawing of the prompt, if anything."""
        return self._objection if self._judged and self._judged[0] is prompt else None

    def keep_objection(self, prompt: PendingPrompt, objection: str) -> None:
        """The last server's guard held this against the prompt."""
        self._judged = (prompt, self._context.settings, prompt.dialog, prompt.call)
        self._objection = objection

    def _accepts(self, kind: PromptKind) -> bool:
        trusted = kind is PromptKind.TRUST and self._context.settings.trust_folders
        return self._context.mode is Mode.UNATTENDED and (kind is PromptKind.PLAN or trusted)

    def _ask_guard(self, prompt: PendingPrompt, dialog: Dialog) -> str | None:
        settings, call, note = self._context.settings, prompt.call, self._note(prompt)
        if not (self._judged and self._judged[0] is prompt and self._judged[1] is settings):
            self._judged, self._call_verdicts = None, {}
        asked = [each for each in prompt.calls if each.asked]
        by_person = all(each.approved_by_person for each in asked)
        if self._judged is None or not self._still_stands(*self._judged[2:], dialog, call):
            with_call = self._check_after_person if by_person else self._check_beside
            self._objection = with_call(dialog, call) if call else self._check(dialog)
            self._judged = (prompt, settings, dialog, call)
        return self._against_calls(prompt) or note or self._objection

    def _still_stands(
        self, earlier: Dialog, earlier_call: ToolCall | None, dialog: Dialog, call: ToolCall | None
    ) -> bool:
        """A redraw that shows less of the danger doesn't lift a hold."""
        held_whole = self._objection is not None and not earlier.truncated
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
            if each.call not in self._call_verdicts:
                self._call_verdicts[each.call] = self.judge_call(each.call, asked=True)
            if verdict := self._call_verdicts[each.call]:
                return verdict.reason
            if each.held_by_us:
                return "The guard has asked about it, so only a person approves it"
        return None

    def _check_after_person(self, dialog: Dialog, call: ToolCall) -> str | None:
        """A person approved the call before its dialog showed that it leaves the sandbox."""
        if not dialog.leaves_sandbox or call.leaves_sandbox or not call.command:
            return None
        guard = self._guard_at(self._context.settings, call.cwd, call.worktree)
        return self._against_leaving(leaves_sandbox=True) or guard.check_leaving(call.command)

    def _check_beside(self, dialog: Dialog, call: ToolCall) -> str | None:
        """Judge the call in the starting folder too, since the reported one may be made up."""
        place = self._context.place
        start = starting_folder(call, place)
        if call.kind is CallKind.COMMAND:
            named = _resolved(dialog.folder, evolve(place, cwd=start)) if dialog.folder else start
            asked = _as_asked(call, dialog)
            variants = (evolve(asked, cwd=folder) for folder in (call.cwd, start, named))
            others = [each for each in dict.fromkeys(variants) if each != call]
        elif call.paths and dialog.subject and not dialog.truncated:
            others = [evolve(call, cwd=start, paths=(dialog.subject, *dialog.more_paths))]
        else:
            others = []
        verdicts = (self.judge_call(each, asked=True) for each in others)
        return next((each.reason for each in verdicts if each), None)

    def _check(self, dialog: Dialog) -> str | None:
        guard, subject = self._guard(), dialog.subject
        if objection := self._against_leaving(leaves_sandbox=dialog.leaves_sandbox):
            return objection
        if dialog.truncated:
            return "Part of it is not on screen, so it can't be judged"
        if dialog.kind is PromptKind.CONFIRM:
            return _check_confirm(guard, dialog)
        if dialog.kind is PromptKind.TOOL:
            return guard.check_tool(dialog.tool, subject)
        if not subject:
            return _NO_SUBJECT
        if dialog.kind is PromptKind.EDIT:
            return next(filter(None, map(guard.check_edit, (subject, *dialog.more_paths))), None)
        return self._check_command(dialog, subject)

    def _check_call(
        self, settings: Settings, call: ToolCall, *, asked: bool, allowed: bool
    ) -> Iterator[str | None]:
        if call.kind is CallKind.COMMAND:
            command = call.command or ""
            lines = (command,) if allowed else ()
            guard = self._guard_at(settings, call.cwd, call.worktree, *lines)
            yield self._against_leaving(leaves_sandbox=call.leaves_sandbox)
            yield guard.check_command(command, _how_it_runs(call))
            return
        guard = self._guard_at(settings, call.cwd, call.worktree)
        if call.kind is CallKind.EDIT:
            yield from map(guard.check_edit, call.paths) if call.paths else [_NO_SUBJECT]
        elif call.kind is CallKind.READ:
            for path in call.paths or (call.cwd,):
                yield guard.check_hold_patterns(f"{call.tool} {path}")
                yield guard.check_tool(call.tool, path) if asked else guard.check_unasked_read(path)
        else:
            yield guard.check_hold_patterns(" ".join(filter(None, (call.tool, call.arguments))))
            yield guard.check_risk(call.tool, call.risk, allowed=allowed)
            if asked:
                yield guard.check_named_tool(call.tool, call.subject, allowed=allowed)

    def _against_leaving(self, *, leaves_sandbox: bool) -> str | None:
        """Where that is how routine work gets done, the command is judged more strictly instead."""
        is_routine = self._context.profile.leaves_sandbox_routinely
        return _LEAVES_SANDBOX if leaves_sandbox and not is_routine else None

    def _check_command(self, dialog: Dialog, command: str) -> str | None:
        place, settings = self._context.place, self._context.settings
        folder = _resolved(dialog.folder, place) if dialog.folder else place.cwd
        if folder == place.cwd and self._is_saved(Allowance(CallKind.COMMAND, command)):
            return self._guard(command).check_command(command)
        # The agent can forge the folder that a dialog names, so it adds a check and replaces none.
        guards = [self._guard()]
        if folder != place.cwd:
            guards.append(Guard(evolve(place, cwd=folder), policy_of(settings)))
        how = Running.UNSANDBOXED if dialog.leaves_sandbox else Running.PLAINLY
        rows = dialog.subject_rows or tuple(command.split("\n"))
        objections = (guard.check_rows(rows, dialog.subject_width, how) for guard in guards)
        # A CLI that runs each line by itself doesn't let a quote or a backslash join them.
        of_each_line = map(self._guard().check_command, dialog.offered)
        return next(filter(None, chain(objections, of_each_line)), None)

    def _guard(self, *allowed: str) -> Guard:
        """Cached, since a guard remembers which of the user's patterns time out."""
        place = self._context.place
        return self._guard_at(self._context.settings, place.cwd, place.project, *allowed)

    def _new_guard(self, settings: Settings, cwd: str, project: str, *allowed: str) -> Guard:
        place = evolve(self._context.place, cwd=cwd, project=project)
        return Guard(place, policy_of(settings, frozenset(allowed)))

    def _is_saved(self, allowance: Allowance | None) -> bool:
        context = self._context
        return allowance is not None and allowance.is_saved(context.host.memory, context.place)

    def _try_allowed(self, settings: Settings, call: ToolCall) -> bool:
        return not any(self._check_call(settings, call, asked=True, allowed=True))


def _as_asked(call: ToolCall, dialog: Dialog) -> ToolCall:
    """Codex's events don't say that a command leaves the sandbox, and its dialog does."""
    return evolve(call, leaves_sandbox=True) if dialog.leaves_sandbox else call


def _how_it_runs(call: ToolCall) -> Running:
    facts = {
        Running.UNSANDBOXED: call.leaves_sandbox,
        Running.TYPED_INTO: call.typed_into,
        Running.IN_POWERSHELL: call.in_powershell,
    }
    return Running(sum(how.value for how, is_so in facts.items() if is_so))


def _check_confirm(guard: Guard, dialog: Dialog) -> str | None:
    text = "\n".join((*dialog.printed, dialog.question)) if dialog.printed else dialog.text
    return guard.check_confirm(text, dialog.offered, dialog.question if dialog.on_a_line else "")


def _resolved(folder: str, place: Place) -> str:
    if folder == "~" or folder.startswith("~/"):
        # A recording may come from a machine with another home folder.
        same = folder != "~" and place.cwd.endswith(folder[1:])
        folder = place.cwd if same else place.home + folder[1:]
    return place.resolve(posixpath.join(place.cwd, folder))
