"""Allowed tools, readable folders, and what Always Allow Here saves."""

import pytest
from attrs import evolve

from tests.session.calls import ROOT, command, edit, read, tool
from tests.session.rig import Rig

TREE = "/srv/trees/fix"


def gate_of(rig):
    return rig.session.parts.approver.gate


@pytest.mark.parametrize(
    ("call", "passes"),
    [
        (tool("mcp__shop__look_up"), True),
        (tool("mcp__shop__look_up_and_drop"), False),
        (tool("mcp__shop__look_up", '{"item": "payroll"}'), False),
        (evolve(tool("mcp__shop__look_up"), fault="It can't be read."), False),
        (evolve(tool("WebFetch"), address="https://ann:secret@example.com"), False),
        (command("rm -rf data"), False),
        (read("/etc/hosts"), False),
        (read("/srv/docs/api.md"), True),
        (read("~/notes/todo.md"), True),
        (read("/srv/docs-private/api.md"), False),
        (read("/srv/docs/../private/api.md"), False),
        (read("/srv/docs/.env"), False),
        (edit("/srv/docs/api.md"), False),
    ],
)
def test_allowed_tools_and_readable_folders(call, passes):
    names = ("mcp__shop__look_up", "Bash|Read|Write|WebFetch")
    rig = Rig(allow_tools=names, readable=("/srv/docs/", "~/notes"), hold=("payroll",))
    assert (gate_of(rig).judge_call(call, asked=True).reason is None) == passes


def test_a_readable_folder_is_not_searched_whole_if_credentials_lie_in_it():
    gate = gate_of(Rig(readable=("~/",)))
    assert gate.judge_call(read("~/notes"), asked=True).reason is None
    assert "credentials" in gate.judge_call(read("~"), asked=True).reason


def test_a_tool_that_is_allowed_here_passes_with_other_arguments_unless_hold_matches():
    rig = Rig(hold=("payroll",))
    gate, name = gate_of(rig), "mcp__shop__drop_item"
    gate.allowance_for_call(tool(name, '{"item": "hat"}')).save(
        rig.memory, rig.session.context.place
    )
    assert gate.judge_call(tool(name, '{"item": "cap"}'), asked=True).reason is None
    assert gate.judge_call(tool(name, '{"item": "payroll"}'), asked=True).reason
    assert gate.allowance_for_call(tool(name, '{"item": "payroll"}')) is None
    assert gate.judge_call(tool("mcp__shop__look_up"), asked=True).reason


def test_an_allowed_command_passes_at_the_top_of_a_linked_worktree_but_not_after_a_cd():
    rig = Rig()
    rig.memory.allow(ROOT, "rm -rf data")
    gate = gate_of(rig)
    assert gate.judge_call(command("rm -rf data", TREE, TREE), asked=False).reason is None
    assert gate.judge_call(command("rm -rf data", f"{TREE}/src", TREE), asked=False).reason
    assert gate.allowance_for_call(command("rm -rf data", f"{ROOT}/src")) is None


def test_what_was_saved_for_a_linked_worktree_alone_still_passes_there():
    rig = Rig()
    context = rig.session.context
    context.place = evolve(context.place, main_checkout="/srv/main")
    rig.memory.allow(ROOT, "rm -rf data")
    assert gate_of(rig).judge_call(command("rm -rf data"), asked=True).reason is None
