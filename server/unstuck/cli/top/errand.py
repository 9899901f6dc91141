"""An offer whose replies take a page: a diff, or a plan to agree to and then what was done."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from unstuck.cli.client.connection import Connection
from unstuck.cli.console.keys import Key
from unstuck.cli.drawing.lines import Line, Style
from unstuck.cli.drawing.patches import patch_lines
from unstuck.cli.drawing.prompts import plain_lines
from unstuck.cli.drawing.wording import plan_lines
from unstuck.cli.field_names import in_users_words
from unstuck.cli.top.offers import Binding
from unstuck.cli.top.reader import Reader
from unstuck.errors import Code
from unstuck.text.counting import counted

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Diff, Reply


class Errand(Reader):
    def __init__(self, connection: Connection, offer: Binding, name: str) -> None:
        super().__init__(f"{name}: {offer.label}", [])
        self._connection, self._offer = connection, offer
        self._steps: dict[str, Mapping[str, object]] = {}
        """By key, the params that the next request would add to the offer's."""
        self._awaited: int | None = None
        self._send({"dryRun": True} if offer.planned else {})

    @property
    def is_waiting(self) -> bool:
        return self._awaited is not None

    @property
    def outcome(self) -> str:
        """For a person who has left its page. A plan that they never saw is no news."""
        return "" if "planId" in self._steps.get("y", {}) else " ".join(map(str, self._lines[:3]))

    def press(self, key: Key) -> bool:
        if key.name in self._steps:
            self._send(self._steps[key.name])
        return super().press(key)

    def show_progress(self, text: str) -> None:
        if self.is_waiting:
            self.show([Line(text, Style.DIM)])

    def take(self, message: Reply) -> bool:
        """False for the reply to another request."""
        if not self.is_waiting or message.get("id") != self._awaited:
            return False
        self._awaited = None
        if error := message.get("error"):
            self.show(plain_lines(in_users_words(error["message"]), Style.YELLOW))
            if error["code"] == Code.NEEDS_MENDING:
                self._ask("m", "queue the mending", mend=True)
        elif self._offer.planned:
            self._show_plan(message.get("result"))
        else:
            self._show_diff(message["result"])
        return True

    def _send(self, more: Mapping[str, object]) -> None:
        self._steps, self.hints = {}, {}
        self.show([Line("…", Style.DIM)])
        self._awaited = self._connection.request(self._offer.method, {**self._offer.params, **more})

    def _ask(self, key: str, what: str, **more: object) -> None:
        self._steps[key], self.hints[key] = more, what

    def _show_plan(self, plan: Any) -> None:
        told = plan["lines"] if "files" in plan else plan_lines(plan)
        self.show([row for line in told for row in plain_lines(line)])
        if not plan["done"] and plan.get("fileCount") != 0:
            self._ask("y", self._offer.label, planId=plan["planId"])

    def _show_diff(self, diff: Diff) -> None:
        head = f"{diff['title']} changed {counted(diff['fileCount'], 'file')}"
        notices = [*diff["notices"], *(["The diff is cut at 1 MiB"] if diff["truncated"] else [])]
        warnings = (Line(f"{notice}.", Style.YELLOW) for notice in notices)
        self.show([Line(head, Style.BOLD), *warnings, *patch_lines(diff["patch"])])
        self._ask("a", "all tasks", all=True)
