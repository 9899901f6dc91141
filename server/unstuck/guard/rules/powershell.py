"""The guard reads bash. Of PowerShell it judges the lines that mean the same in both."""

import re

from unstuck.guard.call import Call
from unstuck.guard.rules import dispatch
from unstuck.guard.shell.syntax import UnreadableError
from unstuck.guard.tables import names

ONLY_SHOW = names(
    """get-childitem get-content get-item get-location get-date get-command get-process test-path
    resolve-path select-string select-object sort-object measure-object format-table format-list
    out-string out-null write-output write-host dir"""
)

_NOT_LIKE_BASH = re.compile(r"(?i)[^\w\s./:=+*~|;&>'\"-]|[^\0-\x7f]|(?<![&>])&(?!&)|\benv:")
_MEAN_SOMETHING_ELSE = names("type set sv .")


def require_plain(line: str) -> None:
    if found := _NOT_LIKE_BASH.search(line):
        raise UnreadableError(f"it is PowerShell with `{found[0]}` in it")


def is_known_command(call: Call) -> bool:
    if call.program in _MEAN_SOMETHING_ELSE:
        return False
    return call.words[0].lower() in ONLY_SHOW or dispatch.is_listed(call)
