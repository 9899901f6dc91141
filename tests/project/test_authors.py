"""Where hooks report a turn's calls, a plain undo leaves what changed outside them."""

import time

import pytest
from attrs import evolve

from tests.session import calls
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.project.authors import note_call

AGO = {"long ago": (60_000, 50_000), "just now": (1000, 500), "still running": (60_000, None)}


def conflicts(project, call, when):
    heard, now, (began, ended) = [], time.time() * 1000, AGO[when]
    note_call(heard, HookEvent(HookKind.CALL, 1, call=call), now - began)
    if ended:
        note_call(heard, HookEvent(HookKind.CALL_ENDED, 2, call=call), now - ended)
    project.begin()
    project.sh("echo more >> a.txt; echo mine > notes.txt")
    project.recorder = evolve(project.recorder, calls=heard)
    project.recorder.end()
    return sorted(each.path for each in project.undo(dry_run=True).files if each.conflict)


@pytest.mark.parametrize(
    ("when", "foreign"),
    [("long ago", ["a.txt", "notes.txt"]), ("just now", []), ("still running", [])],
)
def test_a_command_may_write_anywhere_but_only_while_it_runs(project, when, foreign):
    assert conflicts(project, calls.command("make"), when) == foreign


def test_an_edit_writes_only_its_own_files(project):
    assert conflicts(project, calls.edit(f"{project.root}/a.txt"), "just now") == ["notes.txt"]


def test_a_read_writes_nothing(project):
    read = calls.read(f"{project.root}/a.txt")
    assert conflicts(project, read, "still running") == ["a.txt", "notes.txt"]
