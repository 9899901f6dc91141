"""Shows a call to every rule that is about its program."""

import re
from fnmatch import filter as matching

from unstuck.approve.guard.call import Call
from unstuck.approve.guard.rules import files, shells
from unstuck.approve.guard.rules.usages import Usages
from unstuck.approve.guard.shell.expansion import has_wildcard, is_known
from unstuck.approve.guard.tables import by_name

_RULES = [by_name(subject.RULES) for subject in (files, shells)]
_HELD = Usages(
    {
        "is not routine": """sudo|su|chown|mkfs|kill|pkill|crontab|dropdb|psql|unstuck|claude|aws
git reset|checkout|push|stash|config|clean
npm|cargo publish"""
    }
)
_KNOWN = _HELD.programs.union(*_RULES)


def judge(call: Call) -> str | None:
    """Returns what the call prints, if that is known."""
    if not is_known(call.program) or (
        has_wildcard(call.program) and matching(_KNOWN, call.program)
    ):
        call.hold("runs a program whose name is computed")
    if does := _HELD.find(call):
        call.hold(does)
    outputs = [rules[call.program](call) for rules in _RULES if call.program in rules]
    return next((output for output in outputs if output is not None), None)


def is_listed(call: Call) -> bool:
    return call.program in _KNOWN
