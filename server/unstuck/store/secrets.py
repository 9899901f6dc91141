"""Keeps secrets out of what is stored about an agent's launch."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from unstuck.parsing.convert import Json
from unstuck.text.masking import MASK, mask_secrets

_SECRET_NAME = re.compile(
    r"(?i)key|token|secret|passw|credential|auth|cookie|_pwd"
    r"|(?:(?<!com)pat|(?<![a-z])(?:pass|pw))(?![a-z])"
)
# A variable's name or a path says where a secret is, and masking it would only prevent a resume.
_REFERENCE = re.compile(
    r"""(?<![^\s="'])(?:[A-Z]+(?:_[A-Z]+)+|(?:~|\.|/[\w.-]+)/[\w./-]*)(?![^\s"',}])"""
)
_ASSIGNED = re.compile(r"""(?<![\w.-])([A-Z][A-Z\d_]*)=(?!["']?\$)("[^"]+"|'[^']+'|[^\s"']+)""")
_CALLS_OUT = ("analyzerUrl", "analyzerCommand", "alertCommand")
_CONTEXT_CHARACTERS = 300


def env_without_secrets(env: Mapping[str, str | None]) -> dict[str, str | None]:
    """Leaves out a variable whose name or value looks like a secret."""
    return {
        name: text
        for name, text in env.items()
        if not (text and (_SECRET_NAME.search(name) or _holds_secret(text)))
    }


def masked_command(command: Sequence[str]) -> tuple[str, ...]:
    words: list[str] = []
    for word in command:
        # Some words are secret only for what precedes them, as after `--password` or `mysql`.
        is_option = bool(words) and (word.startswith("-") or words[-1].startswith("-"))
        if _holds_secret(word):
            words.append(_masked(word))
        elif is_option and _holds_secret(word, after=" ".join(words)[-_CONTEXT_CHARACTERS:]):
            words.append(f"{word[:2]}{MASK}" if word.startswith("-") else MASK)
        else:
            words.append(word)
    return tuple(words)


def config_without_secrets(config: Json) -> Json:
    """Leaves out an address or a command that holds a secret."""

    def is_secret(value: str | Sequence[str] | None) -> bool:
        words = (value,) if isinstance(value, str) else tuple(value or ())
        return masked_command(words) != words

    return {name: it for name, it in config.items() if not (name in _CALLS_OUT and is_secret(it))}


def _masked(text: str) -> str:
    """A variable that a command sets is judged by its name too, as one in `env` is."""

    def by_name(found: re.Match[str]) -> str:
        return f"{found[1]}={MASK}" if _SECRET_NAME.search(found[1]) else found[0]

    return _ASSIGNED.sub(by_name, mask_secrets(text))


def _holds_secret(text: str, after: str = "") -> bool:
    text = _REFERENCE.sub("$NAME", text)
    return not _masked(f"{after} {text}").endswith(f" {text}")
