"""A profile: one CLI's screens and command line, as data. docs/profiles.md describes the format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import attrs
from attrs import Attribute, Converter, field, frozen

from unstuck.parsing.convert import Json, ShapeError, camel, from_file
from unstuck.parsing.patterns import PatternError
from unstuck.parsing.validators import Validator, between, not_empty
from unstuck.profiles.pattern import NOTHING, Pattern
from unstuck.shapes import WORKING, PromptKind, State

FORMAT_VERSION = 1
_RULE_LISTS = ("box", "activity", "notice", "dialog", "line")
_NOT_INHERITED = ("version", "programs")


def _to_pattern(value: object, attribute: Attribute[Any]) -> Pattern:
    if isinstance(value, Pattern):
        return value
    if not isinstance(value, str):
        raise ShapeError((camel(attribute.name),), "expected a regular expression in a string")
    return Pattern(value)


def _with_patterns(_: type, fields: list[Attribute[Any]]) -> list[Attribute[Any]]:
    converter = Converter(_to_pattern, takes_field=True)
    return [
        each.evolve(converter=converter) if str(each.type) == "Pattern" else each for each in fields
    ]


def _is_screen_state(_: object, __: object, state: State) -> None:
    if state not in (*WORKING, State.WAITING, State.ERROR):
        raise ShapeError(("state",), f"{state} comes from a timer or the process, not the screen")


def _each_matches(pattern: str, expected: str) -> Validator:
    def check(_: object, attribute: Attribute[Any], value: str | tuple[str, ...] | None) -> None:
        for text in (value,) if isinstance(value, str) else value or ():
            if not re.fullmatch(pattern, text):
                raise ShapeError((camel(attribute.name),), f"expected {expected}, got {text!r}")

    return check


_A_NAME = _each_matches(r"[\w.][\w.+-]*", "a name with no folder")
_A_FLAG = _each_matches(r"--?\w[\w.-]*", "a flag such as --yes")
_A_FOLDER = _each_matches(r"[^/]+(?:/[^/]+)*", "a relative folder")
_A_FILE_PATTERN = _each_matches(r"(?!/).*\{id\}.*", "a path with {id}, relative or under ~/")


class Pick(StrEnum):
    """How an option of a menu is picked."""

    ARROWS = auto()
    DIGIT = auto()
    SHORTCUT = auto()
    SIDEWAYS = auto()


@frozen(field_transformer=_with_patterns)
class Conditions:
    """A pattern for each region of the screen that matters."""

    status: Pattern = NOTHING
    last: Pattern = NOTHING
    footer: Pattern = NOTHING
    placeholder: Pattern = NOTHING
    tail: Pattern = NOTHING
    screen: Pattern = NOTHING
    title: Pattern = NOTHING
    report: Pattern = NOTHING
    cursor: Pattern = NOTHING
    colour: Pattern = NOTHING

    @cached_property
    def given(self) -> tuple[tuple[str, Pattern], ...]:
        patterns = attrs.asdict(self, recurse=False).items()
        return tuple((region, pattern) for region, pattern in patterns if pattern is not NOTHING)


@frozen(field_transformer=_with_patterns)
class BoxRule:
    name: str
    prompt: Pattern
    top: Pattern = NOTHING
    bottom: Pattern = NOTHING
    placeholder: Pattern = NOTHING
    tinted: Pattern = NOTHING
    """Text that is a placeholder when it is all in colour, for a CLI that dims by colour."""
    not_above: Pattern = NOTHING
    not_under: Pattern = NOTHING
    side: Pattern = NOTHING
    caption: bool = False
    scrolled: bool = False


@frozen
class ActivityRule:
    name: str
    when: Conditions
    state: State = field(validator=_is_screen_state)
    unless: Conditions = Conditions()
    confidence: float = field(default=0.95, validator=between(0, 1))
    tool: str | None = None
    retrying: bool = False
    declined: bool = False
    may_be_generating: bool = False
    lingers: bool = False
    awaits_input: bool = False
    awaits_shells: bool = False
    starts_up: bool = False
    overrules_dialogs: bool = False


@frozen
class NoticeRule:
    name: str
    when: Conditions
    text: str


@frozen(field_transformer=_with_patterns)
class DialogRule:
    name: str
    kind: PromptKind
    says: Pattern
    question: str | None = None
    drawn: Pattern = NOTHING
    subject: Pattern = NOTHING
    gutter: Pattern = NOTHING
    margin: int = field(default=0, validator=between(0))
    hidden: Pattern = NOTHING
    copy: Pattern = NOTHING
    folder: Pattern = NOTHING
    unsandboxed: Pattern = NOTHING
    tool: str | None = None
    approve: Pattern = NOTHING
    deny: Pattern = NOTHING
    deny_key: str | None = field(default=None, validator=not_empty)
    terminal_only: Pattern = NOTHING
    awaits_report_ms: int = field(default=0, validator=between(0, 10_000))
    """How long to wait for the CLI to report `blocked`, before which this dialog takes no keys."""
    pick: Pick | None = None


@frozen(field_transformer=_with_patterns)
class LineRule:
    name: str
    kind: PromptKind
    asks: Pattern
    score: int = field(default=2, validator=between(1, 3))
    subject: Pattern = NOTHING
    tool: str | None = None
    stands_alone: bool = False
    line_by_line: bool = False
    approve: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()


@frozen(field_transformer=_with_patterns)
class Topics:
    """Patterns that tell what a one-line question is about."""

    trust: Pattern = NOTHING
    other: Pattern = NOTHING
    commands: Pattern = NOTHING


@frozen(field_transformer=_with_patterns)
class Transcript:
    """How to split the rows above the input box into entries, and what to ignore in them."""

    entry: Pattern = NOTHING
    chrome: Pattern = NOTHING
    aside: Pattern = NOTHING
    reply: Pattern = NOTHING
    refusal: Pattern = NOTHING
    command: Pattern = NOTHING
    edit: Pattern = NOTHING
    animation: Pattern = NOTHING
    tokens: Pattern = NOTHING
    thought: Pattern = NOTHING
    background: Pattern = NOTHING
    shell: Pattern = NOTHING
    scrollbar: Pattern = NOTHING
    sidebar: Pattern = NOTHING
    sidebar_foot: Pattern = NOTHING


@frozen(field_transformer=_with_patterns)
class Menus:
    """What all the dialogs of a CLI have in common."""

    top: Pattern = NOTHING
    heading: Pattern = NOTHING
    panel: Pattern = NOTHING
    overflow: Pattern = NOTHING
    quoted: Pattern = NOTHING
    live: Pattern = NOTHING
    not_above: Pattern = NOTHING
    escape: Pattern = NOTHING
    busy: Pattern = NOTHING
    hint: Pattern = NOTHING
    buttons: Pattern = NOTHING
    obstacle: Pattern = NOTHING
    editing: Pattern = NOTHING
    note: Pattern = NOTHING
    note_without_always: str = ""
    progress: Pattern = NOTHING
    loop: Pattern = NOTHING
    allow_once: Pattern = NOTHING
    allow_always: Pattern = NOTHING
    reject: Pattern = NOTHING
    pick: Pick = Pick.ARROWS


@frozen(field_transformer=_with_patterns)
class Forms:
    """How questions and plans are drawn. Without `chrome`, they are read as any other menu."""

    chrome: Pattern = NOTHING
    hidden: Pattern = NOTHING
    takes_text: Pattern = NOTHING
    ticks_all: Pattern = NOTHING
    submit: Pattern = NOTHING
    field: Pattern = NOTHING
    review: Pattern = NOTHING
    plan: Pattern = NOTHING
    notes_key: str | None = None
    expand_key: str | None = None


@frozen
class HeldCallLimits:
    """When a CLI gives up on a call whose hook keeps it waiting, and goes on without the call."""

    deny_within_ms: int | None = field(default=None, validator=between(1))
    """`unattended` denies such a call no later than this, so that the model still learns why."""
    longest_ms: int | None = field(default=None, validator=between(1))
    """Every mode denies such a call after this long, since the CLI would soon run it unanswered."""
    together_ms: int | None = field(default=None, validator=between(0))
    """Calls this close were made together. A later one shows that the CLI has gone on."""


@frozen
class Grammar:
    """A CLI's command line: which options take values, and which affect the conversation."""

    resume: str = field(validator=not_empty)
    """The option or subcommand that resumes the id that follows it."""
    session_flag: str | None = None
    """The option that gives a new conversation its id."""
    conversation_file: str | None = field(default=None, validator=_A_FILE_PATTERN)
    """A glob for the file that shows that conversation `{id}` can be resumed."""
    keeps_operands: bool = False
    """The CLI's operands name files or a folder, and are no prompt, so a restart keeps them."""
    switches: tuple[str, ...] = ()
    with_value: tuple[str, ...] = ()
    with_list: tuple[str, ...] = ()
    choosers: tuple[str, ...] = ()
    """Options and subcommands with which the user picks a conversation."""
    forks: tuple[str, ...] = ()
    """Options and subcommands that copy the chosen conversation instead of continuing it."""
    first_start_only: tuple[str, ...] = ()
    """Options that carry an opening prompt, or that only help to pick a conversation."""
    prompt_flags: tuple[str, ...] = ()
    """Those of them whose value is the opening prompt."""
    new_only: tuple[str, ...] = ()
    """Options that create something which a resumed conversation has, such as its worktree."""
    not_a_session: tuple[str, ...] = ()
    """Options and subcommands with which the CLI starts no local, interactive session."""
    folder_flags: tuple[str, ...] = ()
    """Options that name the folder to work in, while its process stays where it was started."""


@frozen
class GuardNames:
    """The names by which the guard keeps an agent from loosening this CLI's permissions."""

    programs: tuple[str, ...] = field(default=(), validator=_A_NAME)
    held_flags: tuple[str, ...] = field(default=(), validator=_A_FLAG)
    settings: tuple[str, ...] = field(default=(), validator=_A_NAME)
    secrets_in_home: tuple[str, ...] = field(default=(), validator=_A_NAME)
    worktrees: str | None = field(default=None, validator=_A_FOLDER)


@frozen(eq=False)
class Profile:
    name: str
    version: int
    title: str
    programs: tuple[str, ...] = ()
    """The names of the CLI's executable and package."""
    tested_versions: tuple[str, ...] = ()
    """The CLI's releases that this profile was run against."""
    preset: tuple[str, ...] = ()
    """The command that starts the CLI so that it asks for permission."""
    adapter: str | None = None
    """The module in `adapters/` with the code that this CLI needs."""
    has_own_box: bool = False
    shows_cursor: bool = False
    """The cursor is visible whenever the box, or another text field, has the keyboard."""
    interrupt: str | None = field(default=None, validator=not_empty)
    """The key that interrupts a turn."""
    interrupt_presses: int = field(default=1, validator=between(1, 3))
    background: str | None = field(default=None, validator=not_empty)
    """The key that sends the running command to the background."""
    command_signs: tuple[str, ...] = ("/", "!")
    """A message that starts with one is a command of the CLI's or a shell line, not a task."""
    submit_pause_ms: int = field(default=0, validator=between(0, 10_000))
    """The pause between a paste and its Enter."""
    answer_delay_ms: int = field(default=0, validator=between(0, 10_000))
    """How long a fresh dialog ignores keys."""
    start_pause_ms: int = field(default=0, validator=between(0, 10_000))
    """How long the input box may show before a start-up dialog replaces it."""
    resume_pause_ms: int = field(default=0, validator=between(0, 10_000))
    """How long the screen must be still after a resume before a message is sent."""
    forgets_cut_turns: bool = False
    """The model forgets a turn that is interrupted or fails, with the message that began it."""
    turn_start_ms: int = field(default=0, validator=between(0, 60_000))
    """How long an accepted message may show no sign of work."""
    words: dict[str, str] = field(factory=dict)
    """Parts of patterns, such as one label in each language. `{{name}}` stands for one."""
    leaves_sandbox_routinely: bool = False
    """Nearly every prompt asks to leave the CLI's sandbox, so that alone doesn't hold one."""
    guard: GuardNames = GuardNames()
    held_calls: HeldCallLimits = HeldCallLimits()
    launch: Grammar | None = None
    transcript: Transcript = Transcript()
    menus: Menus = Menus()
    forms: Forms = Forms()
    topics: Topics = Topics()
    box: tuple[BoxRule, ...] = ()
    activity: tuple[ActivityRule, ...] = ()
    notice: tuple[NoticeRule, ...] = ()
    dialog: tuple[DialogRule, ...] = ()
    line: tuple[LineRule, ...] = ()

    def is_command(self, message: str | None) -> bool:
        return (message or "").startswith(self.command_signs)

    def rule_name(self, name: str) -> str:
        return f"{self.name}.{name}"


def inherit(base: Json, table: Json) -> Json:
    """Merge a profile's table into that of its base. Its own rules are tried first."""
    if table.get("version") != FORMAT_VERSION:
        cause = f"must be {FORMAT_VERSION}, the only format that this Unstuck reads"
        raise ShapeError(("version",), cause)
    merged = {key: value for key, value in base.items() if key not in _NOT_INHERITED}
    if table.get("hasOwnBox") and not base.get("hasOwnBox"):
        # The general box rules would take a text field in this CLI's dialogs for its input box.
        merged.pop("box", None)
    for key, own in table.items():
        inherited = merged.get(key)
        if isinstance(own, dict) and isinstance(inherited, dict):
            own = inherited | own
        elif key in _RULE_LISTS and isinstance(own, list) and inherited:
            names = [rule.get("name") for rule in own if isinstance(rule, dict)]
            own = own + [rule for rule in inherited if rule["name"] not in names]
        merged[key] = own
    return merged


def build_profile(name: str, table: Json) -> Profile:
    """Raises ShapeError."""
    profile = from_file({**table, "name": name}, Profile)
    for path, pattern in _patterns(profile, ()):
        try:
            pattern.fill_in(profile.words)
        except PatternError as error:
            raise ShapeError(path, str(error)) from None
    return profile


def limit_patterns(profile: Profile) -> None:
    """Check the patterns of a user's profile, and limit their time. Raises ShapeError."""
    words = [(("words", name), Pattern(source)) for name, source in profile.words.items()]
    for path, pattern in (*words, *_patterns(profile, ())):
        try:
            pattern.limit()
        except PatternError as error:
            raise ShapeError(path, str(error)) from None


_Path = tuple[str | int, ...]


def _patterns(value: Any, path: _Path) -> Iterator[tuple[_Path, Pattern]]:
    if isinstance(value, Pattern) and value is not NOTHING:
        yield path, value
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _patterns(item, (*path, index))
    elif attrs.has(type(value)):
        for each in attrs.fields(type(value)):
            yield from _patterns(getattr(value, each.name), (*path, camel(each.name)))
