"""`unstuck discard`: remove an agent with its worktree and its branch, or bring those back."""

from __future__ import annotations

import argparse

from unstuck.cli.client import shared
from unstuck.cli.client.lookup import agent_with_files
from unstuck.cli.client.plans import add_asking, carry_out, show_plan, show_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_asking(parser)
    parser.add_argument("--undo", action="store_true", help="bring back what was discarded")


def run(args: argparse.Namespace) -> int:
    if args.undo:
        with shared.join_or_start() as connection:
            undo = connection.call(
                "agent/discard", {"name": args.agent, "undo": True, "dryRun": args.dry_run}
            )
        return show_plan(args, undo)
    with agent_with_files(args.agent) as (connection, agent_id, name):
        connection.listener = show_progress
        return carry_out(
            args,
            lambda plan_id: connection.call(
                "agent/discard",
                {"agentId": agent_id, "name": name, "planId": plan_id, "dryRun": plan_id is None},
            ),
        )
