"""What one picture of the screen says, with no memory of the pictures before it."""

from __future__ import annotations

from attrs import asdict, fields, frozen

from unstuck.core.saved import Asked, WholeDialog
from unstuck.detect.form import Form
from unstuck.shapes import OptionKind, PromptKind, State
from unstuck.shapes.snapshot import Evidence

Keys = tuple[str, ...]
"""Keys to type, one write each, with a pause between them."""


@frozen
class Choice:
    id: str
    label: str
    kind: OptionKind
    keys: Keys | None
    """The keys that pick this option from the present selection. None when they are not known."""


@frozen
class Dialog:
    """A question as it is drawn at the live end of the screen."""

    kind: PromptKind
    rule: str
    text: str
    question: str
    """The line that asks, unwrapped."""
    identity: str
    """Equal for the same question, whatever the width, the selection or a timer shows."""
    text_score: int
    """3 for a dialog or menu, 2 for a stated choice, 1 for a last line that only asks."""
    subject: str | None = None
    subject_rows: tuple[str, ...] = ()
    """A command's rows as drawn, without their gutter."""
    subject_width: int | None = None
    """The cells that each of those rows could fill. None when every break is a newline."""
    folder: str | None = None
    """Where a command would run, when the dialog says so."""
    more_paths: tuple[str, ...] = ()
    """The files that an edit changes besides its subject."""
    truncated: bool = False
    note: str | None = None
    """The CLI's own words for why a person should decide this one."""
    leaves_sandbox: bool = False
    """A yes would run its command outside the CLI's own sandbox."""
    printed: tuple[str, ...] = ()
    """The lines above a question on a line that it refers to. `text` has only the nearest."""
    offered: tuple[str, ...] = ()
    """The printed lines that a yes may run as commands."""
    tool: str | None = None
    choices: tuple[Choice, ...] = ()
    approve: Keys | None = None
    """What allows once, or accepts a plan or a folder while granting least. None if unknown."""
    deny: Keys | None = None
    at_cursor: bool = False
    """The cursor rests at the end of the line that asks."""
    on_a_line: bool = False
    """A plain program's question on a line, where typing is echoed, and not a drawn dialog."""
    over_a_reply_line: bool = False
    """The reply is typed on the next line, after a `>`."""
    obstacle: str | None = None
    """Why keys would not answer it now, such as a draft or a half-typed reply."""
    awaits_report_ms: int = 0
    """How long keys wait for the CLI to report that it listens. 0 once it has."""
    progress: str = ""
    """The counter and transcript around the dialog, which change when an identical one follows."""
    words_under: str = ""
    """The words under a menu's options, without timers or the echo of a single key."""
    form: Form | None = None
    """A question's or a plan's parts, where the profile says how they are drawn."""

    def as_asked(self) -> Asked:
        return Asked(
            self.kind,
            self.identity,
            self.subject,
            self.truncated,
            self.on_a_line,
            self.progress,
            self.words_under,
        )

    @staticmethod
    def standing_in_for(asked: Asked) -> Dialog:
        """A saved dialog, until the screen has been read. It has no options, so it gets no key."""
        return Dialog(rule="saved", text="", question="", text_score=3, **asdict(asked))

    def as_whole(self) -> WholeDialog:
        values = {each.name: getattr(self, each.name) for each in fields(WholeDialog)}
        values["choices"] = tuple((it.id, it.label, it.kind, it.keys) for it in self.choices)
        return WholeDialog(**values)

    @staticmethod
    def of_whole(whole: WholeDialog) -> Dialog:
        values = asdict(whole, recurse=False)
        values["choices"] = tuple(Choice(*each) for each in whole.choices)
        return Dialog(text_score=3, **values)

    @property
    def is_cut(self) -> bool:
        """Whether a taller screen may show more of the dialog."""
        return self.truncated or bool(self.form and self.form.cut)


@frozen
class InputBox:
    draft: str
    """What is typed in the box. A placeholder is not a draft."""
    own: bool
    """The CLI's own box, as opposed to a shell or REPL prompt."""


@frozen
class Reading:
    state: State | None = None
    """What the live chrome says: a working state, `error`, `waiting`, or None for nothing."""
    rule: str = "unrecognised"
    confidence: float = 0.2
    may_be_generating: bool = False
    """The chrome looks the same for thinking and generating, so growing text decides."""
    lingers: bool = False
    """The sign of a tool stays after the tool has ended, so it only counts while it is fresh."""
    awaits_shells: bool = False
    """The CLI only waits for its background shells. No key ends that, but it takes a message."""
    awaits_input: bool = False
    """The CLI says that the running command waits for keys."""
    starts_up: bool = False
    """The CLI is busy loading, which is no turn."""
    tool: str | None = None
    error: str | None = None
    """Under a limit's menu, the error that stands above the menu."""
    retrying: bool = False
    """The error is one that the CLI is retrying by itself."""
    declined: bool = False
    """A person has told the CLI not to go on by itself after this error."""
    at_aside: bool = False
    """The last entry is an aside (a local command or a notice), so a spinner may not be a turn."""
    turn_end_off_screen: bool = False
    """The screen may lack how the last turn ended, or the start of its error."""
    dialog: Dialog | None = None
    input_box: InputBox | None = None
    """Present during work too, for a CLI that keeps it on screen. None under a dialog."""
    box_lacks_keyboard: bool = False
    """The cursor shows that keys would go somewhere else."""
    content: tuple[str, ...] = ()
    """The transcript's rows: no chrome, spinners, timers or drafts."""
    scrolled: int = 0
    """How many rows of plain output have left the top of the screen."""
    tokens: int | None = None
    thought: str | None = None
    """The heading of the model's reasoning. A new one is progress."""
    background_shells: int = 0
    notice: str | None = None
    """A warning that the CLI's own mode skips prompts, so that the guard never sees them."""
    evidence: tuple[Evidence, ...] = ()
