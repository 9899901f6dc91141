"""What kind of failure an error message reports, and so what can be done about it."""

from __future__ import annotations

import re
from enum import StrEnum, auto


class ErrorKind(StrEnum):
    PASSING = auto()
    """A server or network fault: trying again may work."""
    LIMIT = auto()
    """A rate or usage limit: waiting works."""
    ACCOUNT = auto()
    """A bad key, a lapsed login, billing or no credit: only a person can help."""
    OTHER = auto()


def classify_error(message: str) -> ErrorKind:
    text = " ".join(message.lower().replace("’", "'").replace("_", " ").split())
    return next((kind for kind, rule in _RULES if rule.search(text)), ErrorKind.OTHER)


def _status(codes: str) -> str:
    """An HTTP status, and not a line number or a count that has the same digits."""
    before = r"^\W*|(?:error|status|code|http\S{0,4}|repeated|rejected)[ :=(\\\"']{1,5}"
    return rf"(?:{before})(?:{codes})\b(?![.,]\d)"


_LIMIT_WORDS = (
    r"rate.?limit|too many requests|resource (?:has been )?exhausted|quota|throttl"
    r"|limiting requests|limit reached"
    r"|(?:usage|session|weekly|daily|monthly|hour|spend|request) (?:limit|cap)"
    r"|(?:hit|reached|exhausted) your [\w -]{0,30}(?:limit|capacity)|out of (?:extra )?usage"
)
_ENDS_BY_ITSELF = r"\bresets?\b|(?:try again|retry) (?:at|in|after)\b|retrydelay|regain access"

# The first match wins. Limits advertise upgrades and billing errors speak of quotas, so what is
# specific comes before what is general, and a status before the words that follow it.
_RULE_SOURCES = (
    (ErrorKind.LIMIT, rf"^(?=.*(?:{_LIMIT_WORDS}))(?=.*(?:{_ENDS_BY_ITSELF}))"),
    # Google words a per-minute limit as OpenAI words an empty account.
    (ErrorKind.LIMIT, r"resource exhausted|docs/rate-limits|quota metric|for metric"),
    (
        ErrorKind.ACCOUNT,
        r"credit balance|insufficient (?:quota|credits?|funds|balance)|billing|payment"
        r"|(?:out of|no|requires) (?:\w+ )?credits|spend(?:ing)? (?:limit|cap)"
        r"|credits are depleted|upgrade to plus|(?:extra usage|credits) (?:is |are )?required",
    ),
    (ErrorKind.ACCOUNT, _status("40[123]")),
    (ErrorKind.LIMIT, _status("429")),
    (ErrorKind.PASSING, _status(r"5\d\d|408|499")),
    (
        ErrorKind.OTHER,
        r"context (?:window|length|limit)|prompt is too long|maximum number of tokens"
        r"|output token maximum|request too large|disk quota|recursion limit",
    ),
    (
        ErrorKind.ACCOUNT,
        r"(?:invalid|incorrect|missing|expired|no) (?:\w+ |x-)?(?:api.?key|credentials|bearer)"
        r"|api.?key (?:is |was )?(?:not|invalid|expired|missing|reported)|unauthori[sz]ed|forbidden"
        r"|unauthenticated|authenticat\w+ (?:error|failed|required)|failed to authenticate"
        r"|(?:token|session|login|subscription|credentials) (?:has |have |is |was )?(?:been )?"
        r"(?:expired|revoked)|could not be refreshed|invalid grant|/login|not logged in"
        r"|(?:log|sign) ?in again|please (?:log|sign) ?in|missing environment variable"
        r"|(?:account|organization) (?:has been|is|was|does not have) ",
    ),
    (ErrorKind.LIMIT, _LIMIT_WORDS),
    (
        ErrorKind.PASSING,
        r"overloaded|high (?:demand|load)|at capacity|no capacity|unavailable|server (?:had an )?"
        r"error|internal error|bad gateway|timed? ?out|deadline exceeded|network|fetch failed"
        r"|connection (?:\w+ )?(?:error|refused|reset|closed|failed|lost|aborted|dropped)"
        r"|(?:unable to|could not|can't|cannot|failed to) (?:connect|reach|resolve)|disconnected"
        r"|error sending request|socket hang up|premature close|broken pipe|try again later"
        r"|\be(?:conn(?:reset|refused|aborted)|notfound|ai again|pipe|(?:net|host)unreach)\b"
        r"|stream (?:error|ended|closed)|empty response|error: terminated|temporar",
    ),
)
_RULES = [(kind, re.compile(source)) for kind, source in _RULE_SOURCES]
