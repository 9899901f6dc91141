"""What a client needs to draw an agent: words, and buttons that carry their requests."""

from __future__ import annotations

from enum import StrEnum, auto

from attrs import frozen

from unstuck.shapes import Mode


class Tone(StrEnum):
    """How a text should look."""

    PLAIN = auto()
    QUIET = auto()
    GOOD = auto()
    WARNING = auto()
    BAD = auto()


@frozen
class TextInput:
    """Text that a person gives for an offer."""

    param: str
    """The param that takes it."""
    label: str
    """The name of its field."""
    secret: bool = False
    """Hide it as it is typed."""
    multiline: bool = False
    """The text may have line breaks."""


@frozen
class Offer:
    """Something that a person can do about an agent now."""

    id: str
    """Unique among the agent's offers, such as `approve` or `option:2`."""
    method: str
    """The request that does it."""
    params: dict[str, str | bool | tuple[str, ...]]
    """That request's params. `submit` and `answer` also take the ticked boxes, as `optionIds`."""
    label: str
    """The text for a button."""
    brief: str
    """The text for a row of key hints."""
    row: str = "more"
    """Where it goes: `prompt`, `options`, `mode`, `main`, `more`, or the id of a card's line."""
    key: str | None = None
    """Its key in a terminal. Of two offers with one key, the first has it."""
    caution: str | None = None
    """What the person should have seen before it is done."""
    text: TextInput | None = None
    """What to ask for first."""
    planned: bool = False
    """Send it with `dryRun` first, show that plan, and if the person agrees send its `planId`."""


@frozen
class ModeChoice:
    """A row of a mode picker."""

    mode: Mode
    """For `agent/spawn` or `agent/configure`."""
    label: str
    """Its name."""
    detail: str
    """What it means, in a sentence."""
    text: TextInput | None = None
    """What to ask for next."""


@frozen
class Notice:
    """A lasting warning about an agent."""

    text: str
    """The whole warning."""
    brief: str
    """A few words, for a status row."""


@frozen
class Work:
    """The task that an agent is at, or was at last."""

    task: int
    """The task's number."""
    message: str | None
    """The start of what the person asked, if that is known."""
    command: str | None
    """The start of the command that runs now, when a hook has told."""
    running: bool
    """One of its turns has begun and not ended."""


@frozen
class CardLine:
    """One thing that a card says."""

    id: str
    """What it is about, in a word that can stand before it, such as `advice` or `queue`."""
    text: str
    """What it says. It may have line breaks."""
    tone: Tone = Tone.PLAIN
    """How it should look."""
    due_at: int | None = None
    """Add ` in` and the time that is left until then."""
    at: int | None = None
    """Add ` at` and this time of day."""


@frozen
class Card:
    """An agent in words."""

    state: str = ""
    """Such as `Ready`, `Needs an answer` or `Running Bash`."""
    since: int = 0
    """When what `state` names began."""
    note: str = ""
    """What a person would want to know first, or nothing."""
    lines: tuple[CardLine, ...] = ()
    """All that there is to say besides the prompt's request and `notices`, in order."""
    used: str = ""
    """The agent's total in a few characters, such as `12.3k · $0.42`, or nothing."""
    mode: str = ""
    """Its mode's name. Add ` until` and the time of `approval.until`, if there is one."""
    health: str = ""
    """Such as `Healthy`, with the reason unless the card gives it elsewhere."""
    speed: str = ""
    """Such as `1,200 tokens/min`, or nothing."""
    guards: str = ""
    """What the guard sees, such as `Guards every call`."""
