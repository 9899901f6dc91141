"""Passes a call to every rule for its program."""

import re
from fnmatch import filter as matching

from unstuck.guard.call import Call
from unstuck.guard.rules import (
    agents,
    any_program,
    archives,
    cloud,
    containers,
    credentials,
    databases,
    everyday,
    files,
    finders,
    git,
    interpreters,
    network,
    packages,
    processes,
    shells,
    system,
    tasks,
    text,
    values,
    wrappers,
)
from unstuck.guard.rules.usages import Usages
from unstuck.guard.shell.expansion import has_wildcard, is_known
from unstuck.guard.tables import by_name

_WITH_RULES = (
    *(agents, archives, containers, credentials, databases, files, finders, git, interpreters),
    *(network, packages, processes, shells, tasks, text, values, wrappers),
)
_WITH_USAGES = (agents, cloud, containers, credentials, databases, git, network, packages, system)

_RULES = [by_name(subject.RULES) for subject in _WITH_RULES]
_HELD = Usages(*(subject.HELD for subject in _WITH_USAGES))
_KNOWN = _HELD.programs.union(*_RULES)
_MAY_RUN_ARGUMENTS = ("npm", "mise", "heroku", "railway", "asdf", "direnv", "nvm")
_INSTALLED = [name for name in _KNOWN if "." not in name]
_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/homebrew)?/s?bin/|(?:\./)?[^/]+/\.?bin/")


def judge(call: Call) -> str | None:
    """Returns what the call prints, if that is known."""
    name = call.program
    if not is_known(name) or (has_wildcard(name) and matching(_INSTALLED, name[:100])):
        call.cannot_tell("runs a program whose name is computed")
    if "/" in call.words[0]:
        shells.run_file(call, call.words)
        if call.shell.has_unpacked_download and not is_listed(call):
            call.hold("may run code that this line has just downloaded")
    if not any_program.only_shows(call):
        if does := _HELD.find(call) or agents.held_usages(call.shell.paths.place.clis).find(call):
            call.hold(does)
        any_program.judge_subcommands(call, is_known_program=name in _KNOWN)
    outputs = [rules[name](call) for rules in _RULES if name in rules]
    if not outputs or name in _MAY_RUN_ARGUMENTS:
        any_program.judge_commands_within(call)
    any_program.judge_arguments(call)
    return next((output for output in outputs if output is not None), None)


def is_listed(call: Call) -> bool:
    """Whether the call is to a known program. `./git` does not count as git."""
    is_by_name = "/" not in call.words[0] or _SYSTEM_FOLDER.match(call.words[0])
    return bool(is_by_name) and (call.program in _KNOWN or call.program in everyday.PROGRAMS)
