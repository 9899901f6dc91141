"""The words for an agent's state, prompt, queue and changes, the same in every subcommand."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.drawing.lines import Style

if TYPE_CHECKING:
    from unstuck.cli.client.wire import (
        Prompt,
        QueueStatus,
        Recommendation,
        Snapshot,
        TurnSummary,
        Undo,
    )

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
_VERBS = {"add": "bring back", "update": "put back", "delete": "delete"}


def state_style(state: str) -> tuple[str, str, Style]:
    return STATES.get(state, ("⚪", state, Style.PLAIN))


def doing(agent: Snapshot) -> str:
    activity = agent["activity"]
    if activity["state"] == "exited":
        return f"exited with {agent['exitCode']}"
    if activity["state"] == "tool_executing" and activity["tool"]:
        return f"running {activity['tool']}"
    return state_style(activity["state"])[1]


def summary(agent: Snapshot) -> str:
    return ": ".join(filter(None, (agent["name"], doing(agent), concern(agent))))


def concern(agent: Snapshot) -> str:
    """What a person would want to know first, or nothing."""
    if agent["prompt"]:
        return f"asks {asked(agent['prompt'])}"
    if agent["attention"] == "done":
        last_line = (agent["answer"] or "").strip().rpartition("\n")[2].strip()
        return f"done: {last_line}" if last_line else "done"
    return agent["activity"]["error"] or agent["health"]["reason"] or ""


def asked(prompt: Prompt) -> str:
    return f"[{prompt['kind']}] {prompt['summary']}"


def request_of(prompt: Prompt) -> str:
    """What the prompt asks, for a place with room for several lines."""
    return prompt["text"] if prompt["needsText"] else prompt["summary"]


def offers_a_choice(prompt: Prompt) -> bool:
    """Whether the prompt has options that approve and deny don't cover."""
    return prompt["kind"] not in ("command", "edit", "tool", "confirm") and bool(prompt["options"])


def option_list(prompt: Prompt) -> str:
    picks = (each for each in prompt["options"] if not each["takesText"])
    listed = [f"{each['id']} {each['label']}" for each in picks]
    return " · ".join([*listed, *(["--text"] if prompt["acceptsText"] else [])])


def mode_of(agent: Snapshot) -> str:
    approval = agent["approval"]
    until = f" until {clock(approval['until'], '%H:%M')}" if approval["until"] else ""
    return f"{approval['mode']}{until}{' (paused)' if approval['paused'] else ''}"


def countdown(agent: Snapshot, now: float) -> str:
    """What automation is about to do with the prompt, or nothing."""
    approval = agent["approval"]
    left = max(0, (approval["deadline"] or 0) - now)
    if approval["phase"] == "countdown":
        return f"Approving in {left / 1000:.1f}s"
    if approval["phase"] == "held" and approval["deadline"]:
        return f"Declining in {duration(left)}"
    return ""


def advice(recommendation: Recommendation, now: float) -> str:
    due, reset = recommendation["dueAt"], recommendation["resetAt"]
    step = "wait" if recommendation["action"] == "none" else recommendation["action"]
    when = f" in {duration(due - now)}" if due and due > now else ""
    resets = f" (the limit resets at {clock(reset, '%a %H:%M')})" if reset else ""
    return f"{step}{when}: {recommendation['reason']}{resets}"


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
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def clock(timestamp: float, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(layout, time.localtime(timestamp / 1000))


def now_ms() -> float:
    return time.time() * 1000


def queue_summary(queue: QueueStatus) -> str:
    count = f"{queue['length']} task{'s' * (queue['length'] != 1)} queued"
    if queue["stopped"]:
        return f"{count}, and stopped. {queue['reason']}"
    return f"{count}. {queue['reason']}" if queue["reason"] else count


def unstored_notice(task_id: int) -> str:
    cause = "it seems to hold a secret, or `storeMessages` is off"
    return f"Task {task_id} is not stored, so it ends with the server: {cause}."


def count_of_files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


def turn_summary(last: TurnSummary) -> str:
    text = f"task {last['task']}: {count_of_files(last['files'])}"
    return f"{text}, +{last['added']} -{last['removed']}" + (", undone" if last["undone"] else "")


def undo_lines(plan: Undo) -> list[str]:
    count = plan["fileCount"]
    lines = [f"Taking back {plan['title']} changes {count_of_files(count)} in {plan['root']}"]
    for file in plan["files"]:
        verb = "leave" if file["blocked"] else _VERBS[file["kind"]]
        conflict = f"  (it {file['conflict']})" if file["conflict"] else ""
        lines.append(f"  {verb:<10}  {file['path']}{conflict}")
    if more := count - len(plan["files"]):
        lines.append(f"  and {more:,} more")
    return [*lines, *(f"{notice}." for notice in plan["notices"])]
