"""Programs that find files, and those that run a command on each thing found.

What is found is spelt as a wildcard path, such as `src/**/*.py`, and judged like one.
"""

import posixpath
import re
from itertools import takewhile

from attrs import evolve

from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import UNKNOWN, has_wildcard, is_known, markers_in

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FILES_OF_A_KIND = re.compile(r"^(?!-).*\*[^/]*\.\w{2,}$")
_XARGS_VALUED = """-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file
    --jobs"""


def _find(call: Call) -> str:
    args = list(call.args)
    while args and re.fullmatch(r"-[HLPEXdsx]|-O\d", args[0]):
        args.pop(0)
    roots = list(takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args))
    tests, commands = _split_actions(args[len(roots) :])
    acts_first = "-delete" in tests and "-name" not in tests[: tests.index("-delete")]
    is_unfiltered = acts_first or any(
        not {"-name", "-iname"} & set(args[: args.index(action)])
        for action in _ACTIONS
        if action in args
    )
    found = [
        posixpath.join(root, "**", name)
        for root in roots or ["."]
        for name in (["*"] if is_unfiltered else _names(tests))
    ]
    call.reads(*(path for path in found if not call.shell.paths.in_project(path, call.cwd)))
    if {"-L", "-follow", "-execdir", "-okdir"} & set(call.args):
        call.shell.losses.lose_track()
    if "-delete" in tests and _deletes_only_the_empty(tests):
        call.writes(*roots or ["."])
    elif "-delete" in tests:
        call.deletes(*found)
    call.writes(*call.with_words(("find", *tests)).values("-fprint -fprint0 -fprintf -fls"))
    for command in commands:
        for path in found:
            call.runs([word.replace("{}", path) for word in command])
    return UNKNOWN if "-printf" in tests else "".join(path + "\n" for path in found)


def _deletes_only_the_empty(tests: list[str]) -> bool:
    """As `find . -type d -empty -delete` does, which loses no file."""
    before = " ".join(tests[: tests.index("-delete")])
    is_turned = re.search(r"(?:!|-not) (?!-i?(?:path|name|regex) )", before)
    is_one_way = not ({"-o", "-or", ","} & set(tests) or is_turned)
    return is_one_way and "-type d " in f"{before} " and "-empty" in before


def _split_actions(args: list[str]) -> tuple[list[str], list[list[str]]]:
    tests, commands = [], []
    remaining = iter(args)
    for arg in remaining:
        if arg in _ACTIONS:
            commands.append(list(takewhile(lambda word: word not in (";", "+"), remaining)))
        else:
            tests.append(arg)
    return tests, commands


def _names(tests: list[str]) -> list[str]:
    """A name for each alternative of the expression; one that names nothing finds everything."""
    found = []
    for alternative in re.split(r"\0-or?(?=\0)", "\0" + "\0".join(tests)):
        if alternative.endswith("\0-prune") and "\0-o" in "\0".join(tests):
            continue
        named = re.search(r"(?<!\0!)(?<!\0-not)\0-i?name\0([^\0]+)", alternative)
        is_negated_group = re.search(r"\0(?:!|-not)\0\(", alternative)
        found.append(named[1] if named and not is_negated_group else "*")
    return found or ["*"]


def _fd(call: Call) -> str:
    own = tuple(takewhile(lambda w: w not in ("-x", "-X", "--exec", "--exec-batch"), call.words))
    command = call.words[len(own) + 1 :]
    search = call.with_words(own)
    roots = search.operands("-e --extension -t --type -E --exclude -d --max-depth")[1:] or ["."]
    endings = [f".{ending}" for ending in search.values("-e --extension")] or [""]
    found = [posixpath.join(root, "**", f"*{ending}") for root in roots for ending in endings]
    _run_on_each(call.elsewhere(), command, found, "{}")
    return "".join(path + "\n" for path in found)


def _xargs(call: Call) -> None:
    options = call.own_options(_XARGS_VALUED)
    command = call.after_options(_XARGS_VALUED)
    given = UNKNOWN if options.has("-a --arg-file") else call.stdin or UNKNOWN
    if ":::" in command:
        split = command.index(":::")
        command, given = command[:split], " ".join(command[split + 1 :])
    items = given.split() if is_known(given) else [UNKNOWN + markers_in(given)]
    if call.program == "parallel" and not command:
        call.runs_script(given)
    elif call.program == "parallel":
        script = " ".join(command)
        command = ("sh", "-c", script if "{}" in script else script + " {}")
    placeholder = next(iter(options.values("-I -J --replace")), "{}")
    _run_on_each(evolve(call, stdin=None), command, items, placeholder)


def _run_on_each(call: Call, command: tuple[str, ...], items: list[str], placeholder: str) -> None:
    if placeholder and any(placeholder in word for word in command):
        for item in items:
            # In shell text, an unknown name is spelt so that the rest can still be read.
            is_script = "-c" in command and not is_known(item)
            call.runs([word.replace(placeholder, "$_" if is_script else item) for word in command])
    elif command:
        call.runs((*command, *items))


def _files_of_the_project(call: Call) -> str | None:
    """`ls` and `git ls-files` print names below the folder that they are given."""
    is_listing = call.program == "ls" or call.args[:1] == ("ls-files",)
    if not is_listing and not (call.args[:1] == ("diff",) and call.has("--name-only")):
        return None
    patterns = [path for path in call.operands() if has_wildcard(path) or call.has("-d")]
    is_of_files = call.program == "ls" and all(
        _fits_no_folder(call, it) for it in call.args or [""]
    )
    return "".join(f"{path}\n" for path in (*patterns, *["./**/*"] * (not is_of_files)))


def _fits_no_folder(call: Call, pattern: str) -> bool:
    """`ls` would list a folder's content."""
    if _FILES_OF_A_KIND.search(pattern):
        return True
    paths, is_pattern = call.shell.paths, has_wildcard(pattern) and is_known(pattern)
    found = is_pattern and paths.place.disk.matches(paths.real(pattern, call.cwd), follow=True)
    return bool(found) and not any(each.endswith("/") for each in found or ())


RULES: dict[str, Rule] = {
    "find gfind": _find,
    "fd fdfind": _fd,
    "xargs parallel": _xargs,
    "git ls": _files_of_the_project,
}
