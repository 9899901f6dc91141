"""A prompt's summary names all that an approval covers, and every view shows it."""

import pytest
from attrs import evolve

from tests.session import calls, chrome
from tests.session.rig import Rig
from unstuck.agents.stored.records import attention_reason
from unstuck.cli.attached.status import status_row
from unstuck.cli.drawing import wording
from unstuck.cli.drawing.cards import card
from unstuck.config.run_keys import RunKeys
from unstuck.core.hooks import HoldBy, HookKind
from unstuck.parsing.convert import to_wire
from unstuck.shapes import ChangeKind
from unstuck.shapes.prompts import FileChange


def patch(**kinds):
    changes = tuple(
        FileChange(f"{calls.ROOT}/{name}", ChangeKind(kind), "") for name, kind in kinds.items()
    )
    return evolve(calls.edit(*(change.path for change in changes)), changes=changes)


def drawn(call, screen):
    return calls.ask(Rig("manual"), call).show(screen, then=1000).now


def held(call):
    rig = Rig("auto").show(chrome.thinking(), then=3000)
    return calls.hear(rig, HookKind.CALL, call, hold_by=HoldBy.WAIT).now


@pytest.mark.parametrize(
    ("call", "summary"),
    [
        (patch(README="update"), "README"),
        (patch(README="delete"), "delete README"),
        (patch(README="update", b="add"), "2 files: create b; change README"),
        (evolve(patch(README="update", b="add"), changes=()), "2 files: README, b"),
    ],
)
def test_an_edit_names_every_file(call, summary):
    assert drawn(call, chrome.edit("README")).prompt.summary == summary


def test_a_command_names_a_folder_that_is_not_the_agents():
    call = calls.command("rm -rf data", cwd=f"{calls.ROOT}/api")
    assert held(call).prompt.summary == "rm -rf data (in api)"
    assert held(calls.command("rm -rf data")).prompt.summary == "rm -rf data"


def test_a_question_on_a_line_needs_its_text():
    prompt = Rig("manual", "other").show("make all\nRun it? [y/N] ", then=10_000).now.prompt
    assert (prompt.summary, prompt.needs_text) == ("Run it? [y/N]", True)


@pytest.mark.parametrize("is_drawn", [True, False])
def test_every_view_names_the_deletions(is_drawn):
    call = patch(README="update", a="delete", **{".env": "delete"})
    now = drawn(call, chrome.edit("README")) if is_drawn else held(call)
    agent = to_wire(now)
    views = [
        wording.summary(agent),
        attention_reason(now),
        str(status_row(agent, RunKeys(), "", 120, 0)),
        "".join(map(str, card(agent, 100, 0, selected=False, tallest=30))),
    ]
    assert [view for view in views if "3 files: delete a, .env; change README" not in view] == []
