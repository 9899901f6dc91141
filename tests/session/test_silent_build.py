"""Where the system doesn't say what a program waits for, its CPU time still counts."""

import pytest

from tests.session.rig import LINE_MODE, RAW_MODE, Rig
from unstuck.core.host import Waiting


@pytest.mark.parametrize(
    ("line", "cpu_share", "healthy"),
    [(LINE_MODE, 0.9, True), (LINE_MODE, 0, False), (RAW_MODE, 0.9, False)],
    ids=["a build", "a hang", "a program that may spin while it waits for keys"],
)
def test_only_a_busy_program_in_line_mode_is_left_alone(line, cpu_share, healthy):
    rig = Rig("unattended", "other")
    rig.pty.waits, rig.pty.line, rig.pty.cpu_share = Waiting.UNKNOWN, line, cpu_share
    rig.show("Crunching\n", then=200_000)
    assert (rig.now.health.status == "healthy", not rig.actions) == (healthy, healthy)
    assert rig.keys == []
