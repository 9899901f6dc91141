"""How changed files are put in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unstuck.cli.client.wire import TurnSummary, Undo

_VERBS = {"add": "bring back", "update": "put back", "delete": "delete"}


def count_of_files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


def turn_summary(last: TurnSummary) -> str:
    text = f"task {last['task']}: {count_of_files(last['files'])}"
    return f"{text}, +{last['added']} -{last['removed']}" + (", undone" if last["undone"] else "")


def undo_lines(plan: Undo) -> list[str]:
    count = plan["fileCount"]
    lines = [f"Taking back {plan['title']} changes {count_of_files(count)} in {plan['root']}"]
    for file in plan["files"]:
        verb = "leave" if file["blocked"] else _VERBS[file["kind"]]
        conflict = f"  (it {file['conflict']})" if file["conflict"] else ""
        lines.append(f"  {verb:<10}  {file['path']}{conflict}")
    if more := count - len(plan["files"]):
        lines.append(f"  and {more:,} more")
    return [*lines, *(f"{notice}." for notice in plan["notices"])]
