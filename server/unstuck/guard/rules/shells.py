"""Programs that run shell text, and the shell's own ways to print it."""

import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.path_names import BLANK_DEVICES
from unstuck.guard.shell.expansion import (
    DOWNLOADED,
    SOME_NUMBER,
    UNKNOWN,
    markers_in,
)

SHELLS = "sh bash zsh dash ksh ash mksh fish csh tcsh rbash yash"


def run_file(call: Call, path: str) -> None:
    """A script on disk is not judged, unless this same command line wrote it."""
    content = call.content_of(path)
    if content is None or not (content.strip(UNKNOWN) or path.startswith(("-", "/dev/"))):
        return
    if DOWNLOADED in content or not re.match(r"#!(?!.*sh\b)", content):
        call.runs_script(content, call.words)
    else:
        interpreter = content[2:].partition("\n")[0].split()
        call.runs([*interpreter, path] if interpreter else [])


def split(call: Call) -> tuple[Call, tuple[str, ...]]:
    """A shell's own options, and its operands."""
    valued = "-o -O --rcfile --init-file"
    call = call.with_words(re.sub(r"^\+(?=[a-zA-Z]+$)", "-", word) for word in call.words)
    return call.own_options(valued), call.after_options(valued)


def _shell(call: Call) -> str | None:
    options, operands = split(call)
    if options.has("-c --command"):
        script, *args = (*options.values("--command"), *operands) or (UNKNOWN,)
        return call.runs_script(script, args)
    if options.has("-n --version --help"):
        return None
    if operands and not options.has("-s"):
        call.runs(operands if "/" in operands[0] else (f"./{operands[0]}", *operands[1:]))
    elif call.stdin is not None:
        return call.runs_script(call.stdin)
    return None


def _source(call: Call) -> None:
    for path in call.args[:1]:
        # Loading the project's own variables shows them to nobody.
        if not call.shell.paths.in_project(path, call.cwd):
            call.reads(path)
        run_file(call, path)


def _eval(call: Call) -> str:
    return call.runs_script(" ".join(call.args))


def _trap(call: Call) -> None:
    for script in call.operands()[:-1][:1]:
        call.runs_script(script)


def _alias(call: Call) -> None:
    if any("=" in arg for arg in call.args) or (call.program == "hash" and call.has("-p")):
        call.hold("changes what a command's name means")


def _echo(call: Call) -> str:
    args = call.args
    while args and re.fullmatch(r"-[neE]+", args[0]):
        args = args[1:]
    return _printed(" ".join(args) + "\n")


def _printf(call: Call) -> str:
    template, *values = call.after_options("-v") or ("",)
    first, *pieces = re.split(r"%[-\d.]*[sdbq]", template)
    if not pieces:
        return _printed(template)
    if len(values) * len(template) > 20_000:
        return UNKNOWN + markers_in("".join(call.args))
    values += [""] * (-len(values) % len(pieces))
    text = ""
    for index, value in enumerate(values):
        position = index % len(pieces)
        text += ("" if position else first) + value + pieces[position]
    return _printed(text)


def _printed(text: str) -> str:
    """Shells differ on escapes, so text that has a numeric one is not known."""
    if re.search(r"\\[x0-7uUc]", text):
        return UNKNOWN + markers_in(text)
    return text.replace("\\n", "\n").replace("\\t", "\t")


def _cat(call: Call) -> str:
    def content(path: str) -> str:
        if path in BLANK_DEVICES:
            return ""
        is_own_pid = re.fullmatch(r"(?!/var/|/run/)[^*?]*pid", path)
        return call.content_of(path) or (SOME_NUMBER if is_own_pid else UNKNOWN)

    return "".join(map(content, call.operands() or ["-"]))


RULES: dict[str, Rule] = {
    SHELLS: _shell,
    "source .": _source,
    "eval": _eval,
    "trap": _trap,
    "alias hash": _alias,
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
}
