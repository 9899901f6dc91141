"""`unstuck send`: submit a message, and return once the agent has taken it."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, duration_ms, read_stdin, show
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.client.replies import await_turn, last_turn
from unstuck.cli.drawing.queue import queue_summary, unstored_notice
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import QueueStatus, SendParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="the message; - reads it on stdin")
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--queue", action="store_true", help="send it once earlier turns have ended")
    when.add_argument("--wait", action="store_true", help="wait for the reply, and print it")
    parser.add_argument(
        "--shell", action="store_true", help="run it in the shell if the CLI there has ended"
    )
    parser.add_argument(
        "--timeout", metavar="DURATION", type=duration_ms, help="stop waiting, with exit code 124"
    )


def run(args: argparse.Namespace) -> int:
    if args.timeout is not None and not args.wait:
        raise UnstuckError(Code.INVALID_PARAMS, "--timeout needs --wait")
    text = read_stdin() if args.text == ["-"] else " ".join(args.text)
    with agent_named(args.agent) as (connection, agent):
        agent_id = agent["agentId"]
        params: SendParams = {"agentId": agent_id, "text": text}
        if args.shell:
            params["shell"] = True
        if args.queue:
            params["queue"] = True
            after = connection.call("agent/send", params)
            return show(args, after, *_queued(after["queue"]))
        before = last_turn(connection, agent_id) if args.wait else None
        after = connection.call("agent/send", params, None)
        if not args.wait:
            return show(args, after)
        turn = await_turn(connection, agent_id, before, args.timeout)
        if turn["outcome"] != "done":
            error = connection.call("agent/snapshot", {"agentId": agent_id})["activity"]["error"]
            how = "was interrupted" if turn["outcome"] == "interrupted" else "failed"
            warn(f"the turn {how}: {error}" if error else f"the turn {how}")
    show(args, turn, *(turn["answer"] or "").expandtabs().splitlines())
    return 0 if turn["outcome"] == "done" else 1


def _queued(queue: QueueStatus | None) -> Iterator[str]:
    if queue:
        yield queue_summary(queue)
        if queue["lastId"] in queue["unstored"]:
            yield unstored_notice(queue["lastId"])
