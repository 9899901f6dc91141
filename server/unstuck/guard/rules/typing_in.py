"""Programs that take commands from their terminal, where no hook reports what an agent types."""

import re

from unstuck.guard.call import Call
from unstuck.guard.clis import KNOWN_CLIS
from unstuck.guard.rules import any_program, databases, dispatch, interpreters, network, shells
from unstuck.guard.rules.usages import Usages
from unstuck.guard.tables import by_name, names

_TERMINALS = names("- /dev/stdin /dev/tty /dev/fd/0 /proc/self/fd/0")

_ALWAYS = Usages(
    {
        "opens a prompt": """
            irb|pry|bpython|ptpython|pdb|ipdb|pudb|asyncio|idle|ghci|ghcid|jshell|erl|iex|utop|psysh
                |nu|xonsh|elvish|ranger|nnn|vifm|sftp|ftp|lftp|telnet|rlwrap
                |pdb3|groovysh|mc|lazygit|tig
            gdb|lldb !-batch|--batch|-b
            vi|vim|nvim|view|ex|ed|nano|emacs|less|more|most !--batch|--headless
            git add|commit|reset|restore|checkout -p|--patch|--interactive
            git add -i|-e|--edit
            git mergetool|difftool
            dlv debug|test|exec|attach
            node inspect
            dotnet fsi|repl
            bundle console
            npm explore
            pytest --pdb|--trace
            php -a|--interactive
            docker|podman|nerdctl|finch|kubectl|oc ... attach
            docker|podman|nerdctl|finch|kubectl|oc run -i|--interactive -t|--tty !-d|--detach
            tmux attach*|a
            tmux new* !-d
            screen !-d|-ls|-list|-X
            script !-c|--command
            nix-shell !--run|--command
            nix develop|shell|repl !-c|--command
        """
    }
)
_PAGES = Usages(
    {
        "opens a pager, which runs commands": """
            man !-P|--pager|-k|-f|-w|--path|--where
            info|perldoc !-o|--output|-T|-l
        """
    }
)
_OPENS_A_PROMPT = names(
    f"shell dbshell shell_plus console dbconsole repl tinker ssh {shells.SHELLS}"
)
_PROMPT_WHEN_BARE = names(
    """r octave sbcl guile racket ocaml scala clj clojure kotlin sbt wish gnuplot dc zellij npx
    unshare fakeroot firejail"""
)
_AGENTS = frozenset(program.lower() for cli in KNOWN_CLIS for program in cli.programs)
_ENVIRONMENTS = names(
    "poetry pipenv pdm hatch pixi devbox mise cabal stack vagrant heroku railway adb"
)
_ONLY_NAMES_A_SHELL = re.compile(r"(?:install|add|i|init|hook|.*completions?)$")
_STAYS_OPEN = re.compile(r"-[qubBIEsS]*i[qubBIEsSc]*|--interactive|-NoExit")
_PROMPT_IN_CODE = re.compile(r"\b(?:interact|breakpoint|set_trace|embed|repl\W*start)\(|\.irb\b")
_ONLY_SHOW = "-V -v -h -m -i -S --ini --test --run"
_INTERPRETERS = by_name(interpreters.INTERPRETERS)


def takes_commands(call: Call, *, is_piped_on: bool) -> bool:
    if _PAGES.find(call) and call.operands():
        return not is_piped_on
    return call.stdin is None and not any_program.only_shows(call) and _has_a_prompt(call)


def _has_a_prompt(call: Call) -> bool:
    name = call.program
    if name in shells.SHELLS.split():
        options, operands = shells.split(call)
        if options.has("-c --command -n"):
            return False
        return options.has("-s") or not operands or operands[0] in _TERMINALS
    if name in ("source", "."):
        return any(path in _TERMINALS for path in call.args[:1])
    if name in _INTERPRETERS:
        return bool(_ALWAYS.find(call)) or _is_a_repl(call, _INTERPRETERS[name])
    if name in databases.CLIENTS.split():
        return not _has_statements(call)
    if (name in ("tmux", *_AGENTS) and not call.args) or call.words == ("npm", "exec"):
        return True
    if name == "ssh":
        has_no_prompt = _without_values(call, "oilpFJ").has("-V -G -N -T")
        return not network.remote_command(call) and not has_no_prompt
    if name in _PROMPT_WHEN_BARE and not call.operands() and not call.has("-v -V -c -e"):
        return True
    runs_tasks = name in (*any_program.TASK_RUNNERS, *_ENVIRONMENTS) or not dispatch.is_listed(call)
    return bool(_ALWAYS.find(call)) or (runs_tasks and _names_a_prompt(call))


def _is_a_repl(call: Call, interpreter: interpreters.Interpreter) -> bool:
    valued = f"{interpreter.code} {interpreter.valued}"
    options, operands = call.own_options(valued), call.after_options(valued)
    if any(map(_STAYS_OPEN.fullmatch, options.args)) and call.program not in (
        "perl",
        "ruby",
        "php",
    ):
        return True
    if call.program == "perl" and "-d" in options.args:
        return True
    if module := interpreters.module_of(call):
        return module == ("code",)
    if codes := options.values(interpreter.code):
        return any(code == "-" or _PROMPT_IN_CODE.search(code) for code in codes)
    if operands:
        return operands[0] in (*_TERMINALS, "repl")
    shows = "-V -h" if call.program.startswith(("py", "ipy")) else _ONLY_SHOW
    return not options.has(shows)


def _has_statements(call: Call) -> bool:
    if call.program in ("sqlite", "sqlite3", "duckdb"):
        # These clients' long options have one dash, so `-csv` is not `-c`.
        runs_and_ends = {"-version", "-c"}.intersection(call.args)
        return len(call.operands("-cmd -init -separator -nullvalue")) > 1 or bool(runs_and_ends)
    if call.program in ("redis-cli", "valkey-cli"):
        return bool(call.operands("-h -p -n -a -u -s --user --pass")) or call.has("--scan")
    if call.program in ("psql", "pgcli"):
        return _without_values(call, "UdhpvPF").has("-c --command -f --file -l --list -V")
    return _without_values(call, "uphPDSd").has("-e --execute --eval --file --query -Q -V")


def _without_values(call: Call, letters: str) -> Call:
    """A value that is joined to its flag, as in `-hlocalhost`, is no cluster of flags."""
    return call.with_words(
        re.sub(rf"(?s)^(-\w*?[{letters}]).*", r"\1", each) for each in call.words
    )


def _names_a_prompt(call: Call) -> bool:
    """Whether the words open a prompt, as `rails console`, `poetry shell` or `wrapper bash` do."""
    operands = call.operands()
    if call.program in ("rails", "rake") and operands[:1] in (["c"], ["db"]):
        return True
    if call.has("-c --command --execute") or any(map(_ONLY_NAMES_A_SHELL.match, operands[:1])):
        return False
    return 0 < len(operands) <= 2 and operands[-1] in _OPENS_A_PROMPT
