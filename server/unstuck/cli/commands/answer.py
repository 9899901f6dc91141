"""`unstuck answer`: pick a question's options or give text, and submit."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, add_prompt, show
from unstuck.cli.client.lookup import agent_named, pending_prompt
from unstuck.cli.drawing.lines import print_lines
from unstuck.cli.drawing.prompts import whole_prompt
from unstuck.cli.drawing.wording import asked, option_list
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import AnswerParams, Prompt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("options", metavar="OPTION", nargs="*", help="its number or its label")
    parser.add_argument("--text", help="an answer in your own words")
    add_prompt(parser)
    parser.epilog = "With no OPTION and no --text, it prints all that the agent asks."


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        prompt = pending_prompt(agent)
        if args.prompt not in (None, prompt["id"]):
            cause = f"Prompt {args.prompt} is not pending; nothing was typed"
            raise UnstuckError(Code.NO_SUCH_PROMPT, cause)
        if not args.options and args.text is None:
            if args.json:
                return show(args, agent)
            print_lines(whole_prompt(prompt))
            return 0
        picks = [_option(prompt, word) for word in args.options]
        params: AnswerParams = {
            "agentId": agent["agentId"],
            "promptId": prompt["id"],
            "optionIds": [option_id for option_id, _ in picks],
            "text": args.text,
        }
        after = connection.call("agent/answer", params, None)
    given = ", ".join([*(label for _, label in picks), *filter(None, [args.text])])
    lines = [f"{agent['name']}: answered {asked(prompt)} with {given}"]
    if following := after["prompt"]:
        lines += [f"Next it asks {asked(following)}", option_list(following)]
    return show(args, after, *filter(None, lines))


def _option(prompt: Prompt, word: str) -> tuple[str, str]:
    """The id and the label of the option that has this id, or else this whole label."""
    options = prompt["options"]
    found = [option for option in options if option["id"] == word] or [
        option for option in options if option["label"].casefold() == word.casefold()
    ]
    if len(found) == 1:
        return found[0]["id"], found[0]["label"]
    if prompt["truncated"] and word.isdigit() and not found:
        return word, f"option {word}"
    fault = "fits several options" if found else "is not an option"
    known = option_list(prompt) or "it has none"
    raise UnstuckError(Code.INVALID_PARAMS, f"{word!r} {fault}: {known}")
