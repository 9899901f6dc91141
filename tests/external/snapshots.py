from attrs import evolve

from unstuck.shapes import HealthStatus, Mode, Phase, State
from unstuck.shapes.prompts import Approval
from unstuck.shapes.snapshot import Activity, Health, Project, Snapshot

_AT_REST = Snapshot(
    agent_id="a1",
    name="shop",
    pid=100,
    cli_type="claude",
    command=("claude",),
    cwd="/home/ada/shop",
    exit_code=None,
    activity=Activity(State.WAITING, 0, 0, 1.0, None, None, 0.0, 0.0),
    health=Health(HealthStatus.HEALTHY, None),
    attention=None,
    prompt=None,
    approval=Approval(Mode.AUTO, Phase.IDLE, None, None, None, False),
    status_line="",
    transitions=(),
    answer=None,
    recommendation=None,
    at_input_box=True,
    project=Project("/home/ada/shop", "shop", "main"),
    origin=None,
    cols=80,
    rows=24,
)


def snapshot(state=State.WAITING, error=None, **changes):
    return evolve(_AT_REST, activity=evolve(_AT_REST.activity, state=state, error=error), **changes)
