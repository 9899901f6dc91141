"""Package scripts and make targets. Each counts as changed only if its own text has changed."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import filter as matching
from functools import cache, partial

from unstuck.guard.call import Call, Rule, Script
from unstuck.guard.makefile import Makefile
from unstuck.guard.scripts import ProjectFile
from unstuck.guard.shell.expansion import is_known
from unstuck.guard.shell.syntax import UnreadableError
from unstuck.guard.tables import by_name, names

_FOLDER_FLAGS = "-C --dir --prefix --cwd"
_MEMBER_FLAGS = "--workspace --filter -F"
_RUN = names("run run-script rum urn")
_SCRIPTS_OF = by_name(
    {
        "test t tst": ("test",),
        "start": ("start",),
        "stop": ("stop",),
        "restart": ("stop", "restart", "start"),
        "install i ci": ("install", "prepare"),
        "pack": ("pack", "prepare"),
    }
)
"""The scripts that a package manager's own commands run."""
_MAKE_VALUED = "-C --directory -f --file --makefile -I -o -W"


def _package_manager(call: Call) -> None:
    members = f"{_MEMBER_FLAGS} -w" if call.program == "npm" else _MEMBER_FLAGS
    command, *rest = call.operands(f"{_FOLDER_FLAGS} {members} --loglevel") or [""]
    chosen = call.values(members)
    if call.program == "yarn" and command == "workspace" and rest[1:]:
        chosen, command, rest = rest[:1], rest[1], rest[2:]
    wanted: Sequence[str]
    if command in _RUN:
        wanted, rest = rest[:1], rest[1:]
    elif call.program == "bun" and command in ("test", "build"):
        return
    elif command in _SCRIPTS_OF or (call.program, command) == ("yarn", ""):
        wanted = _SCRIPTS_OF[command or "install"]
    else:
        wanted = [] if call.program == "npm" else [command]
    if not call.has("--ignore-scripts"):
        wanted = [f"{when}{name}" for name in wanted for when in ("pre", "", "post")]
    elif "prepare" in wanted:
        return
    inner = call.inside(*call.values(_FOLDER_FLAGS))
    for folder in _member_folders(inner, chosen) if chosen else [inner]:
        _run_package_scripts(folder, wanted, rest)


def _member_folders(call: Call, members: Sequence[str]) -> list[Call]:
    """A workspace's member is given by its folder, or by a name that its folder usually has."""
    folders = (
        posixpath.join(parent, posixpath.basename(member)) if parent else member
        for member in members
        for parent in ("", "packages", "apps")
    )
    return [
        call.inside(each) for each in folders if ProjectFile(call, f"{each}/package.json").exists
    ]


def _run_package_scripts(call: Call, patterns: Sequence[str], args: Sequence[str] = ()) -> None:
    if not patterns:
        return
    while not (file := ProjectFile(call, "package.json")).exists:
        if not call.shell.paths.in_project("..", call.cwd):
            return
        call = call.inside("..")
    scripts = _scripts_in(file.text)
    for name in (name for pattern in patterns for name in matching(scripts, pattern)):
        is_changed = file.is_changed and scripts[name] != _scripts_in(file.text_at_start).get(name)
        takes_args = not name.startswith(("pre", "post")) and all(map(is_known, args))
        text = f"{scripts[name]} {shlex.join(args)}" if takes_args else scripts[name]
        call.shell.run_file(call, Script(f"the script `{name}`", text, is_changed), ("sh",))


def _scripts_in(package: str) -> dict[str, str]:
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        listed = json.loads(package)["scripts"].items()
        return {name: text for name, text in listed if isinstance(text, str)}
    return {}


def _make(call: Call) -> None:
    if call.has("-n --dry-run --just-print -q -v --version --help"):
        return
    call = call.inside(*call.values("-C --directory"))
    file = cache(partial(ProjectFile, call))
    usual = [name for name in ("GNUmakefile", "makefile", "Makefile") if file(name).exists]
    makefiles = call.values("-f --file --makefile") or usual[:1]
    operands = [each for each in call.operands(_MAKE_VALUED) if not each.isdigit()]
    given = {
        name: value if is_known(value) else "$(if ,)"
        for name, equals, value in (each.partition("=") for each in operands)
        if equals
    }

    def recipes(read: Callable[[str], str]) -> dict[str, list[str]]:
        with suppress(UnreadableError):
            makefile = Makefile(read, given)
            for name in makefiles:
                makefile.include(name)
            return makefile.recipes([each for each in operands if "=" not in each])
        return {}

    before = recipes(lambda name: file(name).text_at_start)
    for target, lines in recipes(lambda name: file(name).text).items():
        # Each line has a shell of its own.
        text = "\n".join(f"(\n{line}\n)" for line in lines if not re.match(r"#|$", line))
        script = Script(f"the target `{target}`", text, lines != before.get(target))
        call.shell.run_file(call, script, ("sh",))


RULES: dict[str, Rule] = {
    "npm pnpm yarn bun": _package_manager,
    "npm-run-all run-s run-p": lambda call: _run_package_scripts(call, call.operands()),
    "node": lambda call: _run_package_scripts(call, call.own_options("--run").values("--run")),
    "make gmake": _make,
}
