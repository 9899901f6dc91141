"""The guard's verdict on a call that a hook has reported."""

import pytest
from attrs import evolve

from tests.session.calls import ROOT, command, edit, read, tool
from tests.session.rig import Rig

TREE = "/srv/trees/fix"


@pytest.mark.parametrize(
    ("call", "held_if_asked", "held_unasked"),
    [
        (command("npm test"), False, False),
        (command("rm -rf data"), True, True),
        (command("touch notes", cwd="/etc"), True, True),
        (evolve(command("ls"), fault="The call can't be read."), True, True),
        (edit(f"{ROOT}/a.py", f"{ROOT}/b.py"), False, False),
        (edit(f"{ROOT}/a.py", "/etc/hosts"), True, True),
        (edit(), True, True),
        (edit(f"{TREE}/a.py", worktree=TREE), False, False),
        (edit(f"{ROOT}/a.py", worktree=TREE), True, True),
        (read(f"{ROOT}/a.py"), False, False),
        (read("/usr/share/dict/words"), True, False),
        (read("/home/ann/.ssh/id_rsa"), True, True),
        (tool("mcp__shop__look_up"), True, False),
        (tool("mcp__shop__look_up", '{"item": "payroll"}'), True, True),
    ],
)
def test_verdict(call, held_if_asked, held_unasked):
    gate = Rig(hold=("payroll",)).session.parts.approver.gate
    assert (gate.judge_call(call, asked=True).reason is not None) == held_if_asked
    assert (gate.judge_call(call, asked=False).reason is not None) == held_unasked
