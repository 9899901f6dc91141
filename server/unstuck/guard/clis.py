"""The agent CLIs whose programs and settings the guard protects."""

from unstuck.guard.tables import names
from unstuck.profiles.loading import NAMES, built_in
from unstuck.profiles.schema import GuardNames

KNOWN_CLIS = (
    *(built_in(name)[1].guard for name in NAMES),
    # The rest have no profile.
    GuardNames(
        programs=names("cursor-agent amp"),
        held_flags=names("-p --print --prompt"),
        settings=(".cursor",),
    ),
    GuardNames(settings=names(".mcp.json .continue .windsurf .unstuck unstuck.toml")),
)
