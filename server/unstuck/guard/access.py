"""Says whether a path may be read, written or deleted.

Each check returns the end of a sentence, such as "`/etc/hosts`, outside the project", or None.
"""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cache

from attrs import evolve

from unstuck.guard import path_names as names
from unstuck.guard.clis import KNOWN_CLIS
from unstuck.guard.place import Place
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.expansion import MARKERS, UNKNOWN, has_wildcard, is_known, shown

MAX_PATH_LENGTH = 1_024
FRESH_TEMP_NAME = "tmp.XXXXXXXX"


class Paths:
    """Path checks for one command line. It caches resolved paths, so don't reuse it."""

    def __init__(self, place: Place, budget: Budget) -> None:
        self._budget = budget
        self._links: dict[str, str] = {}
        self._resolve = cache(place.resolve)
        self.place = evolve(place, project=self._resolve(place.project))
        self._home = self._resolve(place.home)
        self._ask_rules = cache(place.ask_rules)
        self._clis = clis = (*KNOWN_CLIS, *place.clis)
        self._agent_settings = tuple(name.lower() for cli in clis for name in cli.settings)

    def absolute(self, path: str, cwd: str) -> str:
        """The absolute path, not normalised, since `link/..` depends on where the link leads."""
        if path == "~" or path.startswith("~/"):
            return self.place.home + path[1:]
        if re.match(r"~\w+/", path):
            return UNKNOWN + path
        return path if path.startswith(tuple(MARKERS)) else posixpath.join(cwd, path)

    def real(self, path: str, cwd: str) -> str:
        absolute = self.absolute(path, cwd)
        self._budget.spend(1 + absolute.count("/") // 4, absolute)
        if not absolute.startswith("/") or len(absolute) > MAX_PATH_LENGTH:
            return UNKNOWN + absolute
        real = self._resolve("/" + absolute.lstrip("/"))
        self._budget.spend(len(self._links) // 10)
        for link, target in self._links.items():
            if real.startswith(link + "/") or real == link:
                return target + real.removeprefix(link)
        return real

    def in_project(self, path: str, cwd: str) -> bool:
        return self.place.has_project and _within(self.real(path, cwd), self.place.project)

    def has_place(self, path: str, cwd: str) -> bool:
        """Whether the path's folder can be told, though its name may be computed."""
        climbs_blindly = not is_known(path) and re.search(r"/\.\.(/|$)", path)
        return self.real(path, cwd).startswith("/") and not climbs_blindly

    def has_credentials_below(self, path: str, cwd: str) -> bool:
        real = self.real(path.removesuffix("*"), cwd)
        in_home = (posixpath.join(self._home, tree) for tree in names.SECRET_TREES_IN_HOME)
        return any(_within(tree, real) for tree in (*names.SECRET_TREES, *in_home))

    def against_reading(self, path: str, cwd: str) -> str | None:
        if any(map(self.is_credential, self._spellings(path, cwd))):
            return f"`{shown(path)}`, which may hold credentials"
        return None

    def against_writing(self, path: str, cwd: str) -> str | None:
        if is_harmless_device(path):
            return None
        real = self.real(path, cwd)
        if not self.has_place(path, cwd):
            return f"`{shown(path)}`, whose place can't be told"
        for spelling in self._spellings(path, cwd):
            if why := self._why_protected(spelling):
                return f"`{shown(path)}`, {why}"
        if why := self.against_ask_rules(path, cwd, writing=True):
            return why
        if self.in_project(path, cwd):
            return self.against_reading(path, cwd)
        # From a project that lies in a temporary folder, `..` still leaves the project.
        climbs_out = not self.absolute(path, "").startswith("/") and self.in_project(".", cwd)
        if climbs_out or not self.is_temporary(real):
            return f"`{shown(real)}`, outside the project"
        return self.against_reading(path, cwd)

    def against_ask_rules(self, path: str, cwd: str, *, writing: bool) -> str | None:
        """Why the user's own rules in the CLI want a person for this path, or None."""
        for rule in (each for each in self._ask_rules() if each.writes == writing):
            self._budget.spend(1)
            if any(rule.covers(each, self._own_parts(each)) for each in self._spellings(path, cwd)):
                return f"`{shown(path)}`, which {rule.source} sets aside for you"
        return None

    def against_deleting(self, path: str, cwd: str, *, recursive: bool) -> str | None:
        """Why the path must not be deleted, or None. Assumes that it may be written."""
        # A `cd` may fail, so `cd build; rm -rf *` also has to be safe where the line starts.
        if self.is_regenerable(path, cwd) and self.is_regenerable(path, self.place.cwd):
            return None
        if not is_known(path):
            return f"`{shown(path)}`, whose name is computed"
        if has_wildcard(self.absolute(path, cwd)):
            return f"every file that matches `{shown(path)}`"
        if names.LIVE_DATA.search(path):
            return f"`{shown(path)}`, which looks like live data"
        if self.is_kept_database(path) and not self.is_temporary(self.real(path, cwd)):
            return f"`{shown(path)}`, which is a database"
        return f"`{shown(path)}` and everything in it" if recursive else None

    def is_agents_folder_in_project(self, path: str, cwd: str) -> bool:
        """A folder among an agent's settings. While it is empty, it changes no setting."""
        real = self.real(path, cwd)
        if not (self.in_project(path, cwd) and is_known(real)) or self._is_unstucks_own(real):
            return False
        parts = self._own_parts(real)
        return ".git" not in parts and _any_named(parts, self._agent_settings)

    def against_handing_over(self, path: str, cwd: str) -> str | None:
        """Why the path must not be passed to a program that might write to it, or None."""
        reasons = (self._why_agents_own(spelling) for spelling in self._spellings(path, cwd))
        return next((f"`{shown(path)}`, {why}" for why in reasons if why), None)

    def is_disposable(self, path: str, cwd: str) -> bool:
        if is_harmless_device(path) or names.SCRATCH_FILE.search(path):
            return True
        return self.is_temporary(self.real(path, cwd)) or self.is_regenerable(path, cwd)

    def note_link(self, link: str, target: str, cwd: str) -> None:
        """Remember a link that the command line itself makes, which is not on disk yet."""
        self._links[self.real(link, cwd)] = self.real(target, cwd)

    def is_temporary(self, real: str) -> bool:
        """Whether the path is temporary. A part that holds one of `Place`'s folders is not."""
        # The innermost decides, since `$TMPDIR` may lie in `/tmp`.
        for folder in sorted(map(self._resolve, self.place.temp), reverse=True):
            if _within(real, folder):
                top = posixpath.join(folder, *_parts_below(real, folder)[:1])
                kept = (self.place.project, self._home, *map(self._resolve, self.place.protected))
                return top == folder or not any(_within(place, top) for place in kept)
        return False

    def _spellings(self, path: str, cwd: str) -> set[str]:
        """A link named like a protected file is as protected as a link to one."""
        return {posixpath.normpath(self.absolute(path, cwd)), self.real(path, cwd)}

    def _own_parts(self, path: str) -> list[str]:
        """The names in a path, without those of the folders that lead to the project."""
        root = self.place.project if _within(path, self.place.project) else "/"
        return [part.lower() for part in _parts_below(path, root)]

    def is_kept_database(self, path: str, *, by_content: bool = False) -> bool:
        name = posixpath.basename(path)
        is_database = by_content or names.DATABASE_FILE.search(name)
        return bool(is_database) and not names.THROWAWAY_DATABASE.search(name)

    def _is_unstucks_own(self, path: str) -> bool:
        return any(_within(path, self._resolve(folder)) for folder in self.place.protected)

    def _why_agents_own(self, path: str) -> str | None:
        parts = self._own_parts(path)
        for folder in (cli.worktrees.lower().split("/") for cli in self._clis if cli.worktrees):
            if parts[: len(folder)] == folder and (in_worktree := parts[len(folder) + 1 :]):
                parts = in_worktree
                break
        if self._is_unstucks_own(path):
            return "which is Unstuck's own data"
        if _any_named(parts, self._agent_settings):
            return "which holds an agent's own settings"
        return None

    def _why_protected(self, path: str) -> str | None:
        if _any_named(self._own_parts(path), (".git",)):
            return "which is git's own data"
        if why := self._why_agents_own(path):
            return why
        in_home = _parts_below(path, self._home) if _within(path, self._home) else []
        # A project may itself lie in a dot-folder of the home.
        top = "".join(in_home[:1])
        is_settings = top.startswith(".") or top == "Library"
        if is_settings and not _within(self.place.project, posixpath.join(self._home, top)):
            return "which holds your own settings"
        return None

    def is_credential(self, path: str) -> bool:
        if path.endswith("/config.toml") and self._is_unstucks_own(path):
            # The URLs of alerts are secrets.
            return True
        parts = self._own_parts(path)
        if not parts or names.NOT_SECRET.search(parts[-1]):
            return False
        if names.SECRET_PATH.search("/" + "/".join(parts)):
            return True
        if _any_named(parts, names.SECRET_FOLDERS) or _any_named(parts[-1:], names.SECRET_FILES):
            return True
        is_in_home = posixpath.dirname(path) in (self._home, self.place.home, UNKNOWN)
        of_clis = (name.lower() for cli in self._clis for name in cli.secrets_in_home)
        return is_in_home and _any_named(parts[-1:], (*names.SECRET_FILES_IN_HOME, *of_clis))

    def is_regenerable(self, path: str, cwd: str) -> bool:
        return self.is_rebuilt(self.real(path, cwd))

    def is_rebuilt(self, real: str) -> bool:
        """Whether a tool makes the file anew, so that losing it loses nothing."""
        if FRESH_TEMP_NAME.lower() in self._own_parts(real):
            return True
        if not (self.place.has_project and _within(real, self.place.project) and is_known(real)):
            return False
        parts = self._own_parts(real)
        if any(fnmatchcase(part, name) for part in parts for name in names.CACHES):
            return True
        # `src/build` or `**/build` may well be source.
        for index, part in enumerate(parts):
            if part in names.BUILD_FOLDERS:
                return True
            if part in names.SOURCE_FOLDERS or part == "**" or index > 2:
                break
        return False


def is_harmless_device(path: str) -> bool:
    return bool(_HARMLESS_DEVICE.fullmatch(path))


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _parts_below(path: str, folder: str) -> list[str]:
    return [part for part in path.removeprefix(folder).split("/") if part]


def _any_named(parts: list[str], wanted: tuple[str, ...]) -> bool:
    """A wildcard counts if it spells out the start of the name, as `.en*` does and `*` does not."""
    for part in parts:
        if part in wanted:
            return True
        is_pattern = has_wildcard(part) and not has_wildcard(part[0])
        if is_pattern and any(
            fnmatchcase(name, part) for name in wanted if len(part) > 3 or name[0] == "."
        ):
            return True
    return False


_HARMLESS_DEVICE = re.compile(r"/dev/(?:null|zero|stdout|stderr|tty|fd/\d+)")
