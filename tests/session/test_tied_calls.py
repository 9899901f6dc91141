"""A hook says what a dialog asks. The screen still says when, and can contradict it."""

import pytest
from attrs import evolve

from tests.session import chrome
from tests.session.calls import ROOT, ask, command, edit, hear, read, tool
from tests.session.rig import Rig
from unstuck.core.hooks import HookKind

ROUTINE = "\n".join(f"echo {n}" for n in range(30))
DANGEROUS = f"rm -rf data\n{ROUTINE}"
OPTIONS = (" ❯ 1. Yes", "   2. No")
HINT = " tab to amend · esc to cancel"


def cut_edit(name, mark=""):
    question = f" Do you want to create {name}?"
    return chrome.drawn(
        "  60 text", chrome.DASHES, question, *OPTIONS, f" ↑ 61 more lines{mark}", HINT
    )


def headless(*rows):
    return chrome.drawn(*rows, " Do you want to proceed?", *OPTIONS, " ↑ 2 more lines", HINT)


def small(mode="auto", **settings):
    """No larger screen shows more."""
    rig = Rig(mode, **settings).show(chrome.thinking())
    rig.pty.set_size = lambda cols, rows: False
    return rig


def keys_at(rig, screen):
    return rig.show(screen, then=4000).keys


def test_a_cut_command_is_shown_and_judged_whole():
    rig = ask(small(), command(ROUTINE)).show(chrome.cut_command(ROUTINE))
    prompt = rig.now.prompt
    assert (prompt.subject, prompt.truncated, prompt.cwd, prompt.tool) == (
        ROUTINE,
        False,
        ROOT,
        "Bash",
    )
    assert (rig.wait_for_key(), rig.actions[0].subject) == ("1", ROUTINE)

    rig = ask(small(), command(DANGEROUS))
    assert keys_at(rig, chrome.cut_command(DANGEROUS)) == []
    assert (rig.now.prompt.guarded, rig.now.prompt.can_allow_here) == (True, True)


def test_every_path_of_an_edit_is_shown_judged_and_logged():
    call = edit(f"{ROOT}/a.txt", f"{ROOT}/b.txt")
    rig = ask(small(), call).show(cut_edit("a.txt"))
    assert rig.now.prompt.changes == call.changes
    assert (rig.wait_for_key(), rig.actions[0].paths) == ("1", call.paths)
    assert keys_at(ask(small(), edit(f"{ROOT}/a.txt", "/etc/hosts")), chrome.edit("a.txt")) == []


def test_an_event_that_comes_just_after_its_dialog_raises_no_attention():
    rig, call = small(), edit(f"{ROOT}/a.txt")
    hear(rig, HookKind.CALL, call)
    rig.show(cut_edit("a.txt"), then=300)
    assert hear(rig, HookKind.ASKED, call).wait_for_key() == "1"
    snapshots = [getattr(each.params, "snapshot", rig.now) for each in rig.notifications]
    assert {each.attention for each in snapshots} == {None}


def test_a_call_that_the_cli_has_not_asked_about_is_not_tied():
    rig = hear(small(), HookKind.CALL, edit(f"{ROOT}/a.txt"))
    assert (keys_at(rig, cut_edit("a.txt")), rig.now.attention) == ([], "prompt")


@pytest.mark.parametrize(
    ("made_up", "screen"),
    [
        (command("ls"), chrome.command("rm -rf data")),
        (command("echo rm -rf data"), chrome.command("rm -rf data")),
        (command("echo a rm -rf data"), chrome.command("echo a\nrm -rf data")),
        (command("rm -rf data", cwd="/tmp/scratch"), chrome.command("rm -rf data")),
        (command("ls"), chrome.cut_command(DANGEROUS)),
        (edit(f"{ROOT}/etc/hosts"), chrome.edit("/etc/hosts")),
        (edit(f"{ROOT}/x.txt"), chrome.edit("../x.txt")),
        (edit(f"{ROOT}/x.env"), cut_edit(".env")),
        (tool("WebSearch"), chrome.command("rm -rf data # WebSearch")),
        (read(f"{ROOT}/a.txt"), cut_edit("a.txt")),
    ],
)
def test_a_made_up_event_does_not_overrule_the_screen(made_up, screen):
    assert keys_at(ask(small(), made_up), screen) == []


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("real", "made_up", "screen"),
    [
        (command(DANGEROUS), command(ROUTINE), chrome.cut_command(ROUTINE)),
        (command("touch x", cwd="/etc"), command("touch x"), chrome.command("touch x")),
        (edit(f"{ROOT}/a.txt", "/etc/hosts"), edit(f"{ROOT}/a.txt"), chrome.edit("a.txt")),
    ],
)
def test_nor_does_it_displace_the_real_one(real, made_up, screen, first):
    rig = small()
    for call in (made_up, real) if first else (real, made_up):
        ask(rig, call)
    hear(rig, HookKind.CALL_ENDED, real)
    hear(rig, HookKind.TURN_ENDED)
    for number in range(100):
        ask(rig, command(f"echo other {number}"))
    assert keys_at(rig, screen) == []


def test_a_taller_screen_exposes_a_made_up_path():
    rig = ask(Rig().show(chrome.thinking()), edit(f"{ROOT}/hosts")).show(
        cut_edit("hosts"), then=800
    )
    assert rig.pty.sizes == [(chrome.COLS, 1000)]
    rig.show(chrome.edit("/etc/hosts"), then=400).show(cut_edit("hosts"), then=20_000)
    assert (rig.keys, rig.now.prompt.subject, rig.now.prompt.changes) == ([], "/etc/hosts", ())


@pytest.mark.parametrize("call_id", ["c1", None])
def test_duplicates_cause_one_key_and_do_not_answer_the_next_dialog(call_id):
    rig = small()
    for _ in range(2):
        ask(rig, edit(f"{ROOT}/a.txt"), call_id=call_id)
    assert rig.show(cut_edit("a.txt")).wait_for_key() == "1"
    rig.show(chrome.thinking(), then=4000)
    assert keys_at(rig, cut_edit("a.txt")) == ["1"]


def queued(rig, *lines):
    """The screen stays as it is, whatever is typed."""
    for number, line in enumerate(lines):
        ask(rig, command(line), call_id=f"c{number}")
    return rig.show(chrome.command(lines[0]))


def test_queued_calls_that_look_the_same_are_each_a_prompt():
    rig = queued(small(), *["make"] * 5)
    for _ in range(5):
        rig.wait_for_key()
    assert len({each.prompt_id for each in rig.actions}) == len(rig.keys) == 5


def test_they_are_not_if_a_key_could_reach_another_call():
    rig = queued(small(), "make", "make", "rm -rf /").wait(20_000)
    assert len({each.prompt_id for each in rig.actions}) == 1


def test_parallel_calls_are_told_apart_by_the_screen():
    rig = ask(ask(small(), read("/home/ann/.ssh/id_rsa")), read(f"{ROOT}/a.txt"))
    rig.show(headless(chrome.DASHES, f" Read({ROOT}/a.txt)", chrome.DASHES))
    first = rig.now.prompt.id
    assert rig.wait_for_key() == "1"
    assert keys_at(rig, headless(chrome.DASHES, " Read(/home/ann/.ssh/id_rsa)", chrome.DASHES)) == [
        "1"
    ]
    assert rig.now.prompt.id != first
    assert "credentials" in rig.now.prompt.hold


def test_two_edits_of_one_file_pass_but_neither_shows_the_other_s_diff():
    one = edit(f"{ROOT}/a.txt")
    two = evolve(one, changes=(evolve(one.changes[0], diff="+other"),))
    rig = ask(ask(small(), one), two)
    for _ in range(2):
        [change] = rig.show(cut_edit("a.txt")).now.prompt.changes
        assert (change.diff, change.truncated, rig.wait_for_key()) == ("", True, "1")
        rig.show(chrome.thinking(), then=100)


def test_a_tool_gets_its_real_name_and_arguments():
    rig = ask(small(), tool("mcp__shop__look_up", '{"item": "hat"}'))
    rows = (" shop — Look Up Tool: (MCP)", chrome.DASHES, ' item: "hat"', chrome.DASHES)
    assert keys_at(rig, headless(*rows, " About the shop — Look Up Tool:", " │ look_up")) == []
    prompt = rig.now.prompt
    assert (prompt.kind, prompt.tool) == ("tool", "mcp__shop__look_up")
    assert (prompt.subject, prompt.arguments) == (prompt.tool, '{"item": "hat"}')


def test_a_user_s_own_hook_still_gets_a_person():
    rig = ask(small(), edit(f"{ROOT}/a.txt"))
    assert keys_at(rig, cut_edit("a.txt", " · flagged by a hook")) == []


def test_a_worktree_s_call_is_judged_there():
    tree = "/srv/trees/fix"
    rig = ask(small(), edit(f"{tree}/a.txt", worktree=tree))
    assert rig.show(chrome.edit(f"{tree}/a.txt")).wait_for_key() == "1"
    rig = ask(small(), edit(f"{ROOT}/a.txt", worktree=tree))
    assert keys_at(rig, chrome.edit(f"{ROOT}/a.txt")) == []


def test_only_a_conversation_that_a_person_began_is_adopted():
    rig = hear(small(), HookKind.SESSION)
    hear(rig, HookKind.SESSION, conversation="nested")
    ask(rig, edit(f"{ROOT}/a.txt"), conversation="nested")
    assert keys_at(rig, cut_edit("a.txt")) == []
    assert "screen decides" in rig.session.explain().signals["hook"]
    rig.show(chrome.box(draft="/clear"), then=1000).type("\r")
    hear(rig, HookKind.SESSION, conversation="cleared")
    ask(rig, edit(f"{ROOT}/b.txt"), conversation="cleared")
    assert rig.show(cut_edit("b.txt")).wait_for_key() == "1"


@pytest.mark.parametrize(("ends", "state"), [("make", "thinking"), ("never begun", "stalled")])
def test_a_finished_tool_is_progress(ends, state):
    rig = hear(small(), HookKind.CALL, command("make")).wait(50_000)
    assert hear(rig, HookKind.CALL_ENDED, command(ends)).wait(50_000).now.activity.state == state
