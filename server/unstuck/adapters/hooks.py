"""What an adapter provides so that its CLI gets hooks: how to add them, read them and reply."""

from __future__ import annotations

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from json import dumps
from pathlib import Path
from typing import ClassVar

from attrs import evolve, frozen

from unstuck import limits
from unstuck.adapters.calls import CallReader, Toolset, text_in
from unstuck.adapters.results import result_of, text_of
from unstuck.core.hooks import (
    CallKind,
    CallResult,
    HoldBy,
    HookEvent,
    HookKind,
    HookReply,
    ToolCall,
)
from unstuck.core.spending import Cap
from unstuck.parsing.convert import Json
from unstuck.process.hook_program import GATE, STRICT_GATE, TELL, UNGUARDED
from unstuck.profiles.script import Word

SCRIPT = "hook"
FOLDER_VARIABLE = "UNSTUCK_HOOK"
"""Names the agent's folder, for a CLI whose hooks can't be given for one launch."""
UNREACHABLE = "Unstuck cannot be reached, so its guard has not seen this call."

_GATE_S = 24 * 24 * 3600
"""A CLI runs the call when its hook times out, and its timer may count the machine's sleep.
Node's timers take no more than 24.8 days."""
_TELL_S = 10
# These stand in the CLI's settings, so they still answer when the agent's folder, $0, is deleted.
# The server makes that again within the pause. A hook that exits with 2 would block a turn.
_TELL_COMMAND = f'/bin/sh "$0/{SCRIPT}" {TELL} 2>/dev/null || true'
_PAUSE = f'[ -e "$0/{SCRIPT}" ] || sleep 2'
_GATE_COMMAND = (
    f'/bin/sh "$0/{SCRIPT}" {GATE} 2>/dev/null || [ -e "$0/{UNGUARDED}" ] || printf %s "$2"'
)
# CLIs differ in the stream from which they take the reason of exit code 2, so it goes to both.
_STRICT_GATE_COMMAND = (
    f'{{ reply=$(/bin/sh "$0/{SCRIPT}" {STRICT_GATE}); }} 2>/dev/null || [ -e "$0/{UNGUARDED}" ]'
    ' || reply=$1; [ -n "$reply" ] || exit 0; IFS="|"; set -f; set -- $reply;'
    ' printf %s "$1"; printf %b "$2" >&2; exit 2'
)
_FOR_PRINTF = str.maketrans({"\\": r"\\", "\n": r"\n", "|": r"\0174", "\0": None})
_TRANSCRIPT = re.compile(r"/[^\0\ud800-\udfff]{1,4096}")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

Option = tuple[Word, ...]
"""An option with its values, or one other word of the command line."""


@frozen
class HookSite:
    """Where one agent's CLI runs, and how it was started."""

    folder: Path
    """Private to the agent. It holds the script and the socket."""
    options: Sequence[Option]
    cwd: Path
    env: Mapping[str, str]
    worktree_of: Callable[[str], str]
    program: str = ""
    """As the command names it."""

    def has(self, *names: str) -> bool:
        return any(name_of(option) in names for option in self.options)

    @property
    def words(self) -> list[str]:
        return [word.text for option in self.options for word in option]

    @property
    def home(self) -> str:
        return self.env.get("HOME") or str(Path.home())


class HookDialect(ABC):
    """One CLI's hooks. The defaults are Claude Code's format, which other CLIs have adopted."""

    events: ClassVar[Mapping[str, HookKind]]
    """The CLI's events to hook, by its own names."""
    headless: ClassVar[tuple[str, ...]] = ()
    """Those of the profile's `notASession` that still run the agent, and so get hooks."""
    switched_off_by: ClassVar[tuple[str, ...]] = ()
    """The options with which the CLI runs no hooks."""
    optional_variables: ClassVar[tuple[str, ...]] = ()
    """Those of `install` that the hooks work without."""
    tools: ClassVar[Toolset]
    reads_stdout_if: ClassVar[str | None] = None
    """A shell's test for when the CLI heeds what the hook prints, and nothing else prints there.
    Most CLIs run hooks in a shell whose start-up files may print, so only the exit code is safe."""

    def __init__(self, site: HookSite) -> None:
        self.site = site

    @property
    def hold_by(self) -> HoldBy:
        """Waiting overrules nothing: a call that is released still meets the user's own rules."""
        return HoldBy.WAIT

    def obstacle(self) -> str | None:
        """Why the CLI is not likely to run them. They are added anyway, in case it does."""
        found = (name for name in self.switched_off_by if self.site.has(name))
        return next((f"`{name}` turns them off" for name in found), None)

    def why_unreported(self, cap: Cap) -> str | None:
        """Why this start is sure to report no figure for a cap, even with hooks."""
        return None

    def files(self) -> Mapping[str, Json | str]:
        """Files to keep in the agent's folder, as JSON or as text, by their relative paths."""
        return {}

    def install(self) -> Mapping[str, str]:
        """Prepare a start, and return variables to set. OSError or ValueError means no hooks."""
        return {}

    @abstractmethod
    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        """This start's arguments with the hooks added. ValueError means no hooks."""

    def read_text(self, kind: HookKind, event: Json) -> str:
        """A turn's message or its answer, or nothing."""
        name = "prompt" if kind is HookKind.TURN_STARTED else "last_assistant_message"
        return text_in(event, name, "")

    def transcripts_in(self, event: Json) -> Sequence[str]:
        return [str(event.get(name)) for name in ("transcript_path", "agent_transcript_path")]

    def given_by(self, event: Json) -> object:
        """What a call that has ended gave the model."""
        return event.get("error") or event.get("tool_response")

    def exit_code_in(self, event: Json, text: str) -> int | None:
        """How a command ended. `text` is what it gave."""
        return None

    def completion(self, heard: HookEvent, event: Json) -> Callable[[], HookEvent] | None:
        """For an event of which a part has to be read from the CLI's transcript."""
        return None

    def write_reply(self, reply: HookReply) -> Json:
        verdict = {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}

    def write_note(self, text: str, event: Json) -> Json:
        """The reply that tells the model something after the message or call of `event`."""
        note = {"hookEventName": event["hook_event_name"], "additionalContext": text}
        return {"hookSpecificOutput": note}

    def reply_line(self, reply: HookReply, *, strict: bool) -> str:
        """A strict gate's has two fields, for stdout and for stderr."""
        line = dumps(self.write_reply(reply))
        if not strict:
            return line
        # Qwen Code would take a reason that happens to be JSON for a verdict.
        reason = f"Denied: {reply.reason}".translate(_FOR_PRINTF)
        return line.replace("|", r"\u007c") + f"|{reason}"

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        """None for an event of no interest. Raises ValueError for one that can't be read."""
        try:
            return self._read_event(event, number)
        except _MALFORMED as error:
            raise ValueError(str(error)) from None

    def unreadable_call(self, cause: str, number: int) -> HookEvent:
        cwd = str(self.site.cwd)
        call = ToolCall(CallKind.TOOL, "unknown", cwd, self.site.worktree_of(cwd))
        call = evolve(call, fault=_fault(cause))
        return HookEvent(HookKind.CALL, number, call=call, hold_by=self.hold_by)

    def handler(self, event: str, folder: str | None = None) -> Json:
        """One event's entry in the CLI's settings. `folder` is a shell word for the folder."""
        is_gate = self.events[event] is HookKind.CALL
        script, *replies = self._gate() if is_gate else [_TELL_COMMAND]
        folder = folder or shlex.quote(str(self.site.folder))
        command = " ".join(["/bin/sh -c", shlex.quote(script), folder, *map(shlex.quote, replies)])
        return {"type": "command", "command": command, "timeout": _GATE_S if is_gate else _TELL_S}

    @property
    def asks_without_server(self) -> bool:
        return self.hold_by is HoldBy.ASK

    def settings(self) -> Json:
        return {"hooks": {event: [{"hooks": [self.handler(event)]}] for event in self.events}}

    def _gate(self) -> Sequence[str]:
        """The hook's script, and what that answers without a server."""
        refusal = self.reply_line(HookReply("deny", UNREACHABLE), strict=True)
        if self.reads_stdout_if is None:
            return [f"{_PAUSE}; {_STRICT_GATE_COMMAND}", refusal]
        either = f"if {self.reads_stdout_if}; then {_GATE_COMMAND}; else {_STRICT_GATE_COMMAND}; fi"
        reply = HookReply("ask" if self.asks_without_server else "deny", UNREACHABLE)
        return [f"{_PAUSE}; {either}", refusal, self.reply_line(reply, strict=False)]

    def _read_event(self, event: Json, number: int) -> HookEvent | None:
        if (kind := self.events.get(event["hook_event_name"])) is None:
            return None
        conversation, subagent, call_id = (
            text_in(event, name, "")[: limits.NAME_CHARACTERS] or None
            for name in ("session_id", "agent_id", "tool_use_id")
        )
        heard = HookEvent(kind, number, conversation, subagent, call_id, hold_by=self.hold_by)
        paths = (each for each in self.transcripts_in(event) if _TRANSCRIPT.fullmatch(each))
        heard = evolve(heard, transcripts=tuple(dict.fromkeys(paths)))
        if kind in (HookKind.TURN_STARTED, HookKind.TURN_ENDED):
            text = self.read_text(kind, event)[: limits.TURN_TEXT_CHARACTERS]
            return evolve(heard, text=text or None)
        if kind in (HookKind.CALL, HookKind.ASKED, HookKind.CALL_ENDED):
            call = self._read_call(kind, event)
            result = (
                self._read_result(call, event) if call and kind is HookKind.CALL_ENDED else None
            )
            return evolve(heard, call=call, result=result) if call else None
        return heard

    def _read_result(self, call: ToolCall, event: Json) -> CallResult | None:
        if (given := self.given_by(event)) is None:
            return None
        text = text_of(given)
        code = self.exit_code_in(event, text) if call.kind is CallKind.COMMAND else None
        return result_of(call, event, text, code)

    def _read_call(self, kind: HookKind, event: Json) -> ToolCall | None:
        site, arguments = self.site, event.get("tool_input")
        reader = CallReader(
            tool=text_in(event, "tool_name", None if kind is HookKind.CALL else ""),
            arguments=arguments if isinstance(arguments, dict) else {"input": arguments},
            cwd=str(site.cwd / text_in(event, "cwd", ".")),
            home=site.home,
            worktree_of=site.worktree_of,
            with_diffs=kind is not HookKind.CALL_ENDED,
        )
        try:
            return self.tools.read_call(reader, event)
        except _MALFORMED as error:
            return evolve(reader.other(), fault=_fault(str(error)))


def name_of(option: Option) -> str:
    head = option[0].text
    return head.partition("=")[0] if head.startswith("-") else head


def literal(*words: str) -> Option:
    return tuple(map(Word.literal, words))


def keep_file(path: Path, text: str) -> None:
    """Write it only if it differs, and by a rename, since a CLI may be reading it."""
    data = os.fsencode(text)
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _fault(cause: str) -> str:
    return f"The call can't be read: {cause}."
