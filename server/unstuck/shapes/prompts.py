"""What an agent asks, and what automation is doing about it."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes import ChangeKind, Coverage, Mode, OptionKind, Phase, PromptKind


@frozen
class PromptOption:
    """One answer that a prompt offers."""

    id: str
    """What to pass as `optionId`."""
    label: str
    """The option's text on the screen."""
    kind: OptionKind
    """What it does."""
    description: str | None = None
    """What the CLI says about it."""
    checked: bool = False
    """The option's check box is ticked."""
    takes_text: bool = False
    """The option stands for the person's own words, which `agent/answer` takes as `text`."""


@frozen
class FileChange:
    """What an edit would do to one file."""

    path: str
    """The absolute path."""
    kind: ChangeKind
    """What happens to the file."""
    diff: str
    """A unified diff."""
    truncated: bool = False
    """The diff is cut short."""


@frozen
class Prompt:
    """Something that an agent asks."""

    id: str
    """A new id each time that something is asked. A repaint or a resize keeps it."""
    kind: PromptKind
    """What it asks for."""
    subject: str | None
    """The command or the path."""
    truncated: bool
    """Part of the subject, the options or the plan could not be read."""
    text: str
    """The dialog's rows, without its borders."""
    score: int
    """The evidence that it is a prompt: text 1 to 3, plus 1 each for a read and the cursor."""
    options: tuple[PromptOption, ...]
    """The answers on offer."""
    hold: str | None
    """Why automation will not approve it. Set in every mode."""
    guarded: bool
    """The guard holds it, so forcing it deserves a second thought."""
    can_allow_here: bool
    """`guard/allow` can pass this command or tool from now on."""
    can_approve: bool
    """`agent/approve` needs no `optionId`, so offer Approve."""
    cwd: str | None = None
    """The folder in which it would run, when a hook has told."""
    tool: str | None = None
    """The tool's real name, when a hook has told. An MCP tool's is `mcp__SERVER__TOOL`."""
    arguments: str | None = None
    """The tool's arguments as JSON text, when a hook has told. Long ones are cut."""
    changes: tuple[FileChange, ...] = ()
    """Every file that an edit would change, when a hook has told."""
    question: str | None = None
    """What it asks, on one line."""
    multi_select: bool = False
    """`agent/answer` takes several options."""
    accepts_text: bool = False
    """`agent/answer` takes `text`."""
    plan: str | None = None
    """The plan that it asks about."""
    can_deny_with_message: bool = False
    """`agent/deny` takes a `message`."""
    off_screen: bool = False
    """The prompt is a held call that the CLI does not draw, so show it even beside the terminal."""
    summary: str = ""
    """All that an approval covers: the command, every file, the tool with its arguments, or else
    the question. Show it wherever you offer Approve."""
    needs_text: bool = False
    """The summary is only a question, so show `text` too where there is room."""
    asks: str = ""
    """What follows the agent's name, such as `wants to run`."""
    is_choice: bool = False
    """The prompt has options that Approve and Deny don't cover."""


@frozen
class Approval:
    """What automation is doing about prompts."""

    mode: Mode
    """The agent's mode."""
    phase: Phase
    """How far the answer has come."""
    deadline: int | None
    """When the countdown ends, or when `unattended` gives up on a held prompt."""
    notice: str | None
    """A warning, such as that the CLI's own mode keeps prompts from the guard."""
    until: int | None
    """When the mode falls back to `manual`."""
    paused: bool
    """All automation is paused, whatever the mode."""
    coverage: Coverage = Coverage.PROMPTS
    """What the guard sees, judged by the hook events that have arrived."""
