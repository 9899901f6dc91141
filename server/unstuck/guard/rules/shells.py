"""Programs that run shell text, and the shell's own ways to print it."""

import re
from collections.abc import Sequence

from unstuck.guard.call import Call, Rule, Script
from unstuck.guard.path_names import BLANK_DEVICES
from unstuck.guard.scripts import ProjectFile
from unstuck.guard.shell.expansion import (
    DOWNLOADED,
    SOME_NUMBER,
    UNKNOWN,
    is_known,
    markers_in,
    shown,
)

SHELLS = "sh bash zsh dash ksh ash mksh fish csh tcsh rbash yash"
_OTHER_EXTENSION = re.compile(r"\.(?:py|[cm]?[jt]sx?|rb|pl|php|lua|[Rr]|jl|exs|swift|ps1|tcl)$")
_OTHER_LANGUAGE = re.compile(r"#!(?!.*sh\b)")


def run_file(call: Call, words: Sequence[str]) -> None:
    """Judges the script that `words` start."""
    path = words[0]
    written = call.content_of(path)
    is_piped_in = path.startswith(("-", "/dev/"))
    is_other = _OTHER_LANGUAGE.match(written or "") and DOWNLOADED not in (written or "")
    if written is not None and not is_other and (is_piped_in or not is_known(written)):
        if is_piped_in or written.strip(UNKNOWN):
            call.runs_script(written, words)
        return
    file = ProjectFile(call, path)
    if not _OTHER_EXTENSION.search(path) and file.text and not _OTHER_LANGUAGE.match(file.text):
        call.shell.run_file(
            call, Script(f"`{shown(file.name)}`", file.text, file.is_changed), words
        )
    elif is_other and written and (interpreter := written[2:].partition("\n")[0].split()):
        call.runs([*interpreter, path])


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
        run_file(call, call.args)


def _eval(call: Call) -> str:
    return call.runs_script(" ".join(call.args))


def _trap(call: Call) -> None:
    for script in call.operands()[:-1][:1]:
        call.runs_script(script)


def _alias(call: Call) -> None:
    if any("=" in arg for arg in call.args) or (call.program == "hash" and call.has("-p")):
        call.cannot_tell("changes what a command's name means")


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
            if path != "/dev/null":
                # The device's output has no end, so a new file is no harmless target either.
                call.shell.losses.lose_track()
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
