"""`unstuck replay` and `unstuck explain`, and the files that they read."""

import gzip
import json
from pathlib import Path

import pytest

from tests.session import chrome
from unstuck.cli.main import main

RECORDINGS = Path(__file__).parents[1] / "recordings"
HEADER = '{"version": 2, "width": 80, "height": 24}\n'
V2 = HEADER + '[1, "o", "Déjà vu\\r\\n"]\n[1.5, "r", "90x30"]\n[2, "o", "Continue? [y/N] "]\n'
V3 = (
    '{"version": 3, "term": {"cols": 80, "rows": 24}}\n# A comment\n'
    '[1, "o", "Déjà vu\\r\\n"]\n[0.5, "r", "90x30"]\n[0.25, "m", ""]\n'
    '[0.25, "o", "Continue? [y/N] "]\n'
)


@pytest.fixture
def run(tmp_path, home, monkeypatch, capsys):
    monkeypatch.setenv("UNSTUCK_HOME", str(home))

    def run(command, content, *options, name="input.cast"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        code = main([command, str(path), *options])
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def notifications(printed):
    return [json.loads(line) for line in printed.splitlines()]


@pytest.mark.parametrize(
    "saved",
    [
        V3,
        V2.encode("utf-8-sig"),
        V2.replace("\n", "\r\n"),
        V2.replace("\n", "\n\n"),
        V2.rstrip(),
        V2 + '[3, "o", "cut',
        (V2 + '[3, "o", "é').encode()[:-1],
        gzip.compress(V2.encode()),
    ],
    ids=range(8),
)
def test_a_recording_reads_the_same_however_it_was_saved(run, saved):
    clean = run("replay", V2, "--json")
    assert notifications(clean)[-1]["params"]["snapshot"]["prompt"]["kind"] == "confirm"
    assert run("replay", saved, "--json") == clean


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "input.cast: is empty"),
        ("hello", "line 1: is not an asciicast header"),
        ('{"version": 1}', "line 1: version"),
        ('{"version": 2, "width": "80", "height": 24}', "line 1: the terminal's width"),
        ('{"version": 2, "width": 80000, "height": 24}', "line 1: cols: 80000 is over the limit"),
        (HEADER + '[1, "o"\n[2, "o", ""]', "line 2: is not JSON"),
        (HEADER + '[1, "o", ""],', "line 2: is not JSON"),
        (HEADER + '[1, "o"]', "line 2: an event must be"),
        (HEADER + '[1e99, "o", ""]', "line 2: the time must be"),
        (HEADER + '[1, "r", "big"]', "line 2: a resize must be"),
        (gzip.compress(V2.encode())[:-20], "input.cast: "),
    ],
    ids=range(11),
)
def test_a_broken_recording_is_named_with_its_line_and_cause(run, saved, message):
    assert message in run("replay", saved)


def test_it_runs_up_to_the_duration_and_stores_nothing(run, home):
    printed = run("replay", V2.replace("24}", '24, "duration": 5}'), "--json", "--mode", "auto")
    [action] = [each for each in notifications(printed) if each["method"] == "agent/action"]
    assert (action["t"], action["params"]["keys"]) == (4.108, "y\r")
    assert not home.exists()


def test_input_events_are_a_person_typing(run):
    typed = V2.replace("24}", '24, "duration": 30}') + '[3, "i", "\\u001b[D"]'
    assert "approve" not in run("replay", typed, "--mode", "auto")


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_the_cli_of_a_recording_is_guessed(run, cli):
    recording = next((RECORDINGS / cli).glob("shell?approved.cast.gz")).read_bytes()
    assert json.loads(run("explain", recording, "--json"))["snapshot"]["cliType"] == cli


def test_explain_reads_a_text_file_of_a_screen(run):
    screen = chrome.command("rm -rf src").partition("\x1b[J")[2]
    printed = run("explain", screen, "--cli", "claude", name="screen.txt")
    assert "claude.shell-prompt" in printed
    assert "Decision  No key: " in printed


def test_explain_stops_at_a_moment(run):
    assert "Prompt    none" in run("explain", V2, "--at", "1.9")
    assert "Prompt    confirm" in run("explain", V2, "--at", "2.1")
