import re
import shlex
from pathlib import Path

import pytest

from tests.detect.pictures import PROFILES, view_of
from unstuck.detect.readers.screen import read_screen
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.store.profiles import load_profiles

BUSY = 'version = 1\n[[activity]]\nname = "busy"\nstate = "thinking"\nwhen.tail = \'{}\'\n'


def load(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return load_profiles(folder)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude", "claude"),
        ("/usr/local/bin/codex --no-daemon", "codex"),
        ("npx -y @google/gemini-cli@latest", "gemini"),
        ("npx --package @openai/codex codex", "codex"),
        ("npm exec -- @anthropic-ai/claude-code", "claude"),
        ("bunx @openai/codex", "codex"),
        ("pnpm dlx @anthropic-ai/claude-code@2.1.0", "claude"),
        ("env -u CI DEBUG=1 nice -n 5 gemini", "gemini"),
        ("node --no-warnings /opt/node_modules/@anthropic-ai/claude-code/cli.js", "claude"),
        ("node bundle/gemini.js", "gemini"),
        ("bash -lc 'cd shop && A=1 exec claude --continue'", "claude"),
        ("zsh -i -c 'nvm use 20; codex; zsh'", "codex"),
        ("sh -c 'echo claude'", "other"),
        ("sh -c 'unclosed \"'", "other"),
        ("vim claude", "other"),
        ("/home/claude/bin/tool", "other"),
        ("npx", "other"),
        ("bash", "other"),
        ("", "other"),
    ],
)
def test_the_cli_is_recognised_from_its_command(command, name):
    assert PROFILES.recognise(shlex.split(command)).name == name


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_preset_starts_its_own_cli(name):
    assert PROFILES.recognise(PROFILES.named(name).preset).name == name


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(UnstuckError, match="did you mean claude") as caught:
        PROFILES.named("cluade")
    assert caught.value.code is Code.INVALID_PARAMS


def test_a_new_profile_builds_on_other_and_is_recognised_by_its_name(tmp_path):
    profile = load(tmp_path, aider=BUSY.format("^Waiting for")).recognise(["uvx", "aider"])
    assert read_screen(view_of("Waiting for the model"), profile).rule == "aider.busy"
    assert read_screen(view_of("Go on? [y/N] "), profile).dialog.kind == "confirm"


def test_a_file_changes_the_built_in_profile_of_its_name(tmp_path):
    profile = load(tmp_path, claude="version = 1\nanswerDelayMs = 900").recognise(["claude"])
    assert (profile.answer_delay_ms, profile.title) == (900, "Claude Code")
    assert PROFILES.named("claude").answer_delay_ms == 300


def test_a_rule_replaces_the_one_of_its_name(tmp_path):
    profile = load(tmp_path, other=BUSY.format("^busy").replace('"busy"', '"thinking"')).named(
        "other"
    )
    assert read_screen(view_of("Loading..."), profile).state is None
    assert read_screen(view_of("busy"), profile).state == "thinking"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "Mine"', "version: must be 1"),
        ("version = 2", "line 1: version: must be 1"),
        ("version = 1\ntitle = ", "line 2: Invalid value"),
        ('version = 1\ntitel = "x"', "line 2: titel: unknown name; did you mean title?"),
        ("version = 1\nactivity = 3", "line 2: activity: expected a list"),
        (BUSY.format("(open"), "line 5: activity[0].when.tail: not a valid regular expression"),
        (BUSY.format("{{busy}}"), "line 5: activity[0].when.tail: [words] has no 'busy'"),
        ("version = 1\n[words]\nbusy = '(open'", "line 3: words.busy: not a valid regular"),
        (BUSY.format("(a{999}){999}"), "line 5: activity[0].when.tail: repeat counts"),
        (BUSY.replace("'{}'", "3"), "line 5: activity[0].when.tail: expected a regular expression"),
        (BUSY.replace("when.tail", "when.tale"), "line 5: activity[0].when.tale: unknown name"),
        (BUSY.replace("thinking", "idle"), "line 4: activity[0].state: idle comes from a timer"),
        ('version = 1\n[[line]]\nname = "x"\nkind = "confirm"', "line[0].asks: is required"),
    ],
)
def test_a_broken_profile_is_refused_with_its_file_line_and_cause(tmp_path, text, message):
    with pytest.raises(FileError, match=rf"mine\.toml.*{re.escape(message)}"):
        load(tmp_path, mine=text)


def test_a_runaway_pattern_leaves_the_screen_unrecognised_and_says_why(tmp_path):
    profile = load(tmp_path, slow=BUSY.format(r"^(a|aa|a\w)+\1$")).named("slow")
    reading = read_screen(view_of("a" * 70 + "!"), profile)
    assert reading.state is None
    assert "took too long" in reading.evidence[0].text


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "other"])
def test_every_built_in_pattern_is_one_that_a_user_could_write(tmp_path, name):
    assert load(tmp_path, **{name: "version = 1"}).named(name).dialog


def test_the_example_in_the_manual_works(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/profiles.md").read_text(encoding="utf-8")
    profile = load(tmp_path, shopbot=re.search(r"(?s)```toml\n(.*?)```", manual)[1]).named(
        "shopbot"
    )
    dialog = read_screen(view_of("Run this command?\n  | make\n\n  No\n> Yes"), profile).dialog
    assert (dialog.subject, dialog.approve, dialog.deny) == ("make", ("\r",), ("\x1b[A", "\r"))
    assert read_screen(view_of("Running grep..."), profile).tool == "grep"
