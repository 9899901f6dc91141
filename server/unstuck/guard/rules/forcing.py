"""Set-up tasks that refuse to replace what exists, unless a flag tells them to.

These are mostly a project's own commands, so their words are all there is to go by.
"""

import re
from itertools import pairwise

from unstuck.guard.call import Call, is_flag
from unstuck.guard.tables import names

SCAFFOLDERS = re.compile(r"create-.+|degit|tiged|giget|cookiecutter|copier|cruft|yo|express")
SCAFFOLDING = names("create create-project new init scaffold bootstrap startproject")
DATABASE = frozenset(names("db database databases schema tables migrate seed seeds fixtures"))
FILLS = frozenset(
    names("init initialize setup create bootstrap seed load import restore push sync migrate")
)
EMPTIES = frozenset(names("reset recreate rebuild reinit drop wipe purge truncate flush fresh"))

_OVERWRITES = re.compile(r"--(?:force|overwrite(?:-[a-z-]+)?|clobber)(?:=(?:true|yes|1|remove))?")
_DROPS = re.compile(
    r"--(?:drop|reset|fresh|recreate|wipe|purge|truncate|clean|replace)(?:-[a-z-]+)?|FORCE=[^0fn].*"
)
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s|rb|php|sh|exs)$")
_JOINED = re.compile(rf"({'|'.join(sorted(FILLS | EMPTIES))})(db|database)")


def judge_database_task(call: Call) -> None:
    words = _task_words(call)
    if not words & DATABASE or words & {"test", "generate", "g", "make"}:
        return
    is_forced = _is_forced(call) or any(map(_DROPS.fullmatch, call.args))
    if words & EMPTIES or (words & FILLS and is_forced):
        call.hold("resets a database, or sets one up over what it holds")


def judge_scaffolding(call: Call) -> None:
    operands = [arg for arg in call.args if not is_flag(arg)]
    if SCAFFOLDERS.fullmatch(call.program):
        is_forced = _is_forced(call) or call.has("-f")
    elif operands[:1] and operands[0] in SCAFFOLDING:
        # Without a template, `npm init --force` only skips its questions.
        is_forced = _is_forced(call) and (call.program not in _NODE or len(operands) > 1)
    else:
        return
    # A scaffolding tool asks before it empties a folder, and piped input would answer.
    is_answered = call.stdin is not None and bool({".", "./"} & set(operands))
    if (is_forced or is_answered) and not _stays_in_temporary_folder(call, operands):
        call.hold("makes a new project over the files that are there")


def _task_words(call: Call) -> set[str]:
    """`init-db`, `db:init`, `db init` and `initdb.py` all give `init` and `db`."""
    operands = [
        arg
        for previous, arg in pairwise(call.words)
        if not is_flag(arg) and (previous in ("-m", "--") or not is_flag(previous))
    ]
    tasks = [arg for arg in operands[:3] if re.fullmatch(r"[\w:-]+", arg) or "-m" in call.args[:1]]
    own = [] if call.program == "make" else [_SCRIPT.sub("", call.program)]
    text = _JOINED.sub(r"\1 \2", " ".join(own + tasks).lower())
    return set(re.split(r"[\W_]+", text))


def _is_forced(call: Call) -> bool:
    """An `-f` before a word usually names a file."""
    return any(
        _OVERWRITES.fullmatch(arg) or (arg == "-f" and (is_flag(following) or following == "."))
        for arg, following in pairwise((*call.args, "--"))
    )


def _stays_in_temporary_folder(call: Call, operands: list[str]) -> bool:
    paths = call.shell.paths
    folders = [arg for arg in operands if arg.startswith(("/", ".", "~"))] or ["."]
    return all(paths.is_temporary(paths.real(folder, call.cwd)) for folder in folders)


_NODE = names("npm pnpm yarn bun")
