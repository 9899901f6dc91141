"""`unstuck queue`: list an agent's queued tasks, remove them, or let a stopped queue go on."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.drawing.wording import queue_summary, unstored_notice

_WIDEST = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--remove", metavar="ID", type=int, help="remove one task")
    which.add_argument("--clear", action="store_true", help="remove every task")
    parser.add_argument("--resume", action="store_true", help="go on after the queue has stopped")


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        result = connection.call(
            "agent/queue",
            {
                "agentId": agent["agentId"],
                "remove": args.remove,
                "clear": args.clear,
                "resume": args.resume,
            },
        )
    status = result["status"]
    rows = [f"{task['id']:>3}  {' '.join(task['text'].split())}" for task in result["tasks"]]
    rows = [row if len(row) <= _WIDEST else f"{row[: _WIDEST - 1]}…" for row in rows]
    checks = [task["verify"] and f"     verify: {task['verify']}" for task in result["tasks"]]
    rows = [row for pair in zip(rows, checks, strict=True) for row in pair if row]
    if not status:
        return show(args, result, "The queue is empty.")
    notices = map(unstored_notice, status["unstored"])
    return show(args, result, *rows, queue_summary(status), *notices)
