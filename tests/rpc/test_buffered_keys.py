"""A key that a program has put aside is never followed by another, on a real terminal."""

import sys

import pytest

from tests.support.environment import needs_probes
from tests.support.processes import shell

READER_THREAD = """
import sys, threading, time
threading.Thread(target=sys.stdin.read).start()
print("Shall I carry on? ", end="", flush=True)
time.sleep(60)
"""
ASK = "printf 'Shall I carry on? '"


@needs_probes
@pytest.mark.parametrize(
    ("script", "tries"),
    [
        (f"{ASK}; while read a; do :; done", 2),
        (f"{ASK}; cat | sleep 60", 1),
        ('exec "$0" -c "$1"', 1),
    ],
    ids=["a lone reader", "a relay", "a reader thread"],
)
def test_only_a_lone_reader_gets_a_retry(client, script, tries):
    command = (*shell(script), sys.executable, READER_THREAD)
    agent = client.spawn(
        *command, mode="auto", config={"countdownMs": 0, "ladderStepMs": 500, "checkpoints": False}
    )
    agent.until(lambda now: len(agent.actions) > 1 or now["approval"]["phase"] == "held")
    assert len(agent.actions) == tries
