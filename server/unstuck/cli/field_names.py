"""The server's errors name a field of the request. A person gave a flag or an argument."""

from __future__ import annotations

import re

_LEADING_FIELD = re.compile(r"(?:config\.)?([a-z][A-Za-z]*)(?:\[\d+\])?: ")
_OTHER_NAMES = {
    "agentId": ("AGENT",),
    "cliType": ("--cli",),
    "id": ("--forget",),
    "optionId": ("--option",),
    "optionIds": ("OPTION",),
    "promptId": ("--allow-here", "--prompt"),
    "timeoutMs": ("--timeout",),
}


def in_users_words(message: str, usage: str = "") -> str:
    """Name the field as the command's usage line does. A wire name that it lacks is left out."""
    if not (found := _LEADING_FIELD.match(message)):
        return message
    field, cause = found[1], message[found.end() :]
    words = re.findall(r"[\w-]+", usage)
    flag = "--" + re.sub(r"[A-Z]", r"-\g<0>", field).lower()
    names = _OTHER_NAMES.get(field, (flag, field.upper()))
    if name := next((name for name in names if name in words), None):
        return f"{name}: {cause}"
    return message if field.islower() or message.startswith("config.") else cause
