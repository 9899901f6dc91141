"""The parts of a shell script that matter for telling what it runs."""

from __future__ import annotations

from attrs import frozen


class UnreadableError(Exception):
    """The text may be valid shell, but we can't be sure of all that it runs."""


class NotShellError(UnreadableError):
    """The text does not parse."""


@frozen
class Text:
    text: str
    quoted: bool


@frozen
class Variable:
    """`$name`, or `${name<operator><argument>}`."""

    name: str
    quoted: bool
    operator: str = ""
    argument: str = ""


@frozen
class Substitution:
    """`$(body)`, or with `as_file`, `<(body)`."""

    body: Statement
    quoted: bool
    as_file: bool = False


@frozen
class Computed:
    """A value that we don't work out, with the substitutions that run on the way."""

    inner: Word
    is_number: bool = False


Word = tuple[Text | Variable | Substitution | Computed, ...]


@frozen
class Redirect:
    """For a heredoc or here-string, `operator` is `<<` and `target` is the text."""

    operator: str
    target: Word


@frozen
class Assignment:
    name: str
    values: tuple[Word, ...]


@frozen
class Command:
    source: str
    words: tuple[Word, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    redirects: tuple[Redirect, ...] = ()


@frozen
class Pipeline:
    stages: tuple[Statement, ...]


@frozen
class Chain:
    """Statements joined by `&&` and `||`, each with the operator before it."""

    links: tuple[tuple[str, Statement], ...]


@frozen
class Block:
    body: tuple[Statement, ...]
    redirects: tuple[Redirect, ...] = ()
    is_subshell: bool = False
    is_optional: bool = False


@frozen
class If:
    condition: Block
    then: Block
    otherwise: Statement | None
    """The `else`, or the next `elif`."""


@frozen
class Loop:
    """`for variable in values`, or without a variable, any other loop."""

    body: Block
    variable: str | None = None
    values: tuple[Word, ...] = ()


@frozen
class Case:
    subject: Command
    """Runs the substitutions in the word that is matched."""
    variable: str
    """The variable that this word consists of, or else empty."""
    arms: tuple[tuple[str, Block], ...]
    """Each body with its patterns, unquoted and joined by `|`."""


@frozen
class Function:
    name: str
    body: Statement


Statement = Command | Pipeline | Chain | Block | If | Loop | Case | Function
