"""Tool calls in the rig's project, as hooks report them."""

from unstuck.core.hooks import CallKind, HookEvent, HookKind, ToolCall
from unstuck.shapes import ChangeKind
from unstuck.shapes.prompts import FileChange

ROOT = "/srv/shop"


def command(line, cwd=ROOT, worktree=ROOT):
    return ToolCall(CallKind.COMMAND, "Bash", cwd, worktree, command=line)


def edit(*paths, worktree=ROOT):
    changes = tuple(FileChange(path, ChangeKind.ADD, "@@ -0,0 +1 @@\n+hi\n") for path in paths)
    return ToolCall(CallKind.EDIT, "Write", worktree, worktree, paths=paths, changes=changes)


def read(path):
    return ToolCall(CallKind.READ, "Read", ROOT, ROOT, paths=(path,))


def tool(name, arguments="{}"):
    return ToolCall(CallKind.TOOL, name, ROOT, ROOT, arguments=arguments)


def hear(rig, kind, call=None, conversation="main", **fields):
    rig.session.heard(HookEvent(kind, 0, conversation, call=call, **fields), lambda _: None)
    return rig


def ask(rig, call, **fields):
    """The two events that come before a dialog."""
    return hear(hear(rig, HookKind.CALL, call, **fields), HookKind.ASKED, call, **fields)
