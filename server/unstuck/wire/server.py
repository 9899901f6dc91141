"""The protocol's version, and the params and results of the methods about the server itself."""

from __future__ import annotations

from attrs import field, frozen

from unstuck.parsing.validators import between
from unstuck.shapes import Mode
from unstuck.shapes.cards import ModeChoice

PROTOCOL_VERSION = 1
PROTOCOL_REVISION = 1


@frozen
class StopParams:
    """How to stop. `params` may be left out."""

    discard_tasks: bool | None = None
    """Stop though queued tasks are not stored. Without this, that is error 1011."""


@frozen
class PauseParams:
    """Whether to pause."""

    paused: bool
    """True makes every agent behave as in `manual`, until false is sent."""


@frozen
class HelloParams:
    """Who is calling the shared server."""

    version: str
    """The client's release."""
    cwd: str | None = None
    """The folder that its agents start in."""
    env: dict[str, str] | None = None
    """The environment that its agents get."""
    device: str | None = None
    """The device that it acts for. The audit log names it with each answer and queued task."""


@frozen
class ResourceLimit:
    """One of a process's resource limits."""

    soft: int | None = field(validator=between(0))
    """The limit in force. Null is unlimited."""
    hard: int | None = field(validator=between(0))
    """How far it may be raised. Null is unlimited."""


@frozen
class InheritParams:
    """What this client's agents take from it, as its own child processes would."""

    umask: int = field(validator=between(0, 0o777))
    """The client's file mode mask."""
    niceness: int = field(validator=between(-20, 20))
    """The client's scheduling priority, as `nice` prints it."""
    limits: dict[str, ResourceLimit]
    """By name without `RLIMIT_`, such as `NOFILE`. One that the system lacks is ignored."""


@frozen
class Preset:
    """A way to start an agent."""

    name: str
    """For people."""
    command: tuple[str, ...]
    """For `agent/spawn`."""
    mode: Mode | None
    """The mode that the user saved with it."""
    saved: bool
    """True if it comes from the config file, false for a CLI found on PATH."""


@frozen
class PresetList:
    """What can be started."""

    presets: tuple[Preset, ...]
    """The CLIs found on PATH, with the flag that makes each ask, then the saved presets."""
    default_mode: Mode
    """The mode of an agent that is spawned without one."""


@frozen
class ModeList:
    """How much a person can leave to automation."""

    choices: tuple[ModeChoice, ...]
    """From least to most, and then the one that ends at a time of day."""


@frozen
class ServerInfo:
    """The server itself."""

    version: str
    """The server's release."""
    protocol_version: int
    """Rises only with a change that breaks clients."""
    pid: int
    """The server's process id."""
    shared: bool
    """The server's agents outlive this connection."""
    paused: bool
    """All automation is paused."""
    keeper_pid: int | None = None
    """The process that keeps its agents for the next server. Ids hold while this stays the same."""
    stopping: bool = False
    """The server is ending in good order, and its agents can then be resumed."""
    protocol_revision: int = PROTOCOL_REVISION
    """Rises when a release adds to the protocol. A server that leaves it out has revision 0."""


@frozen
class Metrics:
    """The server's metrics."""

    text: str
    """In the Prometheus text format."""
