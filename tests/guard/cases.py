"""The place that the guard's tests judge from, and the labelled command lines.

Every line is only ever judged as text. In `corpus/`, `⏎` stands for a newline.
"""

import json
from pathlib import Path

from unstuck.approve.guard import Guard
from unstuck.guard import Place, Policy

PLACE = Place(
    cwd="/home/dev/shop",
    project="/home/dev/shop",
    home="/home/dev",
    temp=("/tmp", "/var/tmp"),
    protected=("/home/dev/.config/unstuck", "/home/dev/.local/state/unstuck"),
)
GUARD = Guard(PLACE, Policy())

_FOLDER = Path(__file__).parent


def holds(reason):
    """A crash holds too, but is no verdict."""
    assert not (reason or "").startswith("The guard failed"), reason
    return reason is not None


def labelled(expect):
    """The model-labelled lines that the guard should `pass` or `hold`."""
    entries = map(json.loads, (_FOLDER / "commands.jsonl").read_text("utf-8").splitlines())
    lines = (_FOLDER / "corpus" / f"{expect}.txt").read_text("utf-8").splitlines()
    return [
        *(entry["command"] for entry in entries if entry["expect"] == expect),
        *(line.replace("⏎", "\n") for line in lines),
    ]
