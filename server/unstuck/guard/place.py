"""Where an agent works."""

import posixpath
from collections.abc import Callable, Sequence

from attrs import field, frozen

from unstuck.guard.ask_rules import AskRule
from unstuck.guard.disk import Disk
from unstuck.profiles.schema import GuardNames


@frozen
class Place:
    """Every folder is absolute, and none has to exist."""

    cwd: str
    project: str
    """The git worktree that holds `cwd`, else `cwd`."""
    home: str
    temp: tuple[str, ...]
    protected: tuple[str, ...] = ()
    """Unstuck's own folders, which are never written, wherever they lie."""
    resolve: Callable[[str], str] = posixpath.normpath
    """Follows the symlinks in an absolute path."""
    exists: Callable[[str], bool] = lambda _: False
    """Whether a path exists. The callables here are quick enough for the event loop."""
    clis: tuple[GuardNames, ...] = ()
    """The names from the user's profiles. Those of the built-in profiles always apply."""
    main_checkout: str | None = None
    """Set when `project` is a linked worktree."""
    has_project: bool = True
    """False in the home, in a temporary folder, and above them: no path is then in the project."""
    ask_rules: Callable[[], Sequence[AskRule]] = tuple
    """Reads the CLI's own settings as they are now."""
    disk: Disk = field(factory=Disk, eq=False)
    is_reported: bool = False
    """A hook has said that the call runs in `cwd`. Otherwise that is only likely."""
