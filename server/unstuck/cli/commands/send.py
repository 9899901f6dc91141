"""`unstuck send`: submit a message, and return once the agent has taken it."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, duration_ms, read_stdin, show
from unstuck.cli.client.connection import Connection
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.client.shared import across_servers
from unstuck.cli.client.waiting import wait_for
from unstuck.cli.drawing.wording import queue_summary, summary, unstored_notice
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, QueueStatus, Reply, SendParams, Snapshot, Turn

_CHECK_LINES = 20
_NOT_REPEATED = ("refused", "check", "question", "offer", "git")
"""Findings that the answer or another line has told, or that most tasks have."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="the message; - reads it on stdin")
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--queue", action="store_true", help="send it once earlier turns have ended")
    when.add_argument("--wait", action="store_true", help="wait for the reply, and print it")
    parser.add_argument(
        "--verify", metavar="LINE", help="a shell line that checks this task when it has ended"
    )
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
        if args.verify is not None:
            params["verify"] = args.verify
        if args.shell:
            params["shell"] = True
        if args.queue:
            params["queue"] = True
            after = connection.call("agent/send", params)
            return show(args, after, *_queued(after["queue"]))
        before = _last_ended(connection, agent_id) if args.wait else None
        after = connection.call("agent/send", params, None)
        if not args.wait:
            return show(args, after)
        _tell_of_needs(connection, after)
        number = before["number"] + 1 if before else 1
        try:
            after = wait_for(connection, {"agentId": agent_id, "turn": number}, args.timeout)
        except UnstuckError as failure:
            # A CLI's own command, such as `/clear`, has no reply.
            if text.startswith("/") and str(failure).endswith("began no turn"):
                return show(args, after)
            raise
        turn = _last_ended(connection, agent_id)
        assert turn
        for finding in turn["findings"]:
            if finding["kind"] == "refused":
                warn(f"the message was refused: {finding['quote']}")
        if turn["outcome"] in ("interrupted", "error"):
            error = after["activity"]["error"]
            how = "was interrupted" if turn["outcome"] == "interrupted" else "failed"
            warn(f"the turn {how}: {error}" if error else f"the turn {how}")
    show(args, turn, *(turn["answer"] or "").expandtabs().splitlines())
    check = turn["verification"]
    is_red = check is not None and check["status"] != "passed"
    if check and is_red:
        for line in check["output"].splitlines()[-_CHECK_LINES:]:
            warn(line)
    if after["check"] and after["check"]["status"]:
        warn(after["check"]["text"])
    for finding in after["findings"]:
        if finding["task"] == turn["task"] and finding["kind"] not in _NOT_REPEATED:
            command = finding["command"]
            warn(f"{finding['text']}. Run `{command}`" if command else finding["text"])
    return 0 if turn["outcome"] == "done" and not is_red else 1


def _last_ended(connection: Connection, agent_id: str) -> Turn | None:
    listed = across_servers(
        connection, lambda: connection.call("agent/turns", {"agentId": agent_id, "limit": 2})
    )
    return next((turn for turn in reversed(listed["turns"]) if turn["outcome"] != "running"), None)


def _tell_of_needs(connection: Connection, first: Snapshot) -> None:
    """From now on, say once of each held prompt or stall that it keeps the reply waiting."""
    told = None

    def tell(agent: Snapshot) -> None:
        nonlocal told
        need = (agent["attention"], agent["prompt"] and agent["prompt"]["id"])
        is_over = agent["atInputBox"] and agent["activity"]["state"] in ("waiting", "idle")
        has_ended = agent["answer"] is not None or (is_over and agent["attention"] == "stalled")
        if agent["attention"] in ("prompt", "stalled") and need != told and not has_ended:
            warn(f"still waiting: {summary(agent)}")
        told = need

    def listen(message: Notification | Reply) -> None:
        changed = (
            message["params"]
            if "method" in message and message["method"] == "agent/stateChanged"
            else None
        )
        if changed and changed["agentId"] == first["agentId"]:
            tell(changed["snapshot"])

    tell(first)
    connection.listener = listen


def _queued(queue: QueueStatus | None) -> Iterator[str]:
    if queue:
        yield queue_summary(queue)
        if queue["lastId"] in queue["unstored"]:
            yield unstored_notice(queue["lastId"])
