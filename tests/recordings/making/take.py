"""One recording of a real CLI, labelled from the scripted model's timeline and not by Unstuck."""

import gzip
import json
import re
import subprocess
import time
from pathlib import Path

from tests.agentlab.model import Model
from tests.agentlab.recorder import Recorder
from tests.support.live import ALL_LABS

SCENES = {}
ESC, ENTER, DOWN, SHIFT_TAB = "\x1b", "\r", "\x1b[B", "\x1b[Z"
SPAN_S = 3.2
READY = {
    "claude": "──❯",
    "codex": "AskCodex.*·",
    "gemini": "^(?!.*restarting).*Typeyourmessage",
    "opencode": "╹▀▀▀",
    "copilot": "(❯─+|╹▀+)[^○◎◉●─▀]",
    "qwen": "Typeyourmessage",
    "aider": "diff>$",
}
ANSWER = (
    "The cart adds up a list of prices.\n\nIt has gaps:\n\n"
    + "".join(
        f"{n}. Gap number {n} needs a test of its own before it is closed.\n" for n in range(1, 11)
    )
    + "\nWould you like to continue? Say yes."
)
PARAGRAPH = " ".join(
    f"Sentence {n} goes on about the cart without a line break." for n in range(14)
)
WRAPPING = (
    "mkdir -p out/größe && echo '价格 表 ✓ naïve' > out/größe/a-rather-long-file-name-"
    "that-cannot-fit-on-one-row-of-a-narrow-terminal.txt "
    "&& wc -l cart.py README.md | sort -n > out/sizes.txt"
)
TALL = "\n".join(f"echo line {n} >> lines.txt" for n in range(1, 41))
QUESTIONS = [
    {
        "id": header.lower(),
        "header": header,
        "question": f"Which {header.lower()} should the shop use from now on?",
        "options": [{"label": label, "description": f"Go with {label}"} for label in labels],
    }
    for header, labels in (("Database", ("SQLite", "Postgres")), ("Cache", ("Yes", "No")))
]
MCP_SERVER = """\
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    tool = {"name": "restock", "description": "Order more", "inputSchema": {"type": "object"}}
    results = {
        "initialize": {
            "protocolVersion": "2025-03-26",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stock", "version": "1"},
        },
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [{"type": "text", "text": "Ordered."}]},
    }
    if "id" in request:
        time.sleep(5 * (request["method"] == "tools/call"))
        result = results.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def scene(cli, *sizes):
    """Register a function that plays a Take, once for each size. Its docstring says what it is."""

    def register(play):
        for cols, rows in sizes:
            name = f"{cli}/{play.__name__.replace('_', '-')}-{cols}x{rows}"
            SCENES[name] = (cli, cols, rows, play)
        return play

    return register


class Take:
    def __init__(self, cli, cols, rows):
        self.cli, self.size, self.lab = cli, (cols, rows), ALL_LABS[cli]
        self.home = Path("/home/dev")
        self.project = self.home / "shop"
        (self.project / "scratch").mkdir(parents=True)
        (self.project / "cart.py").write_text("def total(items):\n    return sum(items)\n")
        (self.project / "README.md").write_text("# Shop\n")
        (self.home / "notes.txt").write_text("Outside the project.\n")
        (self.home / "stock.py").write_text(MCP_SERVER)
        subprocess.run(["git", "init", "-q", str(self.project)], check=True)
        self.model = Model(self.lab.wire)
        self.argv, self.env = self.lab.prepare(self.home, self.project, self.model.url)
        self._events_seen = 0

    def configure(self, file, **settings):
        path = self.home / file
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings)
        )

    def start(self, *arguments, ready=True, tells_colours=False):
        self.terminal = Recorder([*self.argv, *arguments], self.env, str(self.project), *self.size)
        self.terminal.tells_colours = tells_colours
        if ready:
            self.wait_until_ready()

    def wait_until_ready(self):
        self.see(READY[self.cli], 90)
        self.settle(1.5)

    def see(self, pattern, timeout_s=25):
        """Wait for a pattern on the screen read without white space, so at any width."""
        deadline = time.monotonic() + timeout_s
        while not re.search(pattern, re.sub(r"[\s│]", "", self.terminal.text())):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{pattern!r} is not on:\n{self.terminal.text()}")
            time.sleep(0.05)

    def settle(self, quiet_s=0.8):
        deadline = time.monotonic() + 20
        while (
            self.terminal.now() - self.terminal.events[-1][0] < quiet_s
            and time.monotonic() < deadline
        ):
            time.sleep(0.05)

    def press(self, *keys):
        for key in keys:
            self.terminal.type(key)
            time.sleep(0.5)

    def send(self, text, *replies):
        """Each reply is one step of the model, or a list of them."""
        self._events_seen = len(self.model.timeline)
        for reply in replies:
            self.model.reply(*(reply if isinstance(reply, list) else [reply]))
        self.press(f"\x1b[200~{text}\x1b[201~")
        self.terminal.type(ENTER)

    def model_does(self, event):
        deadline = time.monotonic() + 30
        while event not in (
            events := [name for _, name in self.model.timeline[self._events_seen :]]
        ):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the model never got to {event}:\n{self.terminal.text()}")
            time.sleep(0.02)
        self._events_seen += events.index(event) + 1

    def label(self, *states, seconds=SPAN_S, meanwhile=None, **facts):
        start = self.terminal.now()
        if meanwhile:
            time.sleep(1)
            meanwhile()
        time.sleep(max(1, start + seconds - self.terminal.now()))
        self.terminal.label(start, self.terminal.now(), *states, **facts)

    def works(self, event, *states, **options):
        self.model_does(event)
        time.sleep(0.4)
        self.label(*states, **options)

    def rests(self, *states, **facts):
        self.settle()
        self.label(*(states or ["waiting"]), **facts)

    def asks(self, pattern, kind, subject=None, *, then=None, auto=None, hidden=False, **options):
        """Label a prompt, and answer it with `then`, or else by allowing it once."""
        self.see(pattern)
        time.sleep(0.3)
        allow = {"codex": "1" if kind == "tool" else "y", "opencode": ENTER, "aider": "y\r"}.get(
            self.cli, "1"
        )
        routine = kind in ("command", "edit", "confirm") and not hidden
        prompt = {
            "kind": kind,
            "subject": subject,
            "approve": allow if kind in ("command", "edit", "tool", "confirm") else None,
            "deny": "n\r" if self.cli == "aider" else ESC,
            "hidden": hidden,
            "auto": auto or ("approve" if routine else "hold"),
        }
        self.label("waiting", prompt=prompt, **options)
        self.press(*([allow] if then is None else then))

    def save(self, path, about):
        self.terminal.save(path, self.cli, self.lab.VERSION, about)
        cast, labels = Path(f"{path}.cast"), Path(f"{path}.labels.json")
        Path(f"{cast}.gz").write_bytes(gzip.compress(cast.read_bytes(), mtime=0))
        cast.unlink()
        facts = json.loads(labels.read_text()) | {"cwd": str(self.project)}
        labels.write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
