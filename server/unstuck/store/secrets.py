"""Tells a secret by its place in a launch, or by the question that it answers."""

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
_SECRET_WORD = re.compile(r"(?i)\b(?:pin|otp|2fa|mfa|code|phrase|seed|mnemonic)\b")
_FREE_TEXT = (
    "analyzerUrl",
    "analyzerCommand",
    "alertCommand",
    "fallback",
    "remindMessage",
    "allow",
    "verify",
    "setup",
)
"""Settings left out if they hold a secret. Not `hold`: a resumed agent would be less guarded."""
_CONTEXT_CHARACTERS = 300


def asks_for_a_secret(question: str) -> bool:
    """Whether the answer may be a secret. As a bare word, masking would not recognise it."""
    return bool(_SECRET_NAME.search(question) or _SECRET_WORD.search(question))


def is_secret_variable(name: str, text: str) -> bool:
    return bool(text and (_SECRET_NAME.search(name) or _holds_secret(text)))


def env_without_secrets(env: Mapping[str, str | None]) -> dict[str, str | None]:
    return {name: text for name, text in env.items() if not is_secret_variable(name, text or "")}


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
    """Leaves out a setting that holds a secret."""

    def is_secret(value: str | Sequence[str] | None) -> bool:
        words = (value,) if isinstance(value, str) else tuple(value or ())
        return masked_command(words) != words

    return {name: it for name, it in config.items() if not (name in _FREE_TEXT and is_secret(it))}


def _masked(text: str) -> str:
    """A variable that a command sets is judged by its name too, as one in `env` is."""

    def by_name(found: re.Match[str]) -> str:
        return f"{found[1]}={MASK}" if _SECRET_NAME.search(found[1]) else found[0]

    return _ASSIGNED.sub(by_name, mask_secrets(text))


def _holds_secret(text: str, after: str = "") -> bool:
    text = _REFERENCE.sub("$NAME", text)
    return not _masked(f"{after} {text}").endswith(f" {text}")
