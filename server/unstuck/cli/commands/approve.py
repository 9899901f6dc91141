"""`unstuck approve`: answer a prompt as a person, which overrides the guard."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, add_prompt, show
from unstuck.cli.client.lookup import agent_named, pending_prompt
from unstuck.cli.drawing.wording import asked
from unstuck.errors import Code, UnstuckError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    add_prompt(parser)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--option", metavar="ID", help="pick this option instead of allowing once")
    how.add_argument(
        "--allow-here",
        action="store_true",
        help="also pass this command or tool from now on",
    )
    how.add_argument("--force", action="store_true", help="send Enter, prompt or no prompt")


def run(args: argparse.Namespace) -> int:
    if args.force and args.prompt:
        raise UnstuckError(Code.INVALID_PARAMS, "--force checks nothing, so it takes no --prompt")
    with agent_named(args.agent) as (connection, agent):
        if args.force:
            after = connection.call("agent/approve", {"agentId": agent["agentId"], "force": True})
            held = agent["prompt"]
            did = f"approved {asked(held)}" if held and held["offScreen"] else "sent Enter"
            return show(args, after, f"{agent['name']}: {did}")
        prompt = pending_prompt(agent)
        prompt_id = args.prompt or prompt["id"]
        if args.allow_here:
            after = connection.call(
                "guard/allow", {"agentId": agent["agentId"], "promptId": prompt_id}
            )
        else:
            after = connection.call(
                "agent/approve",
                {"agentId": agent["agentId"], "promptId": prompt_id, "optionId": args.option},
            )
    verb = "approved" if args.option is None else f"picked option {args.option} for"
    return show(args, after, f"{agent['name']}: {verb} {asked(prompt)}")
