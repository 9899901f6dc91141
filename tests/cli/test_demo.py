import re

STATES = ["thinking", "generating", "running Bash", "error", "compacting"]
AUDIT = [
    r'person +approve +"1" +npm test',
    r'countdown +approve +"1" +git commit',
    r"person +deny +Esc +rm -rf",
    r"recovery +remind",
    r"check +send +a message +`sh test.sh` exited with 5",
    r'countdown +approve +"1" +sh cleanup.sh',
    r"person +undo",
]


def test_it_ends_by_itself_and_leaves_nothing_behind(own_sandbox, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    output = own_sandbox.out("demo", env={"TMPDIR": str(scratch)})
    story, _, audit = output.partition("audit log")
    assert [state for state in STATES if state not in story] == []
    assert "Approving in" in story
    assert "Checked: `sh test.sh` passed at attempt 2" in story
    assert 'is back: "Three weeks of plans' in story
    assert re.search("(?s)" + ".*".join(AUDIT), audit)
    assert "\x1b" not in output
    assert not own_sandbox.home.exists()
    assert list(scratch.iterdir()) == []


def test_on_a_terminal_the_person_approves(own_sandbox):
    window = own_sandbox.window("demo")
    window.until_status("Press a to approve it")
    assert "command  npm test" in window.text
    window.type("a")
    window.until_shown("42 passing")
    window.type("q")
    assert window.exit_code() == 0
    assert window.settings == window.settings_at_first
