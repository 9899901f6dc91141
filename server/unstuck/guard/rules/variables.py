"""Environment variables that change what a program runs, or where it writes."""

import re

from unstuck.guard.call import Call
from unstuck.guard.shell.expansion import UNKNOWN
from unstuck.guard.shell.syntax import Text, Variable, Word
from unstuck.guard.tables import names

NAME_A_COMMAND = names(
    """PAGER GIT_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND
    GIT_EXTERNAL_DIFF GIT_ASKPASS SSH_ASKPASS PROMPT_COMMAND BROWSER RSYNC_RSH"""
)
NAME_A_TARGET = names("GIT_WORK_TREE GIT_DIR DESTDIR PIP_TARGET")
CHANGE_EVERY_COMMAND = names(
    "LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_ENV CDPATH GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT"
)
_NAMES_A_TOOL = re.compile(
    r"(?:VENV_)?(python|py|pip|pytest|node|npm|pnpm|yarn|ruby|php|go|cargo|java|make|cmake|cc|cxx)"
    r"3?(?:_?(?:BIN|EXE|EXECUTABLE|CMD))?",
    re.IGNORECASE,
)


def program_named(word: Word, value: str) -> str:
    """The program that a command's first word starts. By custom, `$PYTHON` is some Python."""
    match [part for part in word if part != Text("", quoted=True)]:
        case [Variable(name)] if value == UNKNOWN and (tool := _NAMES_A_TOOL.fullmatch(name)):
            return tool[1].lower()
    return value


def judge_assignment(call: Call, name: str, value: str) -> None:
    if name in NAME_A_COMMAND:
        call.runs_script(value)
    elif name in NAME_A_TARGET:
        call.writes(value)
    elif name in CHANGE_EVERY_COMMAND or (name == "IFS" and value.strip(" \t\n,:;|=")):
        call.cannot_tell("changes what other commands do", f"{name}={value}")
