"""For a CLI that `bwrap`, `nono` or `srt` confines: lets its hooks out, and confines its checks.

A hook that can't reach the server denies every call. So the sandbox is given the hook's own files,
and where that can't be done, the CLI starts without hooks.
"""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from unstuck.adapters.cli_settings import setting
from unstuck.adapters.usage import PLUGIN_LOG
from unstuck.agents.starting.conversations import expanded, folder_and_env
from unstuck.agents.starting.launch import Launch
from unstuck.process import hook_program
from unstuck.profiles.launch import Sandbox, find_programs
from unstuck.profiles.script import Word

_BINDS = ("--bind", "--ro-bind", "--dev-bind")


def confinement_of(launch: Launch) -> str:
    """The start of a shell line that confines a program as the agent is. Empty if it is not."""
    found = (each.setup.sandbox for each in find_programs(launch.request.command))
    if not (innermost := next(filter(None, found), None)):
        return ""
    words: list[str] = []
    sandbox: Sandbox | None = innermost
    while sandbox:
        runner = ["npx"] if "@" in sandbox.program.text.partition("/")[0] else []
        options = (word.source for option in sandbox.options for word in option)
        words[:0] = [*runner, sandbox.program.source, *options, "--"]
        setup, sandbox = sandbox.setup, sandbox.setup.sandbox
    folder, env = folder_and_env(setup, launch.cwd, launch.env)
    variables = (f"export {name}={shlex.quote(env[name])} &&" for name in dict(setup.variables))
    return " ".join((f"cd {shlex.quote(str(folder))} &&", *variables, *words))


def opened_to_hooks(
    sandbox: Sandbox, folder: Path, variables: Mapping[str, str], cwd: str, env: Mapping[str, str]
) -> list[Word]:
    """The whole command. Raises ValueError if the sandbox would cut the hooks off.

    `folder` and `variables` are the hooks' own.
    """
    start, env = folder_and_env(sandbox.setup, cwd, env)
    options = [[expanded(word.text, env) for word in option] for option in sandbox.options]
    python = dict.fromkeys(map(Path, (sys.base_prefix, sys.prefix)))
    needed = (*python, Path(hook_program.__file__).parent, folder)
    log = str(folder / PLUGIN_LOG)
    added: dict[int, list[str]] = {}
    """Words for the sandbox, by how many of its own options go before them."""
    if sandbox.name == "srt":
        _require_sockets(options, folder, start, env)
    elif sandbox.name == "nono":
        added[len(options)] = [word for path in needed for word in ("--read", str(path))]
        added[len(options)] += ["--allow-file", log]
    else:
        for path in needed:
            if (at := _hidden_after(options, path, start)) is not None:
                added.setdefault(at, []).extend(("--ro-bind", str(path), str(path)))
        added.setdefault(len(options), []).extend(("--bind-try", log, log))
        for pair in variables.items() if ["--clearenv"] in options else ():
            added.setdefault(len(options), []).extend(("--setenv", *pair))
    words: list[Word] = []
    for at, option in enumerate((*sandbox.options, ())):
        words += [*map(Word.literal, added.get(at, ())), *option]
    assert sandbox.rewrite
    return sandbox.rewrite(words)


def _hidden_after(options: Sequence[Sequence[str]], path: Path, cwd: Path) -> int | None:
    """How many of bubblewrap's options it takes to hide the path for good. None if it shows."""
    for at in range(len(options), 0, -1):
        flag, *values = options[at - 1]
        is_bind = flag.removesuffix("-try") in _BINDS
        if (is_bind or flag == "--tmpfs") and path.is_relative_to(values[-1]):
            shows = is_bind and os.path.realpath(cwd / values[0]) == os.path.realpath(values[1])
            return None if shows else at
    return 0


def _require_sockets(
    options: Sequence[Sequence[str]], folder: Path, cwd: Path, env: Mapping[str, str]
) -> None:
    """Opening every socket would loosen the sandbox, so only the user's own settings may."""
    words = [part for option in options for word in option for part in word.split("=", 1)]
    named = [value for flag, value in pairwise(words) if flag in ("-s", "--settings")]
    file = cwd / (named[-1] if named else expanded("~/.srt-settings.json", env))
    is_open = setting([file], "network", "allowAllUnixSockets") is True
    listed = setting([file], "network", "allowUnixSockets")
    if sys.platform == "darwin" and isinstance(listed, list):
        is_open |= any(folder.is_relative_to(expanded(str(each), env)) for each in listed)
    if not is_open and setting([file], "network", "allowedDomains") is not None:
        raise ValueError(f"`srt` blocks their socket, unless {file} sets `allowAllUnixSockets`")
