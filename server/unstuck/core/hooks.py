"""What a CLI's hooks report, in terms that are the same for every CLI, and what they are told."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum, auto
from typing import Literal

from attrs import frozen

from unstuck.shapes import PromptKind
from unstuck.shapes.prompts import FileChange


class HookKind(StrEnum):
    SESSION = auto()
    TURN_STARTED = auto()
    CALL = auto()
    """A tool is about to run, whether or not the CLI will ask."""
    ASKED = auto()
    """The CLI is about to show a dialog for a call. The CALL may come only after a yes."""
    CALL_ENDED = auto()
    SUBAGENT_ENDED = auto()
    TURN_ENDED = auto()
    TURN_INTERRUPTED = auto()
    TURN_FAILED = auto()
    HOOK_LOST = auto()
    """The hook of a call went away before it had its reply."""


TURN_EVENTS = (
    HookKind.TURN_STARTED,
    HookKind.TURN_ENDED,
    HookKind.TURN_INTERRUPTED,
    HookKind.TURN_FAILED,
)


class CallKind(StrEnum):
    COMMAND = auto()
    EDIT = auto()
    READ = auto()
    TOOL = auto()


class HoldBy(StrEnum):
    """How a call of this launch can be held."""

    ASK = auto()
    WAIT = auto()
    DENY = auto()


@frozen
class QuestionRow:
    label: str
    description: str | None = None
    takes_text: bool = False
    ticks_all: bool = False


@frozen
class Question:
    """What a call asks the person, with every numbered row that the CLI draws for it."""

    text: str
    rows: tuple[QuestionRow, ...]
    multi_select: bool


@frozen
class ToolCall:
    kind: CallKind
    tool: str
    """The tool's real name. An MCP tool's is always `mcp__SERVER__TOOL`."""
    cwd: str
    """The absolute folder in which it runs."""
    worktree: str
    """The root that it is judged against."""
    command: str | None = None
    """Never cut."""
    paths: tuple[str, ...] = ()
    """All that it writes or reads: absolute, and never cut."""
    changes: tuple[FileChange, ...] = ()
    arguments: str | None = None
    """As JSON."""
    address: str | None = None
    """The page that it fetches."""
    questions: tuple[Question, ...] = ()
    fault: str | None = None
    """Why it could not be read, as a sentence. The guard holds such a call."""
    risk: str | None = None
    """Why this use of a tool is held even if the CLI would not ask, as a sentence."""
    leaves_sandbox: bool = False
    """The call asks to run outside the CLI's own sandbox."""
    typed_into: bool = False
    """The agent can type into the command once it runs, and no hook reports that."""
    in_powershell: bool = False
    in_part: bool = False
    """The edit changes some lines of its files, and neither replaces nor deletes one."""

    @property
    def key(self) -> tuple[str, ...]:
        """What tells it from other calls, in the events that carry no id."""
        if self.command is not None:
            return (self.command,)
        return tuple(sorted(self.paths)) or (self.tool,)

    @property
    def prompt_kind(self) -> PromptKind:
        kinds = {CallKind.COMMAND: PromptKind.COMMAND, CallKind.EDIT: PromptKind.EDIT}
        return kinds.get(self.kind, PromptKind.TOOL)

    @property
    def subject(self) -> str | None:
        """The command, the first path or the page."""
        return self.command or next(iter(self.paths), self.address)


@frozen
class CallResult:
    digest: str
    """Of what it gave, and of its arguments unless it is a command. Noise is left out."""
    failed: bool = False
    exit_code: int | None = None
    """None unless it is a command that has ended, and its CLI says how."""
    output: str = ""
    """The end of what it gave. Empty for a read or an edit."""
    files: str | None = None
    """A digest of the project's files after a command. They are read only while calls repeat."""


@frozen
class HookEvent:
    kind: HookKind
    number: int
    """Counted by the listener. HOOK_LOST repeats the number of its CALL."""
    conversation: str | None = None
    subagent: str | None = None
    call_id: str | None = None
    call: ToolCall | None = None
    """For CALL, ASKED and CALL_ENDED."""
    text: str | None = None
    """The message that starts a turn, or the answer that ends it."""
    hold_by: HoldBy = HoldBy.ASK
    result: CallResult | None = None
    """For CALL_ENDED. Older recordings have none."""
    transcripts: tuple[str, ...] = ()
    """The files in which the CLI records this conversation, or this subagent."""


@frozen
class HookReply:
    """There is no "allow": the CLI's own rules are never loosened."""

    decision: Literal["ask", "deny", "note"]
    """A note follows a message or a call that has ended, and only tells the model something."""
    reason: str


Reply = Callable[[HookReply | None], None]
"""None leaves the call to the CLI."""
