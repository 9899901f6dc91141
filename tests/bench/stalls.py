"""Work on large stored files and on many agents, and how long it keeps other clients waiting."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench import hosts
from tests.support.client import UNSTUCK, Client
from unstuck.shapes import Actor, State
from unstuck.shapes.actions import Action
from unstuck.store.records import dump_record
from unstuck.store.rotating_log import ROTATED_FILES
from unstuck.store.timeline import TimelineEntry

STEP_MS = 10_000
MOMENTS_A_RUN = 100

# Notes the CPU time of each turn of the loop, but not of a loop in a child of the server.
TIMING = """
import asyncio, os, time
turn, notes = asyncio.BaseEventLoop._run_once, open(os.environ["UNSTUCK_HOME"] + ".turns", "a", 1)
pids = []
def timed(loop):
    pids[1:], began = [os.getpid()], time.process_time()
    turn(loop)
    if (took := time.process_time() - began) > 0.001 and pids[0] == os.getpid():
        print(took, file=notes)
asyncio.BaseEventLoop._run_once = timed
"""
TIMED_SERVER = f"{TIMING}from unstuck.cli.main import main; raise SystemExit(main())"


def action(number, timestamp):
    run, command = f"{number // MOMENTS_A_RUN:012x}", f"npm test -- --shard {number}"
    return Action(
        "a1", timestamp, Actor.COUNTDOWN, "approve", "1", "p1", command, "passes", "web", run
    )


def moment(number, timestamp):
    run, first = f"{number // MOMENTS_A_RUN:012x}", number % MOMENTS_A_RUN == 0
    state = (State.THINKING, State.IDLE)[number % 2]
    return TimelineEntry(run, "a1", "web", "/shop", timestamp, state, False, None, first=first)


def fill(home, megabytes):
    """An audit log of that size and its timeline, rotated, with a record every ten seconds."""
    home.mkdir()
    now = int(time.time() * 1000)
    count = int(megabytes * 1e6 / len(dump_record(action(100_000, now))))
    each = count // (ROTATED_FILES + 1) + 1
    for name, record in (("audit.jsonl", action), ("timeline.jsonl", moment)):
        for age in range(ROTATED_FILES + 1):
            numbers = range(max(0, count - (age + 1) * each), count - age * each)
            lines = (dump_record(record(n, now - (count - n) * STEP_MS)) for n in numbers)
            (home / (f"{name}.{age}" if age else name)).write_bytes(b"".join(lines))


def timed_client(home):
    command = (UNSTUCK[0], "-c", TIMED_SERVER)
    return Client(home, validate=False, command=command, cwd=hosts.REPOSITORY)


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def cost(client, work):
    """The longest stall of the loop in ms, CPU seconds, and megabytes added to the peak."""
    pid, turns = client.process.pid, client.home.with_suffix(".turns")
    client.call("server/info")
    turns.write_text("")
    cpu, peak = hosts.cpu_seconds(pid), peak_megabytes(pid)
    work()
    client.call("server/info")
    longest = max(map(float, turns.read_text().split()), default=0)
    return longest * 1000, hosts.cpu_seconds(pid) - cpu, peak_megabytes(pid) - peak


def report_cost(home):
    """CPU seconds and peak megabytes of `report --since 1h`."""
    script = (
        "import sys, time; from unstuck.cli.main import main; assert main() == 0;"
        "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0];"
        "print(time.process_time(), int(peak) / 1000, file=sys.stderr)"
    )
    command = [UNSTUCK[0], "-c", script, "report", "--since", "1h"]
    ran = subprocess.run(command, env={"UNSTUCK_HOME": str(home)}, capture_output=True, check=True)
    assert b"web" in ran.stdout
    return tuple(map(float, ran.stderr.split()))


def stored_files(megabytes):
    """The costs of the latest 1,000 actions, of a search that finds none, and of a report."""
    with tempfile.TemporaryDirectory() as folder:
        fill(home := Path(folder, "home"), megabytes)
        report = report_cost(home)
        with timed_client(home) as client:
            agent = client.spawn("cat")
            latest = cost(client, lambda: client.call("agent/history"))
            return latest, cost(client, lambda: agent.call("history")), report


def removes(count, *, together):
    """The cost of removing running agents that share a folder."""
    with tempfile.TemporaryDirectory() as folder, timed_client(Path(folder, "home")) as client:
        agents = [client.spawn("sleep", "600") for _ in range(count)]

        def remove_all():
            for agent in agents:
                (client.start if together else client.call)("agent/remove", agentId=agent.id)
            client.wait(lambda: len(client.heard("agent/removed")) == count)

        return cost(client, remove_all)
