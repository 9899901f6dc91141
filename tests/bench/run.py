"""Measures each speed mark, with its baseline in the same run. Needs Linux, tmux and Chromium.

python -m tests.bench.run [NAME...]
"""

import io
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.bench import (
    checkpoints,
    emulation,
    growth,
    hooks,
    hosts,
    large_inputs,
    page,
    stalls,
    start,
)
from tests.bench.takeover import measure as measure_takeover
from tests.support.client import until
from tests.support.processes import shell

WARM_UP_S, MEASURED_S = 3, 8
PROMPTS = 40
HELD_OUT = "whole-turn-220x60"
HEALING_S = 115
"""The last round of self-healing comes after 105 s of silence."""


def report(what, figure, mark, holds):
    print(f"{'ok  ' if holds else 'MISS'} {what}: {figure} (mark: {mark})", flush=True)
    return holds


def spawn_on_both(server, tmux, requests):
    pairs = [(server.spawn(**request), tmux.spawn(**request)) for request in requests]
    time.sleep(WARM_UP_S)
    return pairs


def against_tmux(what, mark, ours, theirs, seconds=MEASURED_S):
    cpu, baseline = hosts.percent_of_a_core(seconds, ours, theirs)
    figure = f"{cpu:.1f}% of a core, tmux {baseline:.1f}%: {cpu / baseline:.2f}x"
    return report(what, figure, f"{mark}x", cpu <= mark * baseline)


def fleet():
    with hosts.shared() as server:
        empty = hosts.megabytes(server.pid)
        with hosts.tmux() as tmux, ExitStack() as terminals:
            pairs = spawn_on_both(server, tmux, hosts.fleet(48))
            yield against_tmux("mixed fleet of 48", 1.0, [server.pid], [tmux.pid], 20)
            each = (hosts.megabytes(server.pid) - empty) / 48
            yield report("its memory", f"{each:.2f} MB an agent", "2 MB", each <= 2)
            ours, theirs = [server.pid], [tmux.pid]
            for agent, session in pairs[::13]:
                ours.append(terminals.enter_context(server.attach(agent)))
                theirs.append(terminals.enter_context(tmux.attach(session)))
            time.sleep(WARM_UP_S)
            yield against_tmux("with four attached clients counted", 1.2, ours, theirs, 15)
        yield from prompts(server.client)
        for cause, seconds in zip(("kill", "reload"), measure_takeover(server), strict=True):
            yield report(f"takeover after a {cause}", f"{seconds:.2f} s", "3 s", seconds <= 3)


def prompts(client):
    pauses = random.Random(1)
    for kind, what, mark in (("lines", "line prompt", 15), ("dialogs", "dialog in a spinner", 40)):
        asker = hosts.Asker(client, kind)
        for _ in range(PROMPTS):
            time.sleep(pauses.uniform(0.01, 0.1))
            asker.ask()
        median, worst = asker.median_and_worst
        figure = f"median {median:.1f} ms, worst {worst:.1f} ms"
        yield report(what, figure, f"{mark} ms, 150 ms", median <= mark and worst <= 150)
    times = hosts.query_delays_ms(client, 10)
    median = statistics.median(times)
    figure = f"median {median:.1f} ms, worst {max(times):.1f} ms"
    yield report("answer to a query in a spinner", figure, "5 ms", median <= 5)


def alone():
    """The held-out recordings are for measuring only: tune nothing to them."""
    fleets = [("claude", "think?then?answer"), *((cli, HELD_OUT) for cli in hosts.CLIS)]
    for cli, recording in fleets:
        with hosts.shared() as server, hosts.tmux() as tmux:
            spawn_on_both(server, tmux, hosts.fleet(12, [cli], recording))
            what = f"12 of {cli}" + ", held out" * (recording == HELD_OUT)
            yield against_tmux(what, 2.5, [server.pid], [tmux.pid])


def turn():
    whole, snapshot = hooks.measure_turn()
    assert snapshot["changes"] and snapshot["usage"] and snapshot["approval"]["coverage"] == "calls"
    bare, _ = hooks.measure_turn(hooks=False, checkpoints=False)
    figure = f"{whole * 1000:.0f} ms of CPU; by the screen alone {bare * 1000:.0f} ms"
    yield report(f"a turn of {hooks.CALLS_A_TURN} commands", figure, "1 s", whole <= 1)


def silence():
    with hosts.shared(config="") as server:
        for _ in range(48):
            server.spawn(["sleep", "600"])
        (first,) = hosts.percent_of_a_core(60, [server.pid])
        time.sleep(HEALING_S - 60)
        (settled,) = hosts.percent_of_a_core(60, [server.pid])
    yield report("48 silent agents, first minute", f"{first:.2f}% of a core", "0.2%", first < 0.2)
    yield report("the same, settled", f"{settled:.3f}% of a core", "0.05%", settled < 0.05)


def terminal():
    figures = emulation.measure()
    for name, mark in (("recordings", 8), ("plain", 30)):
        ratio = figures[f"{name}_ratio"]
        yield report(f"emulation, {name}", f"{ratio:.0f}x stock pyte", f"{mark}x", ratio >= mark)


def log_file(folder, megabytes):
    chance, path = random.Random(1), Path(folder, f"{megabytes}.log")
    words = ("GET", "/api/orders", "worker", "finished", "cache", "miss", "user", "took")
    megabyte = io.StringIO()
    while megabyte.tell() < 1e6:
        text = " ".join(chance.choices(words, k=chance.randint(2, 14)))
        megabyte.write(f"12:{chance.randrange(60):02}:{chance.random() * 60:06.3f} INFO {text}\n")
    path.write_text(megabyte.getvalue() * megabytes)
    return path


def time_cat(spawn, log, meanwhile=lambda: time.sleep(0.01)):
    """As the program sees it: from before `cat` until the host has taken all of its output."""
    took = log.with_suffix(".took")
    took.unlink(missing_ok=True)
    spawn(shell(f"TIMEFORMAT=%R; {{ time cat {log}; }} 2> {took}.part; mv {took}.part {took}; cat"))
    while not took.exists():
        meanwhile()
    return float(took.read_text())


def flood():
    with tempfile.TemporaryDirectory() as folder, hosts.tmux() as tmux, hosts.shared() as server:
        log, asker = log_file(folder, 50), hosts.Asker(server.client, "dialogs")
        runs = [(time_cat(tmux.spawn, log), time_cat(server.spawn, log)) for _ in range(3)]
        time_cat(server.spawn, log, asker.ask)
    baseline, seconds = map(min, zip(*runs, strict=True))
    figure = f"{seconds:.2f} s, tmux {baseline:.2f} s"
    yield report("cat of 50 MB", figure, "no slower than tmux", seconds <= baseline)
    worst = asker.median_and_worst[1]
    yield report("prompts meanwhile", f"worst {worst:.1f} ms", "100 ms", worst <= 100)


def echo():
    with hosts.shared() as server:
        client = server.client
        agent, times = client.spawn(*shell("stty raw -echo; echo ready; cat"), attach=True), []
        until(lambda: agent.output)
        for _ in range(200):
            client.notifications.clear()
            started = time.perf_counter()
            client.start("agent/input", agentId=agent.id, data="x")
            client.wait(lambda: agent.output)
            times.append((time.perf_counter() - started) * 1000)
            time.sleep(0.01)
    median = statistics.median(times)
    yield report("key to echo", f"median {median:.2f} ms", "5 ms", median <= 5)


def hook():
    before, after = hooks.measure_calls()
    figure = f"median {before:.1f} ms, and {after:.1f} ms once it has run"
    yield report("delay of a passed call", figure, "40 ms", before <= 40)


def cost_of_cat(log):
    with hosts.shared() as server:
        pid = server.pid
        before = hosts.cpu_seconds(pid), hosts.megabytes(pid)
        time_cat(server.spawn, log)
        return hosts.cpu_seconds(pid) - before[0], hosts.megabytes(pid) - before[1]


def cost_of_fleet(size):
    with hosts.shared() as server:
        empty = hosts.megabytes(server.pid)
        for request in hosts.fleet(size):
            server.spawn(**request)
        time.sleep(WARM_UP_S)
        (cpu,) = hosts.percent_of_a_core(MEASURED_S, [server.pid])
        return cpu, hosts.megabytes(server.pid) - empty


def scaling():
    with tempfile.TemporaryDirectory() as folder:
        output = [cost_of_cat(log_file(folder, megabytes)) for megabytes in (10, 100)]
    agents = [cost_of_fleet(size) for size in (6, 60)]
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


def large():
    for what, stall in large_inputs.measure():
        yield report(what, f"longest stall {stall:.0f} ms", "50 ms", stall <= 50)


def cold():
    ours, *baseline = start.measure()
    marks = (("cold run, CPU", "s", 1 / 2), ("server, starter and keeper", "MB", 2 / 3))
    for index, (what, unit, share) in enumerate(marks):
        figure = f"{ours[index]:.2f} {unit}"
        if not baseline:
            print(f"     {what}: {figure} (to compare with 0.2.0, set {start.BASELINE})")
            continue
        ratio = ours[index] / baseline[0][index]
        figure += f", 0.2.0 {baseline[0][index]:.2f} {unit}: {ratio:.2f}x"
        yield report(what, figure, f"{share:.2f}x", ratio <= share)


def commands():
    for what, little, much in growth.measure():
        figure = f"{much:.2f} s of CPU against {little:.2f} s: {much / little:.1f}x"
        yield report(f"{what} at 10x the size", figure, "10x", much <= 11 * little)


def web():
    marks = (("page of 48, until usable", 1000), ("prompt to the page", 200))
    for (what, mark), times in zip(marks, page.measure(48, WARM_UP_S), strict=True):
        figure = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        yield report(what, figure, f"{mark} ms", max(times) <= mark)


BENCHMARKS = {
    each.__name__: each
    for each in (
        fleet,
        alone,
        turn,
        terminal,
        flood,
        echo,
        hook,
        scaling,
        checkpoint,
        stored,
        removes,
        large,
        cold,
        commands,
        web,
    )
}


def main(names):
    """`silence` waits for minutes and costs next to nothing, so it runs beside the others."""
    if names == ["silence"]:
        return all(list(silence()))
    beside = None
    if not names or "silence" in names:
        beside = subprocess.Popen([sys.executable, "-m", "tests.bench.run", "silence"])
    others = [name for name in names or BENCHMARKS if name != "silence"]
    results = [holds for name in others for holds in BENCHMARKS[name]()]
    return not (beside and beside.wait()) and all(results)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
