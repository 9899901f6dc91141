"""Regular expressions that users write, bounded so that none can stall the server."""

from collections.abc import Callable
from functools import lru_cache

import regex

MAX_LENGTH = 2_000
MAX_NESTING = 20
MAX_REPEATS = 10_000
TIMEOUT_SECONDS = 0.05
MAX_TIMEOUTS_IN_A_ROW = 3


class PatternError(ValueError):
    """A pattern is not valid, or is too big to compile safely."""


class UserPattern:
    """A compiled pattern whose searches raise `TimeoutError` instead of running away.

    After several timeouts in a row it raises at once, so it stops costing time.
    """

    def __init__(self, source: str, flags: int = 0) -> None:
        self._compiled = _compile(source, flags)
        self.source = source
        self._timeouts = 0

    def search(self, text: str) -> regex.Match[str] | None:
        return self._run(self._compiled.search, text)

    def match(self, text: str) -> regex.Match[str] | None:
        return self._run(self._compiled.match, text)

    def fullmatch(self, text: str) -> regex.Match[str] | None:
        return self._run(self._compiled.fullmatch, text)

    def _run(
        self, method: Callable[..., regex.Match[str] | None], text: str
    ) -> regex.Match[str] | None:
        if self._timeouts >= MAX_TIMEOUTS_IN_A_ROW:
            raise TimeoutError(f"the pattern {self.source!r} is off after repeated timeouts")
        try:
            found = method(text, timeout=TIMEOUT_SECONDS)
        except TimeoutError:
            self._timeouts += 1
            raise TimeoutError(f"the pattern {self.source!r} took too long") from None
        self._timeouts = 0
        return found


_TOKENS = r"""
    \(\?\#(?:\\.|[^)])*\) (?P<ignored>)
  | \\.
  | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]
  | \{(?P<counts>[\d\s,]+)\}
  | .
"""
_PLAIN_TOKEN = regex.compile(_TOKENS, regex.VERBOSE | regex.DOTALL)
_VERBOSE_TOKEN = regex.compile(
    r"(?P<ignored>\s+|\#[^\n]*) |" + _TOKENS, regex.VERBOSE | regex.DOTALL
)
_TURNS_VERBOSE_ON = regex.compile(r"\(\?[a-zA-Z01]*x")


@lru_cache(8192)
def _compile(source: str, flags: int) -> regex.Pattern[str]:
    """Each change of an agent's settings checks all of its patterns again."""
    _check_size(source, flags)
    try:
        return regex.compile(source, flags, cache_pattern=False)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise PatternError(f"not a valid regular expression: {error}") from error


def _check_size(source: str, flags: int) -> None:
    if len(source) > MAX_LENGTH:
        raise PatternError(f"the pattern has {len(source)} characters; the limit is {MAX_LENGTH}")
    # Verbose mode may cover only a part, so such a pattern has to be small read both ways.
    if flags & regex.VERBOSE or _TURNS_VERBOSE_ON.search(source):
        _check_repeats(source, _VERBOSE_TOKEN)
    _check_repeats(source, _PLAIN_TOKEN)


def _check_repeats(source: str, tokens: regex.Pattern[str]) -> None:
    """Compiling unrolls counted repeats and has no timeout: `(a{1000}){1000}` takes 250 MB."""
    largest_in_group = [1]
    last_item = 1
    for token in tokens.finditer(source):
        if token["ignored"] is not None:
            continue
        if token["counts"]:
            counts = "".join(token["counts"].split()).split(",")
            last_item *= max(1, *(int(count or 0) for count in counts))
        elif token[0] == ")" and len(largest_in_group) > 1:
            last_item = largest_in_group.pop()
        else:
            last_item = 1
        if token[0] == "(":
            largest_in_group.append(1)
        largest_in_group[-1] = max(largest_in_group[-1], last_item)
        if len(largest_in_group) - 1 > MAX_NESTING:
            raise PatternError(f"groups are nested more than {MAX_NESTING} deep")
        if last_item > MAX_REPEATS:
            raise PatternError(f"repeat counts multiply to {last_item}; the limit is {MAX_REPEATS}")
