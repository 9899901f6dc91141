"""A user's shell line: its output, its limits, and that no process outlives it."""

import asyncio
import os
import subprocess
import sys

import pytest

from tests.support.client import until
from tests.support.processes import is_running
from unstuck.process.run_command import TAIL_BYTES, LineResult, run_line

DAEMON = (
    f"{sys.executable} -Sc 'import os, time; os.fork() and os._exit(0); os.setsid();"
    " print(os.getpid(), flush=True); time.sleep(600)' > pid; until [ -s pid ]; do :; done"
)


def run(line, cwd, timeout_ms=30_000, **env):
    return asyncio.run(run_line(line, str(cwd), os.environ | env, timeout_ms))


def has_ended(folder):
    return not is_running(int((folder / "pid").read_text()))


def test_it_runs_in_the_folder_and_gives_plain_text(tmp_path):
    (tmp_path / "here").touch()
    line = r"cat; ls; printf '1%%\r\033[31m%s\033[0m\r\n' $WORD >&2; exit 3"
    assert run(line, tmp_path, WORD="red") == LineResult(3, "here\nred")


def test_only_the_last_whole_lines_of_a_flood_are_kept(tmp_path):
    lines = run("seq 300000", tmp_path).output.split("\n")
    assert lines == [str(n) for n in range(300_001 - TAIL_BYTES // 7, 300_001)]


@pytest.mark.parametrize(
    ("folder", "cause"), [(".", "time limit of 0.1 s"), ("gone", "could not start")]
)
def test_a_line_with_no_exit_code_has_a_cause(tmp_path, folder, cause):
    result = run("sleep 600", tmp_path / folder, 100)
    assert result.exit_code is None
    assert cause in result.output


def test_a_daemon_ends_with_its_line(tmp_path):
    assert run(DAEMON, tmp_path).exit_code == 0
    assert has_ended(tmp_path)


def test_progress_is_told_and_all_ends_when_the_server_is_killed(tmp_path):
    program = (
        "import asyncio, os, sys; from unstuck.process.run_command import run_line;"
        "asyncio.run(run_line(sys.argv[1], '.', os.environ, 600_000, progress=print))"
    )
    command = [sys.executable, "-uc", program, f"{DAEMON}; echo up; sleep 600"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() == b"up\n"
        server.kill()
    until(lambda: has_ended(tmp_path))
