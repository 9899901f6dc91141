"""The audit log's actions, as `log`, `report` and `demo` word them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style, heading, joined, table

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Action

_STYLES = {
    "approve": Style.GREEN,
    "deny": Style.RED,
    "force": Style.RED,
    "escalate": Style.RED,
}
_KEY_NAMES = {"\r": "Enter", "\x1b": "Esc", "\x1b[A": "Up", "\x1b[B": "Down"}
_LONGEST_KEYS = 12


def action_table(actions: Sequence[Action], time_layout: str = "%Y-%m-%d %H:%M:%S") -> list[Line]:
    rows = [
        [
            Line(wording.clock(action["timestamp"], time_layout), Style.DIM),
            Line(action["name"]),
            Line(action.get("device") or action["actor"]),
            verb(action),
            Line(keys_named(action["keys"])).clipped(_LONGEST_KEYS),
            subject_and_reason(action),
        ]
        for action in actions
    ]
    return table([heading("TIME", "AGENT", "BY", "ACTION", "KEYS", "WHAT AND WHY"), *rows])


def verb(action: Action) -> Line:
    return Line(action["action"], _STYLES.get(action["action"], Style.CYAN))


def subject_and_reason(action: Action) -> Line:
    why = f"({action['reason']})" if action["subject"] else action["reason"]
    subject = ", ".join(action["paths"]) if len(action["paths"]) > 1 else action["subject"]
    return joined(" ", [Line(subject or ""), Line(why, Style.DIM)])


def keys_named(keys: str) -> str:
    if keys.startswith("\x1b[200~") or len(keys) > _LONGEST_KEYS:
        return "a message"
    return _KEY_NAMES.get(keys) or (json.dumps(keys) if keys else "-")
