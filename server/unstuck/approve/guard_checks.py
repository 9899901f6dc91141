"""Picks the guard's checks for a dialog or a call, with one view of the disk."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from itertools import chain

from attrs import evolve

from unstuck.approve.allowances import Allowance, allowance_for, starting_folder
from unstuck.approve.guard import Guard
from unstuck.core.context import Context
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.detect.reading import Dialog
from unstuck.guard import Place, Running
from unstuck.guard.disk import Disk
from unstuck.shapes import PromptKind

_NO_SUBJECT = "What it would act on can't be read"
_LEAVES_SANDBOX = "It asks to run outside the CLI's sandbox"


class GuardChecks:
    """Each check returns a reason to hold, or None."""

    def __init__(self, context: Context, guard_at: Callable[..., Guard], disk: Disk) -> None:
        self._context, self._guard_at, self._disk = context, guard_at, disk

    def of_call(self, call: ToolCall, *, asked: bool, allowed: bool = False) -> str | None:
        """`asked` says that the CLI shows a dialog for it."""
        allowed = allowed or self._is_saved(allowance_for(call, self._context.place))
        objections = self._check_call(call, asked=asked, allowed=allowed)
        return call.fault or next(filter(None, objections), None)

    def of_dialog(self, dialog: Dialog, call: ToolCall | None, *, by_person: bool) -> str | None:
        """What the dialog adds to its call, if it has one, which a person may have approved."""
        with_call = self._check_after_person if by_person else self._check_beside
        return with_call(dialog, call) if call else self._check(dialog)

    def _check_after_person(self, dialog: Dialog, call: ToolCall) -> str | None:
        """A person approved the call before its dialog showed that it leaves the sandbox."""
        if not dialog.leaves_sandbox or call.leaves_sandbox or not call.command:
            return None
        guard = self._guard_for(call)
        return self._against_leaving(leaves_sandbox=True) or guard.check_leaving(call.command)

    def _check_beside(self, dialog: Dialog, call: ToolCall) -> str | None:
        """Judge the call in the starting folder too, since the reported one may be made up."""
        place = self._context.place
        start = starting_folder(call, place)
        if call.kind is CallKind.COMMAND:
            named = _resolved(dialog.folder, evolve(place, cwd=start)) if dialog.folder else start
            asked = as_asked(call, dialog)
            variants = (evolve(asked, cwd=folder) for folder in (call.cwd, start, named))
            others = [each for each in dict.fromkeys(variants) if each != call]
        elif call.paths and dialog.subject and not dialog.truncated:
            others = [evolve(call, cwd=start, paths=(dialog.subject, *dialog.more_paths))]
        else:
            others = []
        return next(filter(None, (self.of_call(each, asked=True) for each in others)), None)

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

    def _check_call(self, call: ToolCall, *, asked: bool, allowed: bool) -> Iterator[str | None]:
        if call.kind is CallKind.COMMAND:
            command = call.command or ""
            lines = (command,) if allowed else ()
            guard = self._guard_for(call, *lines)
            yield self._against_leaving(leaves_sandbox=call.leaves_sandbox)
            yield guard.check_command(command, _how_it_runs(call))
            return
        guard = self._guard_for(call)
        if call.kind is CallKind.EDIT:
            yield None if call.paths else _NO_SUBJECT
            yield from (guard.check_edit(path, in_part=call.in_part) for path in call.paths)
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
            guards.append(self._guard_at(settings, folder, place.project).seeing(self._disk))
        how = Running.UNSANDBOXED if dialog.leaves_sandbox else Running.PLAINLY
        rows = dialog.subject_rows or tuple(command.split("\n"))
        objections = (guard.check_rows(rows, dialog.subject_width, how) for guard in guards)
        # A CLI that runs each line by itself doesn't let a quote or a backslash join them.
        of_each_line = map(self._guard().check_command, dialog.offered)
        return next(filter(None, chain(objections, of_each_line)), None)

    def _guard(self, *allowed: str) -> Guard:
        place, settings = self._context.place, self._context.settings
        return self._guard_at(settings, place.cwd, place.project, *allowed).seeing(self._disk)

    def _guard_for(self, call: ToolCall, *allowed: str) -> Guard:
        guard = self._guard_at(self._context.settings, call.cwd, call.worktree, *allowed)
        return guard.seeing(self._disk, is_reported=True)

    def _is_saved(self, allowance: Allowance | None) -> bool:
        context = self._context
        return allowance is not None and allowance.is_saved(context.host.memory, context.place)


def as_asked(call: ToolCall, dialog: Dialog) -> ToolCall:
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
