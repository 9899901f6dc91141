"""Measures each speed mark, with its baseline in the same run. Needs Linux, tmux and Chromium.

python -m tests.bench.run [NAME...]
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.bench import checkpoints, emulation, hooks, hosts, page, stalls
from tests.bench.takeover import measure as measure_takeover
from tests.cli.sandbox import Sandbox
from tests.support.client import until
from tests.support.processes import shell

WARM_UP_S, MEASURED_S = 10, 25
HEALING_S = 110
"""The last round of self-healing comes after 105 s of silence."""


def report(what, figure, mark, holds):
    print(f"{'ok  ' if holds else 'MISS'} {what}: {figure} (mark: {mark})", flush=True)
    return holds


def run_fleet(size, prompts=0):
    """Percent of a core, megabytes added, and the asker that timed prompts afterwards."""
    with hosts.unstuck() as client:
        pid = client.process.pid
        empty = hosts.megabytes(pid)
        for cli, command in hosts.fleet(size):
            client.spawn(*command, cliType=cli)
        time.sleep(WARM_UP_S)
        cpu = hosts.percent_of_a_core(pid, MEASURED_S)
        added, asker, pauses = hosts.megabytes(pid) - empty, hosts.Asker(client), random.Random(1)
        for _ in range(prompts):
            time.sleep(pauses.uniform(0.05, 0.25))
            asker.ask()
        return cpu, added, asker


def fleet():
    with hosts.tmux() as tmux:
        for _, command in hosts.fleet(48):
            tmux.spawn(*command)
        time.sleep(WARM_UP_S)
        baseline = hosts.percent_of_a_core(tmux.pid, MEASURED_S)
    cpu, added, asker = run_fleet(48, prompts=100)
    figure = f"{cpu:.1f}% of a core, tmux {baseline:.1f}%: {cpu / baseline:.2f}x"
    yield report("fleet of 48, CPU", figure, "3x", cpu <= 3 * baseline)
    yield report("fleet of 48, memory", f"{added / 48:.2f} MB an agent", "2 MB", added <= 2 * 48)
    median, worst = asker.median_and_worst
    figure = f"median {median:.1f} ms, worst {worst:.1f} ms"
    yield report("prompt to notification", figure, "30 ms, 100 ms", median <= 30 and worst <= 100)


def silence():
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), afresh=True) as sandbox:
        client = sandbox.client(validate=False)
        pid = client.call("server/info")["pid"]
        for _ in range(48):
            client.spawn("sleep", "600")
        healing = hosts.percent_of_a_core(pid, HEALING_S)
        settled = hosts.percent_of_a_core(pid, 60)
    yield report("48 silent agents", f"{settled:.2f}% of a core", "0.2%", settled < 0.2)
    yield report("the same while self-healing", f"{healing:.2f}% of a core", "1%", healing < 1)


def terminal():
    figures = emulation.measure()
    for name, mark in (("recordings", 8), ("plain", 30)):
        ratio = figures[f"{name}_ratio"]
        yield report(f"emulation, {name}", f"{ratio:.0f}x stock pyte", f"{mark}x", ratio >= mark)


def log_file(folder, megabytes):
    chance, path = random.Random(1), Path(folder, f"{megabytes}.log")
    words = ("GET", "/api/orders", "worker", "finished", "cache", "miss", "user", "took")
    with path.open("w") as file:
        while file.tell() < megabytes * 1e6:
            text = " ".join(chance.choices(words, k=chance.randint(2, 14)))
            file.write(f"12:{chance.randrange(60):02}:{chance.random() * 60:06.3f} INFO {text}\n")
    return path


def time_cat(spawn, log, meanwhile=lambda: time.sleep(0.01)):
    """As the program sees it: from before `cat` until the host has taken all of its output."""
    took = log.with_suffix(".took")
    took.unlink(missing_ok=True)
    spawn(
        *shell(f"TIMEFORMAT=%R; {{ time cat {log}; }} 2> {took}.part; mv {took}.part {took}; cat")
    )
    while not took.exists():
        meanwhile()
    return float(took.read_text())


def flood():
    with tempfile.TemporaryDirectory() as folder, hosts.tmux() as tmux, hosts.unstuck() as client:
        log, asker = log_file(folder, 50), hosts.Asker(client)
        runs = [(time_cat(tmux.spawn, log), time_cat(client.spawn, log)) for _ in range(3)]
        time_cat(client.spawn, log, asker.ask)
    baseline, seconds = map(min, zip(*runs, strict=True))
    figure = f"{seconds:.2f} s, tmux {baseline:.2f} s"
    yield report("cat of 50 MB", figure, "no slower than tmux", seconds <= baseline)
    worst = asker.median_and_worst[1]
    yield report("prompts meanwhile", f"worst {worst:.1f} ms", "100 ms", worst < 100)


def echo():
    with hosts.unstuck() as client:
        agent, times = client.spawn(*shell("stty raw -echo; echo ready; cat"), attach=True), []
        until(lambda: agent.output)
        for _ in range(500):
            client.notifications.clear()
            started = time.perf_counter()
            client.start("agent/input", agentId=agent.id, data="x")
            client.wait(lambda: agent.output)
            times.append((time.perf_counter() - started) * 1000)
            time.sleep(0.01)
    median = statistics.median(times)
    yield report("key to echo", f"median {median:.2f} ms", "5 ms", median <= 5)


def hook():
    before, after = hooks.measure()
    figure = f"median {before:.1f} ms, and {after:.1f} ms once it has run"
    yield report("delay of a passed call", figure, "40 ms", before <= 40)


def cost_of_cat(log):
    with hosts.unstuck() as client:
        pid = client.process.pid
        before = hosts.cpu_seconds(pid), hosts.megabytes(pid)
        time_cat(client.spawn, log)
        return hosts.cpu_seconds(pid) - before[0], hosts.megabytes(pid) - before[1]


def scaling():
    with tempfile.TemporaryDirectory() as folder:
        output = [cost_of_cat(log_file(folder, megabytes)) for megabytes in (10, 100)]
    agents = [run_fleet(size)[:2] for size in (6, 60)]
    for what, (little, much) in (("agents", agents), ("output", output)):
        cpu, memory = (more / less for less, more in zip(little, much, strict=True))
        figure = f"{cpu:.1f}x the CPU, {memory:.1f}x the memory"
        yield report(f"10x the {what}", figure, "10x, give or take a tenth", max(cpu, memory) <= 11)


def checkpoint():
    for size, mark in ((2500, 0.1), (100_000, 1)):
        first, later = checkpoints.measure(size)
        figure = f"{later * 1000:.0f} ms; the first {first:.1f} s"
        yield report(
            f"checkpoint of {size:,} files", figure, f"{mark * 1000:.0f} ms", later <= mark
        )


def takeover():
    for cause, seconds in zip(("kill", "reload"), measure_takeover(48, MEASURED_S), strict=True):
        yield report(f"takeover of 48 after a {cause}", f"{seconds:.2f} s", "3 s", seconds <= 3)


def stored():
    small, large = stalls.stored_files(1), stalls.stored_files(47)
    for what, (stall, cpu, memory) in zip(("latest 1,000", "a search"), large, strict=False):
        figure = f"longest stall {stall:.0f} ms; {cpu * 1000:.0f} ms of CPU, {memory:.1f} MB"
        holds = stall <= 50 and memory <= 10
        yield report(f"history of 47 MB, {what}", figure, "50 ms; 10 MB", holds)
    for what, index in (("latest 1,000", 0), ("report --since 1h", 2)):
        cpu, memory = (large[index][each] / small[index][each] for each in (-2, -1))
        figure = f"{cpu:.1f}x the CPU, {memory:.1f}x the memory"
        yield report(f"47x the log, {what}", figure, "1.5x", max(cpu, memory) <= 1.5)


def removes():
    for how, together in (("at once", True), ("one by one", False)):
        stall, cpu, _ = stalls.removes(120, together=together)
        figure = f"longest stall {stall:.0f} ms; {cpu:.2f} s of CPU"
        yield report(f"120 removes, {how}", figure, "50 ms", stall <= 50)


def web():
    marks = (("page of 48, until usable", 1000), ("prompt to the page", 200))
    for (what, mark), times in zip(marks, page.measure(48, WARM_UP_S), strict=True):
        figure = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        yield report(what, figure, f"{mark} ms", max(times) <= mark)


BENCHMARKS = {
    each.__name__: each
    for each in (
        fleet,
        silence,
        terminal,
        flood,
        echo,
        hook,
        takeover,
        scaling,
        checkpoint,
        stored,
        removes,
        web,
    )
}

if __name__ == "__main__":
    results = [holds for name in sys.argv[1:] or BENCHMARKS for holds in BENCHMARKS[name]()]
    sys.exit(not all(results))
