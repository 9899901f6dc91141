"""The regular expressions of a profile."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import cast

from unstuck.parsing.patterns import PatternError, UserPattern

Match = re.Match[str]
_WORDS = re.compile(r"\{\{(\w+)\}\}")


class Pattern:
    """`^` and `$` are the ends of a row. Compiled on first use, so that start-up stays quick."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.search: Callable[[str], Match | None] = self._compile_and_search

    # Cached, since most rows and regions stay the same from one screen to the next.

    @cached_property
    def fits(self) -> Callable[[str], bool]:
        return lru_cache(1024)(lambda row: bool(self.search(row)))

    @cached_property
    def find(self) -> Callable[[str], Match | None]:
        return lru_cache(128)(lambda text: self.search(text))

    @cached_property
    def without(self) -> Callable[[str], str]:
        return lru_cache(1024)(self._without)

    def fill_in(self, words: Mapping[str, str]) -> None:
        """Put the profile's words in place of each `{{name}}`. Raises PatternError."""
        try:
            self.source = _WORDS.sub(lambda found: f"(?:{words[found[1]]})", self.source)
        except KeyError as error:
            raise PatternError(f"[words] has no {error}") from None

    def limit(self) -> None:
        """Apply the size and time limits of a user's pattern. Raises PatternError."""
        bounded = UserPattern(self.source, re.MULTILINE)
        self.search = cast("Callable[[str], Match | None]", bounded.search)

    def _compile_and_search(self, text: str) -> Match | None:
        self.search = re.compile(self.source, re.MULTILINE).search
        return self.search(text)

    def _without(self, row: str) -> str:
        while (found := self.search(row)) and found[0]:
            row = row[: found.start()] + row[found.end() :]
        return row


NOTHING = Pattern(r"\A(?!)")


def group(found: Match | None, name: str) -> str | None:
    """The text of a named group, or None if there is no match or no such group."""
    return found.groupdict().get(name) if found else None
