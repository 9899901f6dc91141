"""The table of the night: one row for each agent, with the command that comes next."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from attrs import evolve, frozen

from unstuck.cli.drawing.lines import Line, Style, heading, table
from unstuck.cli.report.totals import AgentReport
from unstuck.cli.report.turns import VERDICTS, TaskReport
from unstuck.config import paths
from unstuck.core.spending import in_brief, in_full
from unstuck.project.git import project_git
from unstuck.project.linked.standing import Fate, standing_of
from unstuck.project.vault import Vault
from unstuck.shapes import CheckStatus, FindingKind, Outcome
from unstuck.shapes.usage import total_of
from unstuck.store.agent_list import StoredAgent
from unstuck.store.checkpoints import Ledger, SpanKind

TITLES = ("AGENT", "BRANCH", "DONE", "CHECK", "FILES", "WORK", "NEXT")


@frozen
class Overview:
    branch: str | None
    tasks_done: int
    tasks: int
    """With those that are still queued."""
    check: CheckStatus | None
    """The last task's."""
    tests_changed: bool
    files: int | None
    """Null without checkpoints."""
    uncommitted: bool | None
    """Null outside a repository."""
    fate: Fate | None
    """Null unless it worked in a worktree of its own."""
    next_command: str | None


def overview_of(
    report: AgentReport, ledger: Ledger | None, entry: StoredAgent | None, handle: str
) -> Overview:
    """`handle` is what `diff` knows the agent by."""
    files = _files(report, ledger)
    own = standing_of(report.cwd, report.name, report.start, os.environ)
    branch, uncommitted = (own.branch, own.uncommitted) if own else _status(report.cwd)
    reading = f"unstuck diff {shlex.quote(handle)} --all" if files else None
    is_over = own and own.fate is not Fate.OPEN
    check = report.tasks[-1].verification if report.tasks else None
    kinds = {finding.kind for task in report.tasks for finding in task.findings}
    return Overview(
        branch=branch,
        tasks_done=sum(map(_is_done, report.tasks)),
        tasks=len(report.tasks) + (len(entry.queue.tasks) if entry and entry.queue else 0),
        check=check.status if check else None if report.tasks else report.check,
        tests_changed=FindingKind.TESTS_CHANGED in kinds,
        files=files,
        uncommitted=uncommitted,
        fate=own.fate if own else None,
        next_command=(None if is_over else _pressing(report, entry))
        or (own.next_command if own else reading),
    )


def _is_done(task: TaskReport) -> bool:
    is_green = task.verification is None or task.verification.status is CheckStatus.PASSED
    # A cap stops what follows, and says nothing against the task that reached it.
    faults = [it for it in task.findings if it.needs_you and it.kind is not FindingKind.CAP]
    return task.outcome is Outcome.DONE and is_green and not faults


def _pressing(report: AgentReport, entry: StoredAgent | None) -> str | None:
    """What comes before a look at its work."""
    name, last = shlex.quote(report.name), report.timeline[-1]
    findings = (finding for task in report.tasks for finding in task.findings)
    if command := next((it.command for it in findings if it.needs_you and it.command), None):
        return command
    is_in_a_task = any(task.outcome is Outcome.RUNNING for task in report.tasks)
    if report.running and (is_in_a_task or last.category != "resting"):
        return f"unstuck attach {name}"
    if entry and entry.queue and entry.queue.tasks:
        return f"unstuck queue {name}" if report.running else f"unstuck resume {name}"
    return None


def _files(report: AgentReport, ledger: Ledger | None) -> int | None:
    """Several tasks may have changed one file, so their checkpoints are compared."""
    told = [task.changes for task in report.tasks if task.changes]
    counts = [changes.files for changes in told if changes.files and not changes.undone]
    if ledger and counts[1:]:
        numbers = {task.number for task in report.tasks}
        spans = [it for it in ledger.in_effect if it.task in numbers and it.before and it.after]
        turns = [span for span in spans if span.kind is SpanKind.TURN]
        git = Vault(paths.state_folder(), Path(ledger.root), os.environ).objects
        ends = (str(turns[0].before), str(turns[-1].after))
        if (names := git.ask("diff-tree", "-r", "-z", "--name-only", *ends)) is not None:
            return min(names.count("\0"), sum(counts))
    return sum(counts) if told else None


@cache
def _status(folder: str) -> tuple[str | None, bool | None]:
    """The branch, and whether anything is uncommitted. Many agents may share a folder."""
    git = evolve(project_git(Path(folder), os.environ), options=("-c", "core.fsmonitor=false"))
    if (told := git.ask("status", "--porcelain=v2", "--branch")) is None:
        return None, None
    rows = told.split("\n")
    branch = next((row.split()[2] for row in rows if row.startswith("# branch.head ")), None)
    return branch, any(not row.startswith("#") for row in rows)


def overview_cells(name: str, overview: Overview) -> list[Line]:
    check = Line(*VERDICTS[overview.check]) if overview.tasks or overview.check else Line("-")
    work = {None: "-", True: "uncommitted", False: "committed"}[overview.uncommitted]
    return [
        Line(name, Style.BOLD),
        Line(overview.branch or "-"),
        Line(f"{overview.tasks_done}/{overview.tasks}"),
        check + Line(", tests changed" if overview.tests_changed else "", Style.YELLOW),
        Line("-" if overview.files is None else f"{overview.files:,}"),
        Line(work if overview.fate in (None, Fate.OPEN) else str(overview.fate)),
        Line(overview.next_command or "", Style.CYAN),
    ]


def spending_lines(reports: Sequence[AgentReport]) -> Iterator[Line]:
    """What all have spent, and then each of several."""
    known = [report for report in reports if report.usage]
    if not known:
        return
    total = in_full(total_of(report.usage for report in known))
    priced = sum(bool(report.usage and report.usage.cost_usd) for report in known)
    lacking = f" · cost known for {priced} of {len(known)}" if 0 < priced < len(known) else ""
    yield Line("Used  ", Style.BOLD) + total + Line(lacking, Style.DIM)
    if known[1:]:
        yield from table([[Line(f"  {it.name}"), Line(in_brief(it.usage))] for it in known])


def overview_lines(rows: Sequence[Sequence[Line]], width: int) -> Iterator[Line]:
    """No command is cut. If one has no room, each goes under its row."""
    rows = [heading(*TITLES), *rows]
    if max(line.width for line in table(rows)) <= width:
        yield from table(rows)
        return
    starts = table([[cell.clipped(max(width // 4, 12)) for cell in row[:-1]] for row in rows])
    yield starts[0]
    for start, row in zip(starts[1:], rows[1:], strict=True):
        yield start
        if row[-1]:
            yield Line("  next: ", Style.DIM) + row[-1]
