"""The recordings, as what a terminal receives."""

import gzip
import json
from pathlib import Path

RECORDINGS = sorted(Path(__file__).parents[1].glob("recordings/*/*.cast.gz"))


def read_steps(path):
    """Return cols, rows and the steps: each is output, or (cols, rows) for a resize."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        header, *events = map(json.loads, lines)
    steps = [
        data if kind == "o" else tuple(map(int, data.split("x")))
        for _, kind, data in events
        if kind in ("o", "r")
    ]
    return header["width"], header["height"], steps
