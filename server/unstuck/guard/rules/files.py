"""Programs that delete, move, copy and change files."""

import posixpath
import re

from unstuck.guard import path_names
from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import UNKNOWN
from unstuck.guard.touches import Named, Transfer, Verb

_REMOTE = re.compile(r"[^/]+:")
_OPEN_MODE = re.compile(r"0?[0-7][0-7][2367]|[2-7][0-7]{3}|0+|.*(?:[ao][+=][rx]*w|[+=][rwx]*s).*")


def _remove(call: Call) -> None:
    call.deletes(*call.operands(), recursive=call.has("-r -R") or _abbreviates(call, "--recursive"))


def _remove_trees(call: Call) -> None:
    call.deletes(*call.operands(), recursive=True)


def _write_operands(call: Call) -> None:
    call.writes(*call.operands("-m --mode -d --date -r --reference -t -l"))


def _make_folders(call: Call) -> None:
    for path in call.operands("-m --mode"):
        if not call.shell.paths.is_agents_folder_in_project(path, call.cwd):
            call.makes(path)
            call.shell.losses.note_folder(call.shell.paths.real(path, call.cwd))


def _make_environment(call: Call) -> None:
    call.makes(*call.operands("-p --python"))


def _trash(call: Call) -> None:
    if call.args[:1] in (("trash",), ("remove",)):
        call.deletes(*call.operands()[1:], recursive=True)


def _tee(call: Call) -> str | None:
    write = call.writes if call.has("-a --append") else call.replaces
    write(*call.operands(), content=call.stdin or UNKNOWN)
    return call.stdin


def _sources_and_target(call: Call, valued: str = "") -> tuple[list[str], str]:
    operands = call.operands(f"-t --target-directory -S --suffix {valued}")
    if folders := call.values("-t --target-directory"):
        return operands, folders[0]
    return (operands[:-1], operands[-1]) if len(operands) > 1 else (operands, ".")


def _transfer(call: Call, sources: list[str], target: str) -> None:
    is_move = call.program in ("mv", "gmv")
    spares = call.has("-n --no-clobber -b --backup --ignore-existing")
    for source in sources:
        merges = source.endswith("/." if call.program != "rsync" else ("/.", "/")) or source == "."
        into = not (merges or call.has("-T --no-target-directory") or call.program == "ditto")
        call.transfers(Transfer(source, target, into, is_move, spares))


def _copy(call: Call) -> None:
    sources, target = _sources_and_target(call, "-m -o -g" if call.program == "install" else "")
    if call.program == "install" and call.has("-d"):
        call.writes(*sources)
    if blank := set(sources) & set(path_names.BLANK_DEVICES):
        (call if blank == {"/dev/null"} else call.elsewhere()).empties(target)
    _transfer(call, sources, target)
    is_from_template = all(path_names.NOT_SECRET.search(source) for source in sources)
    if is_from_template and posixpath.basename(target).startswith(".env"):
        call.writes(posixpath.dirname(target) or ".")
        return
    call.makes(target)
    for source in sources:
        call.reads_tree(source)
        call.writes(target, content=call.content_of(source))
        if target.endswith(("/", ".")):
            call.writes(posixpath.join(target, posixpath.basename(source)))


def _move(call: Call) -> None:
    sources, target = _sources_and_target(call)
    _copy(call)
    call.writes(*sources)
    for source in sources:
        call.shell.scratch.note_moved(source, call.cwd)
    # The temporary folder is emptied sooner or later, and a build folder is deleted unasked.
    paths = call.shell.paths
    if not paths.in_project(target, call.cwd) or paths.is_regenerable(target, call.cwd):
        for source in (source for source in sources if paths.in_project(source, call.cwd)):
            is_file = "." in posixpath.basename(source)[1:-1]
            if is_file and paths.in_project(target, call.cwd):
                call.touches(Verb.EXPOSES, Named(paths.real(source, call.cwd)))
            else:
                call.deletes(source, recursive=not is_file or target == "/dev/null")


def _link(call: Call) -> None:
    sources, target = _sources_and_target(call)
    call.writes(target)
    call.reads(*sources)
    if call.has("-f --force"):
        for source in sources:
            call.transfers(Transfer(source, target, into=not call.has("-n -T -h")))
    call.shell.losses.lose_track()
    for source in sources:
        is_symbolic = call.has("-s --symbolic")
        leads_to = posixpath.join(posixpath.dirname(target), source) if is_symbolic else source
        call.shell.paths.note_link(target, leads_to, call.cwd)
    if set(sources) & set(path_names.BLANK_DEVICES):
        call.empties(target)


def _sync(call: Call) -> None:
    operands = call.operands("-e --rsh --exclude --include --filter -f -i -P -o -F -J")
    if call.program == "rsync":
        operands = call.operands("-e --rsh --exclude --include --filter -f --exclude-from")
    if len(operands) < 2 or (call.program == "rsync" and call.has("-n --dry-run --list-only")):
        return
    *sources, target = operands
    call.reads_tree(*(source.rpartition(":")[2] for source in sources))
    if _REMOTE.match(target):
        call.hold("sends files to another machine")
    call.makes(target)
    _transfer(call, sources, target)
    if any(arg.startswith("--del") for arg in call.args):
        call.deletes(target, recursive=True)
    if call.has("--remove-source-files --remove-sent-files"):
        call.deletes(*sources, recursive=True)


def _truncate(call: Call) -> None:
    for path in call.operands("-s --size -r --reference"):
        call.replaces(path)
        call.empties(path)


def _dd(call: Call) -> None:
    given = {name: value for name, _, value in (arg.partition("=") for arg in call.args)}
    if "of" in given:
        call.replaces(given["of"])
        if given.get("if", "").startswith("/dev/") and not re.search(
            r"test|\.(?:bin|img|dat)$", given["of"]
        ):
            (call if "count" in given else call.elsewhere()).empties(given["of"])
    if re.match(r"/dev/(?!zero|null|u?random|stdin)", given.get("if", "")):
        call.hold("reads a device")


def _chmod(call: Call) -> None:
    mode, *paths = [arg for arg in call.args if not re.fullmatch(r"-[RvfchHLP]+|--.*", arg)] or [""]
    call.writes(*paths, *([mode] if call.has("--reference") else []))
    takes_away = call.has("-R --recursive") and re.fullmatch(r"0?[0-6]\d\d|[ua]?-\w+", mode)
    if _OPEN_MODE.fullmatch(mode) or takes_away:
        call.hold("opens files to everyone, or locks you out of them")


def _abbreviates(call: Call, flag: str) -> bool:
    return any(len(arg) > 2 and flag.startswith(arg) for arg in call.args)


RULES: dict[str, Rule] = {
    "rm unlink grm": _remove,
    "rimraf del del-cli trash trash-put rmtrash premove rd": _remove_trees,
    "gio": _trash,
    "rmdir touch mkfifo fallocate": _write_operands,
    "mkdir": _make_folders,
    "venv virtualenv": _make_environment,
    "tee sponge": _tee,
    "cp install ditto gcp": _copy,
    "mv gmv": _move,
    "ln link": _link,
    "rsync scp": _sync,
    "truncate": _truncate,
    "dd": _dd,
    "chmod": _chmod,
}
