"""The server's words and times, set for a terminal the same way in every subcommand."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.drawing.lines import Style
from unstuck.text.counting import counted

if TYPE_CHECKING:
    from unstuck.cli.client.wire import CardLine, Offer, Prompt, QueueStatus, Snapshot, WorktreePlan

EXAMPLE_RUN = "`unstuck run -- claude`"

# State: (indicator, word, style).
STATES = {
    "waiting": ("🔵", "waiting", Style.BLUE),
    "thinking": ("🟡", "thinking", Style.YELLOW),
    "generating": ("🟢", "generating", Style.GREEN),
    "tool_executing": ("🟣", "running a tool", Style.MAGENTA),
    "compacting": ("🟤", "compacting", Style.CYAN),
    "error": ("🔴", "error", Style.RED),
    "stalled": ("🟠", "stalled", Style.RED),
    "idle": ("⚪", "idle", Style.PLAIN),
    "exited": ("⚫", "exited", Style.DIM),
}


def state_style(state: str) -> tuple[str, str, Style]:
    return STATES.get(state, ("⚪", state, Style.PLAIN))


def doing(agent: Snapshot) -> str:
    """The state, for the middle of a line."""
    state = agent["card"]["state"]
    return state[:1].lower() + state[1:]


def summary(agent: Snapshot) -> str:
    return ": ".join(filter(None, (agent["name"], doing(agent), agent["card"]["note"])))


def offer_of(agent: Snapshot, offer_id: str) -> Offer | None:
    return next((offer for offer in agent["offers"] if offer["id"] == offer_id), None)


def asked(prompt: Prompt) -> str:
    return f"[{prompt['kind']}] {prompt['summary']}"


def request_of(prompt: Prompt) -> str:
    """What the prompt asks, for a place with room for several lines."""
    return prompt["text"] if prompt["needsText"] else prompt["summary"]


def option_list(prompt: Prompt) -> str:
    picks = (each for each in prompt["options"] if not each["takesText"])
    listed = [f"{each['id']} {each['label']}" for each in picks]
    return " · ".join([*listed, *(["--text"] if prompt["acceptsText"] else [])])


def mode_of(agent: Snapshot) -> str:
    approval = agent["approval"]
    until = f" until {clock(approval['until'], '%H:%M')}" if approval["until"] else ""
    return f"{approval['mode']}{until}{' (paused)' if approval['paused'] else ''}"


def line_text(line: CardLine, now: float) -> str:
    if at := line["at"]:
        return f"{line['text']} at {clock(at, '%a %H:%M')}"
    if line["dueAt"] is None:
        return line["text"]
    left = max(0, line["dueAt"] - now)
    return f"{line['text']} in {f'{left / 1000:.1f}s' if left < 10_000 else duration(left)}"


def said(agent: Snapshot, now: float, *line_ids: str) -> str:
    """These lines of its card, on one row."""
    lines = (line for line in agent["card"]["lines"] if line["id"] in line_ids)
    return " · ".join(line_text(line, now) for line in lines)


def place(agent: Snapshot) -> str:
    project = agent["project"]
    return project["repository"] + (f" ({project['branch']})" if project["branch"] else "")


def short_path(path: str) -> str:
    home = str(Path.home())
    return "~" + path.removeprefix(home) if Path(path).is_relative_to(home) else path


def duration(milliseconds: float) -> str:
    minutes, seconds = divmod(max(0, int(milliseconds // 1000)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m" if minutes else f"{hours}h"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def clock(timestamp: float, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(layout, time.localtime(timestamp / 1000))


def now_ms() -> float:
    return time.time() * 1000


def queue_summary(queue: QueueStatus) -> str:
    count = f"{counted(queue['length'], 'task')} queued"
    if queue["stopped"]:
        return f"{count}, and stopped. {queue['reason']}"
    return f"{count}. {queue['reason']}" if queue["reason"] else count


def unstored_notice(task_id: int) -> str:
    cause = "it seems to hold a secret, or `storeMessages` is off"
    return f"Task {task_id} is not stored, so it ends with the server: {cause}."


def plan_lines(plan: WorktreePlan) -> list[str]:
    return [plan["title"], *(f"  {line}" for line in plan["lines"])]
