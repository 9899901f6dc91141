"""Paths that the user has told the CLI to ask about. Approving those would loosen that rule."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from attrs import frozen


@frozen
class AskRule:
    source: str
    """The rule and its file, as the subject of a sentence."""
    writes: bool
    """True if the rule is about edits, false if about reads."""
    pattern: str
    """A `.gitignore` pattern. A relative one matches at any depth, which errs on holding."""

    def covers(self, path: str, own_parts: Sequence[str]) -> bool:
        """`own_parts` are the path's names in lower case, from the project on if it is in it."""
        wanted = [part for part in self.pattern.lower().split("/") if part]
        if self.pattern.startswith("/"):
            return _starts_with(path.lower().split("/")[1:], wanted)
        return _starts_with(own_parts, ["**", *wanted])


def _starts_with(parts: Sequence[str], wanted: Sequence[str]) -> bool:
    """A rule for a folder covers all that is in it."""
    reached = {0}
    for at, name in enumerate(wanted, 1):
        if name == "**" and at < len(wanted):
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and _matches(parts[n], name)}
    return bool(reached)


def _matches(part: str, name: str) -> bool:
    return part == name or fnmatchcase(part, re.sub(r"\\(.)", r"[\1]", name))
