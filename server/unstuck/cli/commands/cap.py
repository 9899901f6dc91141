"""`unstuck cap`: show what an agent has spent, or change its caps."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.caps import add_caps, caps_in
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.drawing.wording import now_ms, said


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`off` in place of a number removes that cap."
    add_agent(parser)
    add_caps(parser)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        if caps := caps_in(args):
            agent = connection.call(
                "agent/configure", {"agentId": agent["agentId"], "config": caps}
            )
    now = now_ms()
    used, cap = said(agent, now, "used") or "no usage is known", said(agent, now, "cap") or "No cap"
    reached = (f"{it['text']}." for it in agent["findings"] if it["kind"] == "cap")
    return show(args, agent, f"{agent['name']}: {used}", f"{cap}.", *reached)
