"""How fast output becomes a screen, against stock pyte. Run: python -m tests.bench.emulation"""

import random
import sys
import time
import tracemalloc
from contextlib import suppress

import pyte

from tests.terminal.casts import RECORDINGS, read_steps
from unstuck.terminal import Terminal

COLS, ROWS = 120, 40
READ, BATCH = 4096, 256 * 1024
RUNS = 3


def measure() -> dict[str, float]:
    """Megabytes of UTF-8 a CPU second, best of three runs, each with empty caches."""
    recordings = [_output_of(path) for path in RECORDINGS]
    plain = _log(2_000_000, "{time} {words}")
    figures = {}
    for name, ours, stock in (
        ("recordings", recordings, recordings),
        ("plain", _in_pieces(plain, READ), _in_pieces(plain[:200_000], READ)),
    ):
        figures[f"{name}_mb_s"] = _rate(_feed_ours, ours)
        figures[f"{name}_stock_mb_s"] = _rate(_feed_stock, stock)
        figures[f"{name}_ratio"] = figures[f"{name}_mb_s"] / figures[f"{name}_stock_mb_s"]
    coloured = _log(2_000_000, "\x1b[2m{time}\x1b[0m \x1b[32mINFO\x1b[0m {words}")
    floods = {
        "plain": plain,
        "coloured": coloured,
        "yes": "y\r\n" * 700_000,
        "binary": random.Random(0).randbytes(500_000).decode(errors="replace"),
    }
    for name, text in floods.items():
        figures[f"flood_{name}_mb_s"] = _rate(_feed_ours, _in_pieces(text, BATCH))
    figures["full_terminal_mb"] = _megabytes_held(coloured[:100_000])
    return figures


def _output_of(path):
    cols, rows, steps = read_steps(path)
    return cols, rows, [step for step in steps if isinstance(step, str)]


def _log(size, template):
    chance = random.Random(0)
    words = ["request", "served", "in", "cache", "miss", "user", "GET", "/api/v1/items", "200"]
    lines = (
        template.format(
            time=f"{n:09}", words=" ".join(chance.choices(words, k=chance.randrange(20)))
        )
        for n in range(size // 50)
    )
    return "\r\n".join(lines)[:size]


def _in_pieces(text, size):
    return [(COLS, ROWS, [text[at : at + size] for at in range(0, len(text), size)])]


def _rate(feed, sessions):
    size = sum(len(piece.encode()) for *_, pieces in sessions for piece in pieces)
    seconds = []
    for _ in range(RUNS):
        _empty_caches()
        start = time.process_time()
        for session in sessions:
            feed(*session)
        seconds.append(time.process_time() - start)
    return size / min(seconds) / 1e6


def _feed_ours(cols, rows, pieces):
    terminal = Terminal(cols, rows)
    for piece in pieces:
        terminal.feed(piece)


def _feed_stock(cols, rows, pieces):
    stream = pyte.Stream(pyte.Screen(cols, rows))
    for piece in pieces:
        with suppress(TypeError):  # It raises on some queries, and loses the rest of that piece.
            stream.feed(piece)


def _megabytes_held(text):
    tracemalloc.start()
    terminal = Terminal(COLS, ROWS)
    terminal.feed(text)
    terminal.view()
    _empty_caches()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / 1e6


def _empty_caches():
    for name, module in sys.modules.items():
        if name.startswith("unstuck.terminal."):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


if __name__ == "__main__":
    for name, figure in measure().items():
        print(f"{name:26}{figure:9.2f}")
