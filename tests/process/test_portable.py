"""What macOS does in its own way, as far as any system can try it."""

import asyncio
import errno
import os
import resource
import struct
import subprocess
import sys

import psutil
import pytest

from tests.support.client import until
from unstuck.keeper.journal import Journal
from unstuck.process import probes, terminal_name, unnamed_file
from unstuck.process.census import Census
from unstuck.process.spawning import spawn
from unstuck.process.work_meter import WorkMeter

BURN = "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)\ninput()"


@pytest.fixture(params=[True, False], ids=["as it is", "without probes"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(probes, "ENABLED", probes.ENABLED and request.param)


@pytest.mark.parametrize(("name", "counts"), [("compiler", True), ("some-cli", False)])
def test_a_tools_time_counts_also_once_it_has_ended(either_way, name, counts):
    script = f'"$0" -c "$1" {name}; echo; read _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(["sh", "-c", script, sys.executable, BURN], **pipes) as root:
        meter = WorkMeter(root.pid)
        root.stdout.readline()
        during = meter.seconds("some-cli")
        os.write(root.stdin.fileno(), b"\n")
        root.stdout.readline()
        assert (during >= 0.25) is counts
        assert meter.seconds("some-cli") >= during


@pytest.mark.parametrize("lack", ["the function", "the system call", "any folder in memory"])
def test_a_journal_is_kept_whatever_the_system_lacks(lack, monkeypatch, tmp_path):
    def refused(_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(os, "memfd_create", refused, raising=False)
    if lack != "the system call":
        monkeypatch.delattr(os, "memfd_create")
    if lack == "any folder in memory":
        monkeypatch.setattr(unnamed_file, "_MEMORY_FOLDER", str(tmp_path / "missing"))
    journal = Journal()
    journal.begin({"mode": '"auto"'}, b"output")
    assert journal.contents() == ({"mode": "auto"}, b"output", False)
    assert [os.fstat(each).st_nlink for each in journal.descriptors] == [0, 0]
    journal.close()


def test_a_terminal_has_its_name():
    ours, theirs = os.openpty()
    with os.fdopen(ours), os.fdopen(theirs):
        assert terminal_name.terminal_name(ours) == os.ttyname(theirs)


def test_macos_is_asked_for_the_name_in_its_own_way(monkeypatch):
    def ioctl(_, request, buffer):
        # _IOC(IOC_OUT, 't', 83, 128) in sys/ttycom.h
        assert request == 0x40000000 | len(buffer) << 16 | ord("t") << 8 | 83
        return struct.pack("128s", b"/dev/ttys004")

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(terminal_name.fcntl, "ioctl", ioctl)
    assert terminal_name.terminal_name(3) == "/dev/ttys004"


def test_a_spawn_closes_only_numbers_in_use_and_passes_the_limit_on(tmp_path, monkeypatch):
    closerange, limit = os.closerange, resource.getrlimit(resource.RLIMIT_NOFILE)

    def noting(low, high):
        (tmp_path / "closed-up-to").write_text(str(high))
        closerange(low, high)

    monkeypatch.setattr(os, "closerange", noting)
    with (tmp_path / "file").open("w") as file, os.fdopen(os.dup2(file.fileno(), 200)):
        script = "ulimit -n > limit; ls /dev/fd > open"
        process = spawn(["sh", "-c", script], str(tmp_path), os.environ, 80, 24)
    until(lambda: process.poll() is not None)
    process.close()
    assert int((tmp_path / "closed-up-to").read_text()) < min(512, limit[0])
    assert "200" not in (tmp_path / "open").read_text().split()
    assert int((tmp_path / "limit").read_text()) == limit[0]
    assert resource.getrlimit(resource.RLIMIT_NOFILE) == limit


async def test_callers_share_a_census_but_never_one_that_has_begun(monkeypatch):
    passes, late = [], []

    def pids():
        passes.append(None)
        if not late:
            late.append(asyncio.ensure_future(census.take()))
        return [len(passes)]

    monkeypatch.setattr(psutil, "pids", pids)
    census = Census(lambda _: ["tag"])
    assert await asyncio.gather(*(census.take() for _ in range(50))) == [{"tag": [1]}] * 50
    assert await late[0] == {"tag": [2]}
