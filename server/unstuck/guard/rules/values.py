"""Small programs whose output is used as a path, a name or a number."""

import posixpath

from unstuck.guard.access import FRESH_TEMP_NAME
from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import SOME_NUMBER, is_known


def _fresh_temporary(call: Call) -> str:
    templates = [posixpath.dirname(path) for path in call.operands("-p -t --suffix") if "/" in path]
    folder, *_ = (*call.values("-p --tmpdir"), *templates, *call.shell.paths.place.temp, "/tmp")
    call.writes(path := posixpath.join(folder, FRESH_TEMP_NAME))
    call.shell.losses.note_folder(call.shell.paths.real(path, call.cwd))
    return path + "\n"


def _working_folder(call: Call) -> str:
    return call.cwd + "\n"


def _part_of_path(call: Call) -> str | None:
    path, *suffix = call.operands() or [""]
    if call.program == "basename":
        return posixpath.basename(path.rstrip("/")).removesuffix("".join(suffix)) + "\n"
    if not path or not is_known(path) or suffix:
        return None
    if call.program == "dirname":
        return (posixpath.dirname(path.rstrip("/")) or ("/" if path[0] == "/" else ".")) + "\n"
    return call.shell.paths.real(path, call.cwd) + "\n"


def _project_folder(call: Call) -> str | None:
    paths = call.shell.paths
    if call.args == ("rev-parse", "--show-toplevel") and paths.in_project(".", call.cwd):
        return paths.place.project + "\n"
    return None


def _program_path(call: Call) -> str | None:
    is_lookup = call.program == "which" or call.args[:1] == ("-v",)
    return f"/usr/bin/{call.args[-1]}\n" if is_lookup and call.args else None


def _nothing(call: Call) -> str:
    return ""


def _shell_setup(call: Call) -> str | None:
    """What these programs print for `eval` only sets variables."""
    is_setup = {"init", "env", "hook", "activate", "shellenv", "export", "-s"} & set(call.args[:2])
    return ":" if is_setup else None


def _number(call: Call) -> str | None:
    """A date with a `/` or a `.` before its first field could be a path."""
    is_plain = all(not arg.startswith("+") or arg.startswith("+%") for arg in call.args)
    return SOME_NUMBER + "\n" if is_plain else None


RULES: dict[str, Rule] = {
    "mktemp": _fresh_temporary,
    ": true cd": _nothing,
    "pyenv rbenv nodenv conda mamba micromamba direnv fnm mise brew opam ssh-agent": _shell_setup,
    "pwd": _working_folder,
    "basename dirname realpath": _part_of_path,
    "readlink": lambda call: _part_of_path(call) if call.has("-f -e -m") else None,
    "git": _project_folder,
    "which command": _program_path,
    "date nproc uuidgen": _number,
}
