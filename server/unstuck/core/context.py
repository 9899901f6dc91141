"""An agent's identity and settings, and the clock and host that its parts share."""

from __future__ import annotations

from datetime import UTC, tzinfo
from pathlib import PurePath

from attrs import define, field

from unstuck.core.checkpoints import Checkpoints
from unstuck.core.checks import Checks
from unstuck.core.clock import Clock
from unstuck.core.host import Host
from unstuck.core.looks import Looks
from unstuck.core.pace import Pace
from unstuck.core.routines import Routines
from unstuck.core.spending import Spending, UsageReads
from unstuck.guard import Place
from unstuck.profiles.schema import Profile
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.shapes.snapshot import Project


@define
class Identity:
    agent_id: str
    run: str
    name: str
    pid: int
    command: tuple[str, ...]
    cwd: str
    project: Project
    origin: str | None = None
    folder_notice: str | None = None
    foreground_notice: str | None = None
    """Set while a CLI that was started inside the agent gives it its profile and folder."""
    config_notice: str | None = None
    wants_hooks: bool = False
    """The CLI has hooks, and the settings allow them."""
    hooks_obstacle: str | None = None
    """Why this run of its program has none, if that was known at its start."""
    is_shell: bool = False
    """The agent was started as an interactive shell."""
    resumed: bool = False
    """This run of its program continues an earlier conversation."""
    restart_repeats: bool = False
    """Starting its command again could do a task twice."""
    opening_prompt: str | None = None
    """The task that its first command holds."""
    was_automatic: bool = False
    """The agent has been in `auto` or `unattended`, in this run or one that it resumes."""


@define
class Context:
    identity: Identity
    profile: Profile
    place: Place
    settings: Settings
    clock: Clock
    host: Host
    zone: tzinfo = UTC
    colours: tuple[str | None, str | None] = (None, None)
    """The text and background colours that the terminal reports."""
    kitty_keyboard: bool = False
    chosen_mode: Mode = Mode.MANUAL
    until: int | None = None
    paused: bool = False
    checkpoints: Checkpoints = field(factory=Checkpoints)
    checks: Checks | None = None
    """None in a replay, which runs nothing."""
    looks: Looks = field(factory=Looks)
    usage_reads: UsageReads = field(factory=UsageReads)
    spending: Spending = field(factory=Spending)
    cap: str | None = None
    """Set while a cap holds, to the reason. Automation then asks nothing more of the model."""
    routines: Routines = field(init=False)
    pace: Pace = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.routines = Routines(self.clock)
        self.pace = Pace(self.clock)

    @property
    def mode(self) -> Mode:
        """The mode in effect."""
        return Mode.MANUAL if self.paused else self.chosen_mode

    @property
    def program(self) -> str:
        """The name under which learned prompts are stored."""
        if self.profile.name != "other":
            return self.profile.name
        return PurePath(self.identity.command[0]).name
