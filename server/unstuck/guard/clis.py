"""The agent CLIs whose programs and settings the guard protects."""

from unstuck.guard.tables import names
from unstuck.profiles.schema import GuardNames
from unstuck.profiles.shipped import NAMES, built_in

KNOWN_CLIS = (
    *(built_in(name)[1].guard for name in NAMES),
    # The rest have no profile. With `-p`, Qwen Code refuses whatever it would have asked about.
    GuardNames(programs=("qwen",), settings=(".qwen",)),
    GuardNames(
        programs=names("opencode cursor-agent copilot amp aider"),
        held_flags=names("-p --print --prompt"),
        settings=names(".opencode opencode.json .cursor .copilot .aider.conf.yml"),
    ),
    GuardNames(settings=names(".mcp.json .continue .windsurf .unstuck unstuck.toml")),
)
