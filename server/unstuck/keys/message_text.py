"""What the text of a message may hold, so that a CLI takes it as text and nothing else."""

import regex

from unstuck.errors import Code, UnstuckError

_CONTROL = regex.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HALF_CHARACTER = regex.compile(r"[\ud800-\udfff]")
_MENTION = regex.compile(r"(?<!\w)@(?=\S)")
"""A CLI would put the file of that name into the message."""


def pasteable_part(text: str) -> str:
    """A text that reached a CLI some other way may hold what a paste can't."""
    return _HALF_CHARACTER.sub("", _CONTROL.sub("", text))


def without_mentions(text: str) -> str:
    return _MENTION.sub(r"\\@", text)


def pasteable(text: str, field: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if found := _CONTROL.search(text):
        cause = f"{field}: holds the control character {found[0]!r}; agent/input sends raw keys"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    if _HALF_CHARACTER.search(text):
        cause = f"{field}: holds half a character (a lone surrogate)"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    if not text.strip():
        raise UnstuckError(Code.INVALID_PARAMS, f"{field}: must not be blank")
    return text
