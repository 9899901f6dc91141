"""Programs that run another command, which is then judged as if it stood alone."""

import re
from functools import partial

from attrs import frozen

from unstuck.guard.call import Call, Rule
from unstuck.guard.rules import variables
from unstuck.guard.shell.expansion import ENVIRONMENT
from unstuck.guard.tables import by_name, names


@frozen
class Wrapper:
    valued: str = ""
    """The wrapper's own flags that take a value."""
    skips: int = 0
    """How many operands of the wrapper's own come before the command."""
    script: str = ""
    """The wrapper's flags whose value is shell text."""
    chdir: str = ""


_NODE = Wrapper(
    "-p --package -w --workspace --filter -F -C --dir --prefix --cwd --registry",
    script="-c --call",
    chdir="-C --dir --prefix --cwd",
)
_PYTHON = Wrapper(
    """--with --from --python -p --extra --group --package --project --directory --env-file --spec
    --with-requirements --index -n --name -e -C""",
    chdir="--directory -C",
)

WRAPPERS = {
    """! builtin nohup setsid busybox toybox unbuffer chronic caffeinate noglob nocorrect eatmydata
    valgrind catchsegv proxychains proxychains4 torsocks corepack cross-env arch""": Wrapper(),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f --format -o --output"),
    "nice ionice": Wrapper("-n --adjustment -c --class"),
    "stdbuf": Wrapper("-i -o -e"),
    "timeout gtimeout": Wrapper("-s --signal -k --kill-after", skips=1),
    "taskset chrt faketime chroot": Wrapper(skips=1),
    "flock": Wrapper("-w --timeout -E", skips=1, script="-c --command"),
    "strace ltrace": Wrapper("-e -o -p -s -P"),
    "xvfb-run": Wrapper("-s --server-args -n -e -f"),
    "dotenv env-cmd": Wrapper("-e -f -c -v"),
    "sshpass": Wrapper("-p -f"),
    "fakeroot unshare firejail prlimit setarch numactl cpulimit entr": Wrapper(),
    "script": Wrapper(skips=1, script="-c --command"),
    "nix-shell": Wrapper("-p", skips=99, script="--run --command"),
    "nodemon watchfiles": Wrapper(skips=99, script="-x --exec"),
    "npx pnpx bunx": _NODE,
    "uvx": _PYTHON,
}
RUNNERS = {
    "npm": ("exec x", _NODE),
    "pnpm yarn bun": ("exec dlx x", _NODE),
    "uv poetry pipenv pdm hatch rye pipx conda mamba micromamba pixi": ("run", _PYTHON),
    "bundle composer asdf rbenv pyenv volta fnm stack cabal opam lerna": ("exec run", Wrapper()),
    "mise direnv aws-vault nvm rustup": ("exec x run", Wrapper(skips=1)),
    "doppler op infisical railway heroku devbox dotenvx": ("run", Wrapper("-a --app")),
    "perf coverage": ("stat record run", Wrapper("-e -o --source --rcfile")),
}
"""Programs that run a command after one of these subcommands."""

_RUNNERS = by_name(RUNNERS)
_RUN_ELSEWHERE = names("chroot unshare firejail heroku lerna pnpm yarn")


def _unwrap(wrapper: Wrapper, call: Call) -> str | None:
    valued = f"{wrapper.valued} {wrapper.script}"
    command = call.after_options(valued)[wrapper.skips :]
    options = call if wrapper.skips else call.own_options(valued)
    inner = call.inside(*options.values(wrapper.chdir))
    if call.program in _RUN_ELSEWHERE or options.has("-w --workspace --workspaces --filter -F -r"):
        inner = inner.elsewhere()
    for script in options.values(wrapper.script):
        inner.runs_script(script)
    return _run(inner, command[1:] if command[:1] == ("--",) else command)


def _run(call: Call, command: tuple[str, ...]) -> str | None:
    while command and (assignment := re.match(r"(\w+)\+?=(.*)", command[0], re.DOTALL)):
        variables.judge_assignment(call, *assignment.groups())
        command = command[1:]
    if command and re.match(r"https?://|github:", command[0]):
        call.hold("downloads code and runs it")
    return call.runs(command) if command else None


def _runner(call: Call) -> str | None:
    subcommands, wrapper = _RUNNERS[call.program]
    inner = call.inside(*call.own_options(wrapper.valued).values(wrapper.chdir))
    first, *rest = call.after_options(wrapper.valued) or ("",)
    if first in subcommands.split():
        return _unwrap(wrapper, inner.with_words((call.words[0], *rest)))
    if first in ("tool", "workspace"):
        return inner.elsewhere().runs((call.words[0], *rest[first == "workspace" :]))
    # These runners also run a package's program by its bare name.
    if call.program in ("yarn", "pnpm", "bun") and first not in ("rm", "install", "link", "unlink"):
        command = rest if first == "run" else [first, *rest]
        if command and command[0] in _PACKAGE_PROGRAMS:
            return inner.runs(command)
    return None


def _env(call: Call) -> str | None:
    valued = "-u --unset -C --chdir -S --split-string"
    options = call.own_options(valued)
    command = call.after_options(valued)
    inner = call.inside(*options.values("-C --chdir"))
    if scripts := options.values("-S --split-string"):
        return inner.runs_script(" ".join((*scripts, *command)))
    return _run(inner, command[1:] if command[:1] == ("-",) else command) or ENVIRONMENT


def _command(call: Call) -> str | None:
    return None if call.own_options().has("-v -V") else _run(call, call.after_options())


def _joined_script(call: Call) -> None:
    call.runs_script(" ".join(call.after_options("-n --interval -e --exts -w --watch")))


def _each_a_script(call: Call) -> None:
    valued = "-w --warmup -r --runs -n --names --export-json -p --prepare --cleanup -c"
    for script in call.operands(valued) + call.values("--prepare --cleanup --setup"):
        call.runs_script(script)


def _multiplexer(call: Call) -> None:
    call, valued = call.elsewhere(), "-s -n -t -c -x -y -L -S -f -e"
    if call.program == "screen":
        command = call.after_options(valued)
    else:
        name, *rest = call.after_options(valued) or ("",)
        starts = name.startswith(("new", "split", "respawn", "run"))
        command = call.with_words((name, *rest)).after_options(valued) if starts else ()
    if len(command) == 1:
        call.runs_script(command[0])
    else:
        call.runs(command)


def _cmake(call: Call) -> None:
    match call.args:
        case ("-E", "remove_directory", *paths):
            call.deletes(*paths, recursive=True)
        case ("-E", "remove", *rest):
            call.runs(("rm", *rest))
        case ("-E", *command):
            call.runs(command)


_PACKAGE_PROGRAMS = names(
    """rimraf del del-cli shx prisma knex sequelize typeorm drizzle-kit supabase wrangler vercel
    netlify firebase serverless sls cdk sst lerna changeset semantic-release vsce node tsx sh bash
    gh-pages kill-port""",
)

RULES: dict[str, Rule] = {
    **{programs: partial(_unwrap, wrapper) for programs, wrapper in WRAPPERS.items()},
    " ".join(RUNNERS): _runner,
    "env": _env,
    "command shx": _command,
    "watch watchexec": _joined_script,
    "concurrently hyperfine": _each_a_script,
    "tmux screen": _multiplexer,
    "cmake": _cmake,
}
