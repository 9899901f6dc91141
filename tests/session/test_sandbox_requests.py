"""A request to leave the CLI's own sandbox, with hooks and from the screen alone."""

import pytest
from attrs import evolve

from tests.session import calls, chrome
from tests.session.rig import Rig
from unstuck.core.hooks import HoldBy, HookEvent, HookKind


def claude(line, heading="Bash command · unsandboxed"):
    return chrome.command(line).replace("Bash command", heading)


def codex(line):
    return chrome.drawn(
        *("  Would you like to run the following command?", "", f"  $ {line}", ""),
        *("› 1. Yes, proceed (y)", "  2. No, and tell Codex what to do differently (esc)", ""),
        "  Press enter to confirm or esc to cancel",
    )


@pytest.mark.parametrize(
    ("heading", "hooked"),
    [
        ("Bash command · unsandboxed", False),
        ("Bash command (unsandboxed)", False),
        ("Bash command", True),
    ],
)
def test_claude_codes_is_held_whatever_is_allowed(heading, hooked):
    rig = Rig(allow=("touch",))
    if hooked:
        calls.ask(rig, evolve(calls.command("touch a"), leaves_sandbox=True))
    prompt = rig.show(claude("touch a", heading), then=20_000).now.prompt
    assert rig.keys == [] and prompt.guarded and not prompt.can_allow_here
    assert "sandbox" in prompt.hold and prompt.summary == "touch a (outside the sandbox)"


def test_a_command_that_only_has_the_word_in_it_is_no_such_request():
    assert Rig().show(chrome.command("echo unsandboxed")).wait_for_key() == "1"


@pytest.mark.parametrize("hooked", [False, True])
@pytest.mark.parametrize(("line", "held"), [("touch a", False), ("./tidy.sh", True)])
def test_codexs_passes_only_if_the_guard_knows_what_it_does(line, held, hooked):
    rig = Rig(cli="codex")
    if hooked:
        calls.ask(rig, calls.command(line))
    prompt = rig.show(codex(line), then=1000).now.prompt
    assert prompt.summary == f"{line} (outside the sandbox)"
    assert (prompt.guarded, prompt.can_allow_here) == (held, held)
    assert bool(rig.wait(20_000).keys) != held


@pytest.mark.parametrize(("line", "held"), [("rm -r data", False), ("rm -r data; ./a", True)])
def test_approving_a_held_call_does_not_let_a_script_out(line, held):
    rig, call = Rig(cli="codex"), calls.command(line)
    rig.show(chrome.drawn("• Working (3s • esc to interrupt)", "", "› "), then=3000)
    rig.session.heard(
        HookEvent(HookKind.CALL, 1, "main", call=call, hold_by=HoldBy.WAIT), lambda _: None
    )
    rig.ask("approve", None, None)
    calls.hear(rig, HookKind.ASKED, call).show(codex(line), then=1000)
    assert rig.now.prompt.guarded == held


def test_unattended_denies_the_removal_of_a_worktree():
    rig = Rig("unattended").show(chrome.menu("Remove this worktree?", "Yes", "No"), then=1000)
    assert rig.now.prompt.guarded and rig.wait_for_key() == chrome.ESC
