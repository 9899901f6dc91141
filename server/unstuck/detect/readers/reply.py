"""Reads an agent's last reply off the screen, without the message, tool output, tips or borders."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import dedent

from unstuck.detect.readers.regions import main_pane
from unstuck.detect.rows import squeezed, unframed
from unstuck.profiles.pattern import NOTHING, Match, Pattern, group
from unstuck.profiles.schema import Profile
from unstuck.terminal.view import ScreenView


def reply_on(
    view: ScreenView,
    profile: Profile,
    content: Sequence[str],
    before: Sequence[str],
    message: str | None,
) -> str:
    """`content` is the transcript now, and `before` as it was when the message was submitted."""
    if profile.transcript.reply is NOTHING:
        return "\n".join(_after_echo(_added(before, content), message))
    found = _search(profile.transcript.reply, view, profile, content)
    if found is None or group(found, "reply") is None:
        return ""
    below = content[found.string.count("\n", 0, found.start("reply")) :]
    if len(_added((), below)) > len(_added(before, content)) and found.start():
        # The reply stood there before the message, so it is an earlier turn's.
        return ""
    bullet = found.start("reply") - found.string.rfind("\n", 0, found.start("reply")) - 1
    return dedent(" " * bullet + found["reply"]).strip("\n")


def refusal_on(
    view: ScreenView, profile: Profile, content: Sequence[str], before: Sequence[str], message: str
) -> str | None:
    """The CLI's words, if the transcript now ends with its refusal of this message."""
    found = _search(profile.transcript.refusal, view, profile, content)
    command = group(found, "command")
    is_new = content != before if command is None else message.lstrip("/").startswith(command)
    return group(found, "reason") if is_new else None


def _search(
    pattern: Pattern, view: ScreenView, profile: Profile, content: Sequence[str]
) -> Match | None:
    try:
        # The rows of `content` have lost the bullets that tell who is speaking.
        return pattern.search("\n".join(main_pane(view, profile).rows[: len(content)]))
    except TimeoutError:
        return None


def _added(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """The rows of `after` that follow whatever is left of `before` at its top."""
    old, new = ([row for row in rows if unframed(row)] for rows in (before, after))
    kept = next(size for size in range(len(old), -1, -1) if old[len(old) - size :] == new[:size])
    return new[kept:] or new


def _after_echo(rows: list[str], message: str | None) -> list[str]:
    wanted, seen = squeezed(message or ""), ""
    for index, row in enumerate(rows if wanted else ()):
        seen += squeezed(unframed(row))
        if seen.endswith(wanted):
            return rows[index + 1 :]
        if len(seen) >= len(wanted):
            break
    return rows
