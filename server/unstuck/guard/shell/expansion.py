"""Works out what words stand for, as far as that can be told without running anything.

A value is an ordinary string. What can't be known is one marker character in it, which also says
where the missing text comes from. A `*` or `?` stays as it is, and stands for the files it matches.
"""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

from unstuck.guard.shell.syntax import (
    Computed,
    Substitution,
    Text,
    UnreadableError,
    Variable,
    Word,
)

# Unicode keeps these code points for a program's own use, and the parser refuses them as input.
UNKNOWN = "\ufdd0"
DOWNLOADED = "\ufdd1"
SECRET = "\ufdd2"
ENVIRONMENT = "\ufdd3"
DUMP = "\ufdd4"
MAYBE_EMPTY = "\ufdd5"
MARKERS = UNKNOWN + DOWNLOADED + SECRET + ENVIRONMENT + DUMP + MAYBE_EMPTY

SOME_NUMBER = "99999"

MAX_FIELDS = 1_000
MAX_BRACKETS = 50
MAX_VALUE_LENGTH = 20_000

SECRET_NAME = re.compile(
    r"(?i)(?:^|_)(?:secrets?|token|passw(?:or)?d|pass|credentials?|pat|(?:api|access|private)?key)"
    r"(?:$|_(?:id|key|access|secret))|pgpassword"
)
SECRET_WORD = re.compile(
    r"(?i)secret|token|passw|credential|api.?key|\bkey\b|_key|private key|aws|akia|ghp_|sk-"
)


def is_known(value: str) -> bool:
    return _MARKER.search(value) is None


def markers_in(value: str) -> str:
    return "".join(marker for marker in MARKERS if marker in value)


def has_wildcard(value: str) -> bool:
    return "*" in value or "?" in value


def shown(value: str, limit: int = 60) -> str:
    """A value as a reason quotes it: on one line, and short."""
    text = " ".join(_MARKER.sub("…", value).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


class Expander:
    def __init__(
        self, variables: Mapping[str, str], substitute: Callable[[Substitution], str]
    ) -> None:
        self._variables = variables
        self._substitute = substitute
        self.unset: str | None = None
        """In a script, what a variable that nothing has set stands for, failing its default."""

    def fields(self, word: Word) -> list[str]:
        """The arguments that a word becomes."""
        if len(word) == 1 and isinstance(only := word[0], Text) and _PLAIN.fullmatch(only.text):
            return [only.text]
        marked = self._marked(word)
        if marked.count(_OPEN) + marked.count(_BRACKET) > MAX_BRACKETS:
            raise UnreadableError("a word has too many brackets")
        fields = [field for text in _expand_braces(marked) for field in text.split(_SPLIT) if field]
        if len(fields) > MAX_FIELDS:
            raise UnreadableError("it expands to too many words")
        return [self._finish(_CHARACTER_CLASS.sub("?", field)) for field in fields]

    def text(self, word: Word) -> str:
        """A word where bash does not split it: an assignment's value or a heredoc."""
        return self._finish(self._marked(word).replace(_SPLIT, " "))

    def _marked(self, word: Word) -> str:
        marked = ""
        for part in word:
            if isinstance(part, Text):
                marked += _QUOTE + part.text if part.quoted else part.text.translate(_ACTIVATE)
            elif isinstance(part, Computed):
                inner = self.text(part.inner)
                marked += SOME_NUMBER if part.is_number else UNKNOWN + markers_in(inner)
            else:
                value = self._value(part) if isinstance(part, Variable) else self._substitute(part)
                is_list = isinstance(part, Variable) and part.name == "@"
                value = value if part.quoted and not is_list else _BLANKS.sub(_SPLIT, value)
                marked += value.replace(LIST_SEPARATOR, _SPLIT)
            if len(marked) > MAX_VALUE_LENGTH:
                raise UnreadableError("it expands to too much text")
        return marked

    def _finish(self, field: str) -> str:
        if field.startswith(_TILDE):
            user, slash, rest = field[1:].partition("/")
            field = (UNKNOWN if user else self._variables.get("HOME", UNKNOWN)) + slash + rest
        return field.translate(_DEACTIVATE)

    def _value(self, variable: Variable) -> str:
        if variable.name in ("$", "!", "?", "#", "RANDOM", "UID"):
            return SOME_NUMBER
        value = self._variables.get(variable.name)
        if self.unset and value in (None, MAYBE_EMPTY) and variable.operator.endswith(("-", "?")):
            return UNKNOWN if "?" in variable.operator else variable.argument or MAYBE_EMPTY
        if value is None:
            return SECRET if SECRET_NAME.search(variable.name) else self.unset or UNKNOWN
        return _apply(variable.operator, variable.argument, value)


def _apply(operator: str, argument: str, value: str) -> str:
    """Applies the operator of an expansion such as `${name%.txt}` to the variable's value."""
    if not operator or operator.endswith("?") or value == MAYBE_EMPTY:
        return value
    if operator.endswith("-"):
        return value or argument
    if len(value) > 300 or not is_known(value):
        return UNKNOWN + markers_in(value)
    if operator.startswith("/"):
        old, _, new = argument.partition("/")
        if not old or has_wildcard(old) or old[0] in "#%[":
            return UNKNOWN
        return value.replace(old, new, -1 if operator == "//" else 1)
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        head, tail = value[:cut], value[cut:]
        removed, kept = (head, tail) if operator[0] == "#" else (tail, head)
        if fnmatchcase(removed, argument):
            return kept
    return value


def _expand_braces(marked: str) -> list[str]:
    done, pending = [], [marked]
    while pending:
        text = pending.pop()
        found = _BRACES.search(text)
        if not found:
            done.append(text)
            continue
        # A range is its ends, and some number for all that lies between them.
        is_range = _COMMA not in found[1]
        choices = (
            found[1].replace("..", f"..{SOME_NUMBER}..").split("..")
            if is_range
            else found[1].split(_COMMA)
        )
        pending += [
            text[: found.start()] + choice + text[found.end() :] for choice in choices[::-1]
        ]
        if len(done) + len(pending) > MAX_FIELDS:
            raise UnreadableError("it expands to too many words")
    return done


# While a word is put together, these stand for characters that were not quoted, and so still act.
_OPEN, _COMMA, _CLOSE, _TILDE, _BRACKET = _ACTIVE = tuple("\ufde0\ufde1\ufde2\ufde3\ufde4")
_SPLIT, _QUOTE, LIST_SEPARATOR = "\ufde5", "\ufde6", "\ufde7"
_ACTIVATE = str.maketrans("{,}~[", "".join(_ACTIVE))
_DEACTIVATE = str.maketrans("".join(_ACTIVE), "{,}~[", _QUOTE)
_MARKER = re.compile(f"[{MARKERS}]+")
_PLAIN = re.compile(r"[\w./=-]+")
_BLANKS = re.compile(r"[ \t\n]+")
_CHARACTER_CLASS = re.compile(rf"{_BRACKET}[^\]/]+\]")
_BRACES = re.compile(
    rf"{_OPEN}((?=[^{_OPEN}{_CLOSE}]*{_COMMA})[^{_OPEN}{_CLOSE}]*|\w+\.\.\w+){_CLOSE}"
)
