"""An agent must not approve itself: no answering prompts, and no second agent with prompts off."""

from functools import lru_cache

from unstuck.guard.call import Call, Rule
from unstuck.guard.clis import KNOWN_CLIS
from unstuck.guard.rules.usages import Usages
from unstuck.guard.shell.expansion import is_known
from unstuck.guard.tables import names
from unstuck.profiles.schema import GuardNames

_HELD_FOR_EVERY_CLI = """
    {programs} {own_flags}--permission-mode|--allowedTools|--allowed-tools|--settings
        |--setting-sources|--allow-dangerously-skip-permissions|--full-auto|--ask-for-approval
        |--sandbox|--config|--approval-mode|--add-dir|--yes|--yes-always|--allow-all-tools|--force
        |--skip-trust|--mcp-config|--permission-prompt-tool|--profile|-y
    {programs} config|mcp|plugin|plugins|extensions|hooks|features set|add*|remove|rm|install
        |uninstall|enable|disable|link|marketplace|reset*
    {programs} login|logout|setup-token|auth|exec|e"""


def _held_for(clis: tuple[GuardNames, ...]) -> dict[str, str]:
    lines = (
        _HELD_FOR_EVERY_CLI.format(
            programs="|".join(cli.programs).lower(),
            own_flags="".join(f"{flag}|" for flag in cli.held_flags),
        )
        for cli in clis
        if cli.programs
    )
    return {"starts an agent that asks for less, or changes an agent's settings": "".join(lines)}


@lru_cache(maxsize=8)
def held_usages(clis: tuple[GuardNames, ...]) -> Usages:
    return Usages(_held_for(clis))


_ANSWERS = "answers prompts or changes what agents may do"
HELD = {
    _ANSWERS: """
        tmux send*|paste*|pasteb|pipe-pane
        xdotool|ydotool|wtype|osascript|cliclick
        wezterm|kitty|kitten|zellij ... send-text|send-key|write|write-chars
    """,
    **_held_for(KNOWN_CLIS),
}

_ONLY_READ = names("ls log wait replay report diff explain check screen completion")
_READ_WHEN_BARE = {"queue": 1, "mode": 1, "cap": 1, "answer": 1, "learned": 0}
"""Commands that only show while they have no option, and at most this many operands."""


def _unstuck(call: Call) -> None:
    """Every command that is not known to only read is held, so that a new one is too."""
    command, *rest = [arg for arg in call.args if arg != "--json"] or ["--help"]
    is_bare = len(rest) <= _READ_WHEN_BARE.get(command, -1) and all(
        is_known(arg) and not arg.startswith("-") for arg in rest
    )
    asks_for_help = command in ("-h", "--help", "--version") or rest in (["-h"], ["--help"])
    if not (command in _ONLY_READ or is_bare or asks_for_help):
        call.hold(_ANSWERS)


RULES: dict[str, Rule] = {"unstuck": _unstuck}
