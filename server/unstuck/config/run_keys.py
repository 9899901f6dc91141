"""The `[keys]` table of the config: the keys that `unstuck run` keeps for itself."""

from __future__ import annotations

import re

from attrs import asdict, field, frozen

from unstuck.parsing.convert import ShapeError, camel

OFF = "none"
# Ctrl+I, Ctrl+M and Ctrl+[ are Tab, Enter and Esc to most terminals.
_CHORD = re.compile(r"ctrl\+(?:[a-hj-ln-z\]\\^_]|space)|alt\+[a-z0-9]|f(?:[1-9]|1[0-2])|none")
_ALONE = ("quick_force", "prefix")


def _folded(key: str) -> str:
    return key if len(key) == 1 else key.lower()


@frozen
class RunKeys:
    """The last three keys are pressed after the prefix key."""

    quick_force: str = field(default="ctrl+e", converter=_folded)
    prefix: str = field(default="ctrl+]", converter=_folded)
    force: str = field(default="f", converter=_folded)
    mode: str = field(default="m", converter=_folded)
    detach: str = field(default="d", converter=_folded)

    def __attrs_post_init__(self) -> None:
        roles: dict[str, str] = {}
        for role, key in asdict(self).items():
            _require_a_key(role, key)
            if key != OFF and roles.setdefault(key, role) != role:
                raise ShapeError((camel(role),), f"{key} is already the key of {camel(roles[key])}")


def _require_a_key(role: str, key: str) -> None:
    is_character = len(key) == 1 and "!" <= key <= "~"
    if not (_CHORD.fullmatch(key) or (is_character and role not in _ALONE)):
        character = "" if role in _ALONE else "one character, "
        cause = f"expected {character}a key such as ctrl+e, alt+a or f5, or {OFF}; got {key!r}"
        raise ShapeError((camel(role),), cause)
