"""`unstuck run` and `attach`, in a real PTY and through the real shared server."""

import json
import signal
import sys

import psutil
import pytest

from tests.cli.scenes import BOX, dialog
from tests.support.client import UNSTUCK
from tests.support.servers import kill_with_keeper

PREFIX, CTRL_E = "\x1d", "\x05"
BUSY_MODES = r"printf 'before\n\033[?1049h\033[?1003h\033[?2004h\033[?25l\033[31minside'; exec cat"


def open_run(sandbox, puppet, *options):
    window = sandbox.window("run", *options, *puppet.run_words)
    window.until_status("[PID")
    window.until_shown("────")
    return window


def only_agent(observer):
    (agent,) = observer.call("agent/list")["agents"]
    return agent


def test_output_size_and_exit_code_pass_through(sandbox, observer):
    script = r"seq 40; printf '\033[1;32m'; stty size; read x; stty size; read x; exit 7"
    window = sandbox.window("run", "--", "sh", "-c", script)
    window.until_shown("23 80")
    window.until_status("Healthy")
    assert window.rows[19:22] == ("39", "40", "23 80")
    (span,) = window.terminal.view().spans(21)
    assert (span.fg, span.bold) == ("2", True)
    window.resize(60, 10)
    window.until(lambda: only_agent(observer)["cols"] == 60, "the new size")
    window.type("\r")
    window.until_shown("9 60")
    window.until_status("[PID")
    window.type("\r")
    assert window.exit_code() == 7
    assert "[PID" not in window.text
    assert window.settings == window.settings_at_first
    assert only_agent(observer)["exitCode"] == 7


def test_a_resize_loses_no_line_of_scrollback(sandbox, observer):
    window = sandbox.window("run", "--", "sh", "-c", "seq 40; exec cat")
    window.until_shown("40")
    for rows in (10, 50):
        window.resize(80, rows)
        window.until(lambda rows=rows: only_agent(observer)["rows"] == rows - 1, "the new size")
        window.until_status("[PID")
    assert [row for row in window.rows[:-1] if row] == [str(n) for n in range(1, 41)]


def test_every_key_reaches_the_agent(sandbox, puppet):
    front = puppet()
    window = open_run(sandbox, front)
    keys = bytes(set(range(1, 27)) - {5}) + "é中\x1b[A\x1bx\x1b[13;2u".encode() + b"\x1b[M \xff\xfe"
    paste = b"\x1b[200~\x05\x1dd" + b"x" * 2000 + b"\x1b[201~"
    window.type(keys + paste + b"\x1b")
    front.until_keys(keys + paste + b"\x1b")


def test_the_agent_learns_the_terminals_colours(sandbox):
    ask = "import os,tty; tty.setraw(0); os.write(1,b'\\33]11;?\\a'); print(os.read(0,99)[5:23])"
    window = sandbox.window("run", "--", sys.executable, "-c", ask, colours=("#000000", "#fdf6e3"))
    window.until_shown("rgb:fdfd/f6f6/e3e3")


def test_ctrl_e_is_end_of_line_in_the_box_and_force_at_a_prompt(sandbox, observer, puppet):
    front = puppet()
    window = open_run(sandbox, front)
    window.until(lambda: only_agent(observer)["atInputBox"], "the box")
    window.type(f"a{CTRL_E}b{PREFIX}f")
    front.until_keys(b"a\x05b\r")
    front.show(dialog("npm test"))
    window.until_status("Ctrl+E force")
    window.type(CTRL_E)
    front.until_keys(b"a\x05b\r\r")


def test_a_held_prompt_takes_a_second_ctrl_e(sandbox, puppet):
    front = puppet(rows=dialog("rm -rf src"))
    window = open_run(sandbox, front)
    window.until_status("Held:")
    window.type(CTRL_E)
    window.until_status("Ctrl+E again")
    window.type(f"\t{CTRL_E}\t")
    front.until_keys(b"\t\t")
    window.type(CTRL_E * 2)
    front.until_keys(b"\t\t\r")


@pytest.mark.parametrize("repeats", [2, 3, 40])
def test_ctrl_e_held_down_is_one_press(sandbox, puppet, repeats):
    front = puppet(rows=dialog("rm -rf src"))
    window = open_run(sandbox, front)
    window.until_status("Held:")
    window.type(CTRL_E)
    window.until_status("Ctrl+E again")
    window.type(CTRL_E * repeats + "\t")
    front.until_keys(b"\t")


def test_the_mode_key_starts_a_countdown_in_the_status_row(sandbox, puppet):
    front = puppet(rows=dialog("npm test"))
    window = open_run(sandbox, front)
    window.until_status("auto-approve OFF")
    window.type(PREFIX)
    window.until_status("m next mode")
    window.type("m")
    window.until_status("Approving in")
    window.until(lambda: front.keys, "the key")
    assert front.keys == b"1"


def test_detach_leaves_it_running_and_attach_brings_it_back(sandbox, observer):
    window = sandbox.window("run", "--name", "busy", "--", "sh", "-c", BUSY_MODES)
    window.until_shown("inside")
    window.type(f"{PREFIX}d")
    assert window.exit_code() == 0
    assert window.rows[0] == "before"
    assert window.rows[1].startswith("unstuck: busy keeps running")
    again = sandbox.window("attach", cols=70, rows=20)
    again.until_status("busy")
    view = again.terminal.view()
    assert (view.alternate_screen, view.bracketed_paste, view.cursor_visible) == (True, True, False)
    assert [(span.text, span.fg) for span in view.spans(1)] == [("inside", "1")]
    assert (only_agent(observer)["cols"], only_agent(observer)["rows"]) == (70, 19)
    again.type("\x04")
    assert again.exit_code() == 0


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_restores_the_terminal_and_spares_the_agent(sandbox, observer, ending):
    window = sandbox.window("run", "--", "sh", "-c", BUSY_MODES)
    window.until_shown("inside")
    before = only_agent(observer)
    (client,) = psutil.Process(window.process.pid).children()
    client.send_signal(ending)
    window.until(lambda: window.settings == window.settings_at_first, "the first settings")
    window.until(lambda: not window.terminal.view().alternate_screen, "the main screen")
    view = window.terminal.view()
    assert (view.bracketed_paste, view.cursor_visible) == (False, True)
    window.terminal.feed("\x1b[?1003$p\x1bP$qr\x1b\\")
    assert window.terminal.take_replies() == "\x1b[?1003;2$y\x1bP1$r1;24r\x1b\\"
    assert (only_agent(observer)["pid"], only_agent(observer)["exitCode"]) == (before["pid"], None)


def test_auto_goes_on_approving_after_its_only_client_is_killed(own_sandbox, puppet):
    own_sandbox.configure("countdownMs = 100\n")
    front = puppet()
    window = open_run(own_sandbox, front, "--mode", "auto")
    psutil.Process(window.process.pid).children()[0].kill()
    assert window.exit_code() == 128 + signal.SIGKILL
    front.show(dialog("npm test"))
    front.until_keys(b"1")


def test_the_size_follows_the_window_that_typed_last(sandbox, observer, puppet):
    front = puppet()
    large = open_run(sandbox, front)
    large.type("a")
    front.until_keys(b"a")
    small = sandbox.window("attach", "front", cols=70, rows=12)
    small.until_status("Sized for another window")
    small.until_shown("? for shortcuts")
    small.type("b")
    large.until_status("Sized for another window")
    small.until(lambda: small.rows[-1].startswith(" [PID"), "its own status row")
    assert (only_agent(observer)["cols"], only_agent(observer)["rows"]) == (70, 11)


def test_it_stays_through_a_restart(sandbox, observer):
    window = sandbox.window("run", "--name", "again", "--", "sh", "-c", "echo I am $$; exec cat")
    window.until_shown("I am")
    pid = sandbox.json("restart", "again")["pid"]
    window.until_shown(f"I am {pid}")
    window.until_status(f"[PID {pid}]")


def test_unattended_waits_for_the_restart_until_ctrl_c(own_sandbox):
    own_sandbox.configure("restartPrograms = true\n")
    observer = own_sandbox.client()
    window = own_sandbox.window("run", "--mode", "unattended", "--", "sh", "-c", "exit 3")
    window.until_status("restart in")
    window.type("\x03")
    assert window.exit_code() == 3
    assert observer.call("agent/list")["agents"] == []


def test_a_recording_replays_and_holds_no_password(sandbox, tmp_path):
    cast = tmp_path / "session.cast"
    cast.touch(0o644)
    script = "import getpass; input('Go on? [y/N] '); getpass.getpass()"
    window = sandbox.window("run", "--record", cast, "--", sys.executable, "-c", script)
    window.until_status("Ctrl+E force")
    window.type("y\r")
    window.until_status("Held:")
    window.type("hunter2\r")
    assert window.exit_code() == 0
    assert "hunter2" not in cast.read_text()
    assert cast.stat().st_mode & 0o777 == 0o600
    lines = map(json.loads, sandbox.out("replay", cast, "--json").splitlines())
    snapshots = [line["params"].get("snapshot") for line in lines]
    assert "confirm" in [each["prompt"]["kind"] for each in snapshots if each and each["prompt"]]
    refused = sandbox.run("run", "--record", cast, "--", "true")
    assert refused.returncode == 1
    assert "exists" in refused.stderr


@pytest.mark.parametrize(("stdin", "echoed"), [("one\ntwo\n", "2"), ("one\ntwo", "1")])
def test_without_a_terminal_it_is_a_pipe(sandbox, observer, stdin, echoed):
    output = sandbox.out("run", "--", "wc", "-l", stdin=stdin)
    assert output.rstrip().endswith(echoed)
    assert "\x1b" not in output
    assert observer.call("agent/list")["agents"] == []


def test_a_pipe_waits_for_an_agent_that_reads_slowly(sandbox, observer):
    slow = "import sys, time\nfor n, _ in enumerate(sys.stdin, 1): time.sleep(0.0003)\nprint(n)"
    stdin = ("x" * 999 + "\n") * 4000
    assert sandbox.out("run", "--", sys.executable, "-c", slow, stdin=stdin).split()[-1] == "4000"


def test_a_password_does_not_show_when_only_the_output_is_piped(sandbox, observer):
    script = "import getpass; print(len(getpass.getpass()), 'letters')"
    inner = [*UNSTUCK, "run", "--", sys.executable, "-c", script]
    window = sandbox.window("run", "--", "sh", "-c", '"$@" | cat', "sh", *inner)
    window.until_shown("Password:")
    window.type("hunter2\r")
    window.until_shown("7 letters")
    assert b"hunter2" not in window.bytes


def test_an_agent_is_not_attached_inside_itself(sandbox, observer):
    window = sandbox.window("run", "--name", "me", "--", *UNSTUCK, "attach", "me")
    assert window.exit_code() == 2
    assert b"this is me's own terminal" in window.bytes


def test_an_agent_that_suspends_itself_at_ctrl_z_goes_on(sandbox, observer):
    script = "stty raw -echo; echo ready; head -c 1 >/dev/null; kill -STOP 0; echo back"
    window = sandbox.window("run", "--", "sh", "-c", script)
    window.until_shown("ready")
    window.type("\x1a")
    window.until_shown("back")
    assert window.exit_code() == 0


def test_a_missing_program_is_named_and_the_terminal_is_left_as_it_was(sandbox):
    window = sandbox.window("run", "--", "no-such-program")
    assert window.exit_code() == 127
    assert "no-such-program" in window.rows[0]
    assert window.settings == window.settings_at_first


def test_it_says_so_when_the_server_and_its_keeper_die(own_sandbox, puppet):
    window = open_run(own_sandbox, puppet(rows=BOX))
    kill_with_keeper(own_sandbox.client())
    assert window.exit_code() == 1
    assert "unstuck resume" in window.text.replace("\n", "")
    assert window.settings == window.settings_at_first
