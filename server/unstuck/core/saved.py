"""What a session leaves for the next server. All else is read again from the screen.

These records are a stored format, with the version of `agents/stored/state.py`. A field that is
added needs a default. Times are on the agent's own clock, which goes on in the next server.
"""

from __future__ import annotations

from enum import StrEnum, auto

from attrs import Factory, define, frozen

from unstuck.core.hooks import HookEvent, ToolCall
from unstuck.shapes import Actor, FindingKind, OptionKind, Outcome, Phase, PromptKind, Step
from unstuck.shapes.turns import Finding, Turn


@frozen
class Asked:
    """Enough of a dialog to know it again."""

    kind: PromptKind
    identity: str
    subject: str | None
    truncated: bool
    on_a_line: bool
    progress: str
    words_under: str


@frozen
class WholeDialog:
    """A dialog as a taller screen drew it, which this screen can't show again."""

    kind: PromptKind
    rule: str
    text: str
    question: str
    identity: str
    subject: str | None
    subject_rows: tuple[str, ...]
    subject_width: int | None
    folder: str | None
    more_paths: tuple[str, ...]
    note: str | None
    tool: str | None
    leaves_sandbox: bool
    choices: tuple[tuple[str, str, OptionKind, tuple[str, ...] | None], ...]
    approve: tuple[str, ...] | None
    deny: tuple[str, ...] | None


@frozen
class SavedRun:
    """One run of the program."""

    pid: int
    resumed: bool
    size: tuple[int, int]
    is_agent: bool
    has_shown_box: bool
    exit_code: int | None
    failed: bool
    continue_error: str | None
    incident: str | None
    error: str | None
    """The error that ended the last turn, which may have left the screen."""
    incomplete_from: int | None


@frozen
class SavedTyping:
    typed_at: float
    line: str
    entered: str
    typed_ahead: bool
    edited_line: int | None
    answered_line: str | None
    answered_menu: Asked | None
    trust_answered: frozenset[str]


class Sender(StrEnum):
    TERMINAL = auto()
    """A person typed the message."""
    CLIENT = auto()
    AUTOMATION = auto()
    """The message is a queued task or a follow-up, written without knowing the last answer."""


@frozen
class Message:
    """What was submitted, until the turn that it starts has begun."""

    text: str | None
    follows_up: bool = False
    """Unstuck sent it so that the current task goes on. Any other message is a new task."""
    sender: Sender = Sender.TERMINAL


@define
class Signs:
    """What is known about how the latest turn goes. Each turn starts with none."""

    worked: bool = False
    starts_by: float = 0
    """Until then, an accepted message that has shown no work may still start some."""
    denied: bool = False
    """A prompt was refused, and no work has followed."""
    interrupted: bool = False
    start_heard: bool = False
    end_heard: Outcome | None = None
    answer_heard: str | None = None
    message_is_whole: bool = False
    """Unstuck typed the message, so a hook's copy could only add the notes that went with it."""
    denied_by_automation: bool = False
    retrying_since: float | None = None
    """Since when the CLI's requests have failed, with no answer or tool in between."""


@frozen
class SavedTurn:
    phase: str
    answer: str | None = None
    cut_off: str | None = None
    cut_off_seen: bool = False
    messages: tuple[Message, ...] = ()
    content_before: tuple[str, ...] = ()
    signs: Signs = Factory(Signs)
    findings: tuple[Finding, ...] = ()
    """Those that belong to no turn."""
    undo_note: str | None = None


@frozen
class HeldCall:
    """A call whose hook gets no reply until the call is answered. The screen shows no dialog."""

    event: HookEvent
    call: ToolCall
    reason: str
    """Why the guard holds it."""
    since_epoch: int


@frozen
class SavedPrompt:
    id: str
    asked: Asked
    since: float
    blocked_since: float
    objection: str | None
    progress_at_key: str | None
    """Set once a key has been typed that may have answered it."""
    transcript_at_key: tuple[str, ...] | None
    resized_after_key_at: float
    held: HeldCall | None
    whole: WholeDialog | None


@frozen
class SavedAttempt:
    prompt_id: str
    phase: Phase
    entered_at: float
    tries: int
    guesses: int
    answer: tuple[Actor, str, str] | None
    """Who gave the latest, its action, and the reason."""
    failure: str | None
    settled: bool
    guarded: bool
    timed_out: bool
    guard_objection: str | None


@define
class OpenCall:
    """A call that hooks have reported, and that has not been seen to end."""

    call: ToolCall
    call_id: str | None
    """None if only its dialog has been reported."""
    subagent: str | None
    heard_at: float
    asked: bool = False
    """The CLI has said that it shows a dialog for it."""
    answered: bool = False
    ended: bool = False
    confusable: bool = False
    """A dialog has fitted both it and a call with other details, so either may be the one left."""
    held_by_us: bool = False
    """The CLI asks because the guard held the call, so only a person approves it."""
    approved_by_person: bool = False
    """A person has let it go on to the CLI, which may still show a dialog of its own."""
    passed_its_dialog: bool = False
    """Already approved in the CLI's dialog, so it is not held again."""


@frozen
class DeniedCall:
    """Kept, since its hook may come again after a takeover, or the CLI may run it anyway."""

    prompt_id: str
    call_id: str | None
    key: tuple[str, ...]
    subject: str
    reason: str
    since: float


@frozen
class SavedHooks:
    work: bool
    heard_this_turn: bool
    ever_heard: bool
    has_worked: bool
    """Since its start, the CLI has done something that a working hook would have reported."""
    obstacle: str | None


@frozen
class RepeatedAnswer:
    question: str
    """Without digits, since a counter doesn't make it another question."""
    output: int
    """A checksum of what was printed for it."""
    worked_ms: float
    """The program's own time so far."""


@frozen
class SavedRepeats:
    answers: tuple[RepeatedAnswer, ...]
    keyed_at: float
    stopped: frozenset[str]


@frozen
class Repeat:
    """A call with its result, both as digests, and how often it has come since the last news."""

    call: str
    result: str
    name: str
    rounds: int
    """The count that makes it a circle."""
    waits: bool
    count: int = 1


@frozen
class Trail:
    repeats: tuple[Repeat, ...] = ()
    file_states: tuple[str, ...] = ()


@frozen
class SavedHeadway:
    trail: Trail = Trail()
    told_at: int | None = None
    running_since: float | None = None
    stalls: tuple[tuple[FindingKind, str], ...] = ()


@frozen
class SavedRecovery:
    taken: tuple[tuple[str, int], ...]
    """How many steps each kind of trouble has had."""
    history: tuple[Step, ...]
    restarts: tuple[float, ...]
    resets: tuple[tuple[str, int | None], ...]


@frozen
class SavedSilence:
    since: float
    noticed: float
    last_line: str
    rounds: int
    fired: bool
    called_a_person: bool
    seen: bool


@frozen
class SavedSending:
    key_writes: int
    message: bool
    """A message was being typed."""
    task: bool
    """So was the queue's first task."""
    subagents: frozenset[str]
    """The queue waits for these."""


@frozen
class SavedSession:
    run: SavedRun
    typing: SavedTyping
    turn: SavedTurn
    turns: tuple[Turn, ...]
    prompts: tuple[SavedPrompt, ...]
    objections: tuple[tuple[Asked, str], ...]
    attempts: tuple[SavedAttempt, ...]
    heard_conversation: str | None
    calls: tuple[OpenCall, ...]
    denied_calls: tuple[DeniedCall, ...]
    hooks: SavedHooks
    repeats: SavedRepeats
    recovery: SavedRecovery
    silence: SavedSilence | None
    sending: SavedSending
    headway: SavedHeadway = SavedHeadway()
