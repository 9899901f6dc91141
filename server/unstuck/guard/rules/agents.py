"""An agent must not approve itself: no answering prompts, and no second agent with prompts off."""

from functools import lru_cache

from unstuck.guard.clis import KNOWN_CLIS
from unstuck.guard.rules.usages import Usages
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


HELD = {
    "answers prompts or changes what agents may do": """
        unstuck *
        tmux send*|paste*|pasteb|pipe-pane
        xdotool|ydotool|wtype|osascript|cliclick
        wezterm|kitty|kitten|zellij ... send-text|send-key|write|write-chars
    """,
    **_held_for(KNOWN_CLIS),
}

HARMLESS = "unstuck ls|log|wait|replay|report|diff|explain|check|screen|completion"
"""Every other `unstuck` command is held, so that a new one is too."""
