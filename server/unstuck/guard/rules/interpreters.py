"""Finds the code that an interpreter is given on its command line or its input."""

import re
from functools import partial

from attrs import frozen

from unstuck.guard.call import Call, Rule
from unstuck.guard.rules.code import judge_code
from unstuck.guard.shell.expansion import DOWNLOADED, UNKNOWN


@frozen
class Interpreter:
    code: str
    """The interpreter's flags whose value is code."""
    valued: str = ""


INTERPRETERS = {
    "python pypy ipython py": Interpreter("-c", "-m -W -X"),
    "node nodejs tsx ts-node bun deno zx": Interpreter(
        "-e --eval -p --print", "-r --require --import --loader"
    ),
    "ruby jruby": Interpreter("-e", "-r -I"),
    "perl": Interpreter("-e -E", "-I"),
    "php": Interpreter("-r", "-d -S -t"),
    "lua luajit rscript julia groovy elixir swift tclsh expect": Interpreter("-e --eval -c"),
    "pwsh powershell": Interpreter("-c -Command -command"),
}


def _interpret(interpreter: Interpreter, call: Call) -> str | None:
    if call.program == "deno" and call.args[:1] in (("eval",), ("run",)):
        call = call.with_words((call.words[0], *["-e"] * (call.args[0] == "eval"), *call.args[1:]))
    valued = f"{interpreter.code} {interpreter.valued}"
    if module := module_of(call):
        return call.runs(module)
    options, operands = call.own_options(valued), call.after_options(valued)
    codes = [code for code in options.values(interpreter.code) if code not in ("e", "-e")]
    if call.program in ("perl", "ruby") and any(re.match(r"-[\dplnaw]*i", a) for a in options.args):
        call.writes(*operands)
    if any(arg.lower() in ("-enc", "-encodedcommand") for arg in call.args):
        call.hold("runs code that can't be read first")
    for code in codes:
        judge_code(call, code, operands)
    lacks_its_value = call.args[-1:] and call.args[-1] in valued.split()
    if not codes and not lacks_its_value:
        _run_file(call, operands or ("-",))
    return None


def module_of(call: Call) -> tuple[str, ...]:
    """`python -m pip` is `pip`."""
    for index, arg in enumerate(call.args if call.program.startswith("py") else ()):
        if arg == "-c" or not (arg.startswith("-") or call.words[index] in ("-W", "-X")):
            break
        if found := re.fullmatch(r"-[uBIEsS]*m(.*)", arg):
            module, *args = (*filter(None, [found[1]]), *call.args[index + 1 :]) or ("true",)
            return (module if module == "http.server" else module.partition(".")[0], *args)
    return ()


def _run_file(call: Call, words: tuple[str, ...]) -> None:
    path = words[0]
    content = call.content_of(path)
    if re.match(r"https?://", path):
        content = DOWNLOADED
    if content is not None and (content.strip(UNKNOWN) or path == "-"):
        judge_code(call, content, words[1:])
    elif path != "-" and call.program != "bun":
        # A script's name and arguments still say something, as in `manage.py flush`.
        call.runs(words)


def _run_binary(call: Call) -> None:
    if any(DOWNLOADED in (call.content_of(path) or "") for path in call.operands()[:2]):
        call.hold("runs downloaded code that can't be read first")


def _framework_shell(call: Call) -> None:
    if call.args[:1] in (
        ("shell",),
        ("shell_plus",),
        ("runner",),
        ("r",),
        ("tinker",),
        ("dbshell",),
    ):
        for code in (*call.operands()[1:], *call.values("--command --execute"), call.stdin or ""):
            judge_code(call, code, ())


RULES: dict[str, Rule] = {
    **{programs: partial(_interpret, each) for programs, each in INTERPRETERS.items()},
    "iex invoke-expression": lambda call: judge_code(call, call.stdin or UNKNOWN, ()),
    "java dotnet mono wine open go": _run_binary,
    "manage.py django-admin rails artisan flask": _framework_shell,
}
