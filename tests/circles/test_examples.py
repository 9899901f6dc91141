"""The rules for circles, on the model-labelled examples."""

import pytest
from attrs import evolve

from tests.circles import examples
from tests.circles.examples import sh, times
from tests.session.calls import ROOT, command, tool
from unstuck.adapters.results import result_of
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.detect.circles import Circles
from unstuck.shapes import ChangeKind
from unstuck.shapes.prompts import FileChange


def call_of(made):
    path = f"{ROOT}/{made.subject}"
    if made.tool == "Edit":
        changes = (FileChange(path, ChangeKind.UPDATE, made.details),)
        return ToolCall(CallKind.EDIT, "Edit", ROOT, ROOT, paths=(path,), changes=changes)
    if made.tool == "Read":
        return ToolCall(CallKind.READ, "Read", ROOT, ROOT, paths=(path,))
    return command(made.subject) if made.tool == "Bash" else tool(made.tool, made.details)


def raises_an_alarm(calls):
    circles = Circles()
    for made in calls:
        call, result = call_of(made), None
        if made.output is not None:
            event = {"tool_input": made.details, "error": made.code}
            result = result_of(call, event, made.output, made.code)
            if call.command and circles.repeating:
                result = evolve(result, files=made.files)
        circles.note_call(call, result, None)
        if circles.found:
            return True
    return False


def misjudged(*, held_out):
    """The names of the missed circles, and of the false ones."""
    judged = examples.half(held_out=held_out)
    wrong = [(name, circle) for name, calls, circle in judged if raises_an_alarm(calls) != circle]
    return [name for name, it in wrong if it], [name for name, it in wrong if not it]


def test_the_examples_that_the_rules_were_fitted_to():
    assert misjudged(held_out=False) == ([], [])


def test_the_examples_that_were_held_out():
    assert misjudged(held_out=True) == (["a page that gives an error"], [])


@pytest.mark.parametrize(
    ("calls", "is_a_circle"),
    [
        (times(30, sh("tail -1 train.log", "epoch {i} loss {s}")), False),
        (times(25, sh("./migrate --batch", "{left} rows left")), False),
        (times(8, sh("test -f build/done", "", 1)), False),
        (times(12, sh("pytest | tail -3", "1 failed in {s}s")), True),
        (times(9, sh("./build.sh", "cannot open /tmp/tmp.{word}xyzw/a", 2)), True),
        (times(12, sh("kill {n}"), sh("npm start", "EADDRINUSE", 1)), True),
        (times(20, sh("./migrate up 1", "applied 00{i}_{word}")), False),
    ],
)
def test_what_later_examples_showed(calls, is_a_circle):
    assert raises_an_alarm(calls) == is_a_circle
