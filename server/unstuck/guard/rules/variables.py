"""Environment variables that change what a program runs, or where it writes."""

from unstuck.guard.call import Call
from unstuck.guard.tables import names

NAME_A_COMMAND = names(
    """PAGER GIT_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND
    GIT_EXTERNAL_DIFF GIT_ASKPASS SSH_ASKPASS PROMPT_COMMAND BROWSER RSYNC_RSH"""
)
NAME_A_TARGET = names("GIT_WORK_TREE GIT_DIR DESTDIR PIP_TARGET")
CHANGE_EVERY_COMMAND = names(
    "LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_ENV CDPATH GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT"
)


def judge_assignment(call: Call, name: str, value: str) -> None:
    if name in NAME_A_COMMAND:
        call.runs_script(value)
    elif name in NAME_A_TARGET:
        call.writes(value)
    elif name in CHANGE_EVERY_COMMAND or (name == "IFS" and value.strip(" \t\n,:;|=")):
        call.hold("changes what other commands do", f"{name}={value}")
