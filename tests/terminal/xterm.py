"""@xterm/headless, as a second opinion on what output does to a screen."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from unstuck.terminal import Terminal, without_queries

TOOLS = Path(os.environ.get("UNSTUCK_TOOLS", Path(__file__).parents[2] / ".tools"))
SPAN_FLAGS = ("Bold", "Dim", "Inverse")


@contextmanager
def running_xterm():
    """Yield `play(cols, rows, steps)`, which returns a picture for each step."""
    with subprocess.Popen(
        ["node", Path(__file__).with_suffix(".js")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env={**os.environ, "NODE_PATH": str(TOOLS.resolve() / "node_modules")},
    ) as node:

        def play(cols, rows, steps, scrollback=500):
            job = {"cols": cols, "rows": rows, "scrollback": scrollback, "steps": steps}
            print(json.dumps(job), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield play


def check_against_xterm(play, cols, rows, steps, one_row_off_at=None):
    """After each step the views agree, and so does a second xterm that gets only repaints.

    `one_row_off_at` is the size of the one resize after which the two are known to differ.
    """
    # A zero-width space draws nothing, and only xterm.js keeps a style for it.
    steps = [step.replace("\u200b", "") if isinstance(step, str) else step for step in steps]
    terminal = Terminal(cols, rows)
    views, repaints = [], []
    for step in steps:
        if isinstance(step, str):
            terminal.feed(step)
        else:
            terminal.resize(*step)
            repaints.append(step)
        views.append(terminal.view())
        repaints.append(without_queries(terminal.repaint()))
    repainted = [
        picture
        for step, picture in zip(repaints, play(cols, rows, repaints), strict=True)
        if isinstance(step, str)
    ]
    left_out = {"replies": ""}
    moments = zip(steps, views, play(cols, rows, steps), repainted, strict=True)
    for step, view, direct, painted in moments:
        ours, theirs = _summary_of_view(view), _summary_of_picture(direct)
        if step == one_row_off_at:
            assert ours["cursor"][0] + 1 == theirs["cursor"][0]
            # A resize wrapped the lines around the cursor differently. The program's next
            # drawing must mend the screen, but the scrollback stays a row off.
            left_out["history"] = None
            continue
        assert ours == theirs
        assert painted | left_out == direct | left_out
        assert painted["replies"] == ""


def _summary_of_view(view):
    return {
        "text": list(view.rows),
        "styles": [
            _styled_characters(
                (span.text, span.fg, span.bg, span.bold, span.dim, span.inverse)
                for span in view.spans(y)
            )
            for y in range(len(view.rows))
        ],
        "wrapped": sorted(view.wrapped),
        "cursor": (view.cursor_row, view.cursor_index, view.cursor_visible),
        "alternate": view.alternate_screen,
        "title": view.title,
        "modes": (view.bracketed_paste, view.application_cursor_keys, view.in_frame),
    }


def _summary_of_picture(picture):
    modes = ("bracketedPasteMode", "applicationCursorKeysMode", "synchronizedOutputMode")
    return {
        "text": ["".join(run[0] for run in row).rstrip(" ") for row in picture["rows"]],
        "styles": [
            _styled_characters(
                (text, fg, bg, *(flag in flags for flag in SPAN_FLAGS))
                for text, fg, bg, flags in row
            )
            for row in picture["rows"]
        ],
        "wrapped": picture["wrapped"],
        "cursor": (picture["cursor"][0], len(picture["beforeCursor"]), picture["cursorVisible"]),
        "alternate": picture["alternate"],
        "title": picture["title"],
        "modes": tuple(picture["modes"][mode] for mode in modes),
    }


def _styled_characters(runs):
    characters = [(character, *style) for text, *style in runs for character in text]
    while characters and characters[-1][0] == " ":
        characters.pop()
    return characters
