"""Programs that search, edit, format and compile text."""

import posixpath
import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import ENVIRONMENT, SECRET_WORD
from unstuck.guard.tables import names

SEARCHERS = names("grep egrep fgrep zgrep rg ag ack")

_SEARCH_VALUED = """-e --regexp -f --file -A -B -C -m -g --glob -t --type -T --include --exclude
    --exclude-dir --max-count --context --iglob --max-depth"""
_SED_FILE = re.compile(r"(?:^|[;{\n/\d$]) ?[gpI]{0,3}([wWrR]) +(\S+)")
_SED_RUNS = re.compile(r"(?:^|[;{\n]) ?[\d$,]{0,20}e(?:\s|$)|^s(\W)(?=.*\1[gpI]{0,3}e[gpI]{0,3}$)")
_AWK_RUNS = re.compile(
    r'system\s*\(\s*(?:"([^"]*)"\s*\))?|(?<!\|)\|\s*"([^"]*)"|"([^"]*)"\s*\|\s*getline'
)


def _search(call: Call) -> str | None:
    operands = call.operands(_SEARCH_VALUED)
    patterns = call.values("-e --regexp")
    if not patterns and not call.has("-f --file --files"):
        patterns, operands = operands[:1], operands[1:]
    call.reads(*operands)
    if any(map(SECRET_WORD.search, patterns)):
        if ENVIRONMENT in (call.stdin or ""):
            call.hold("picks credentials out of the environment")
        call.reads_tree(*operands)
    for script in call.values("--pre"):
        call.runs_script(script)
    if call.has("-l --files-with-matches --files") and call.stdin is None:
        return "".join(posixpath.join(root, "**/*\n") for root in operands or ["."])
    return None


def _sed(call: Call) -> None:
    operands = [operand for operand in call.operands("-e --expression -f --file") if operand]
    scripts = call.values("-e --expression")
    if not scripts and not call.has("-f --file"):
        scripts, operands = operands[:1], operands[1:]
    call.reads(*operands)
    if any(re.match(r"-[nErsuz]*[iI]|--in-place", arg) for arg in call.args):
        call.writes(*operands)
        for path in operands if {"d", "1,$d"} & set(scripts) else ():
            call.empties(path)
    for script in scripts:
        if _SED_RUNS.search(script):
            call.hold("runs a command from its script")
        for command, path in _SED_FILE.findall(script):
            (call.writes if command in "wW" else call.reads)(path)


def _awk(call: Call) -> None:
    operands = call.operands("-F -v -f -i")
    program, *paths = ["", *operands] if call.has("-f") else operands or [""]
    call.reads(*paths)
    if "inplace" in call.args:
        call.writes(*paths)
    call.writes(*re.findall(r'print[^;}>]{0,200}>>?\s*"([^"]+)"', program))
    for found in _AWK_RUNS.finditer(program):
        script = found[1] or found[2] or found[3]
        if found[0].startswith("system") and not script:
            call.cannot_tell("runs a command that is computed")
        elif script and re.match(r"[.~]*/\w|[^\W\d]", script):
            call.runs_script(script)


def _query(call: Call) -> None:
    paths = [path for path in call.operands("--arg --argjson")[1:] if path != ".env"]
    call.reads(*(path for path in paths if not re.match(r"\.[\w\[]+\.", path)))
    if call.program == "yq" and call.has("-i --inplace"):
        call.writes(*paths[-1:])


def _rewrite(call: Call) -> None:
    """Formatters and editors change the files that they are given."""
    if not call.has("--check --diff -R --version"):
        call.writes(*call.operands("--config -c --cmd --ignore-path --plugin --rulesdir"))
    for script in re.findall(r"(?:^|[+:|]) ?(?:silent ?)?!(.+)", "\n".join(call.args), re.M):
        if call.program in ("vi", "vim", "nvim", "ex"):
            call.runs_script(script)


def _replace(call: Call) -> None:
    call.writes(*call.operands()[2:])


def _patch(call: Call) -> None:
    call.inside(*call.values("-d --directory")).writes(".", *call.operands("-p -i -d")[:1])


def _apply_patch(call: Call) -> None:
    patch = "\n".join((*call.args, call.stdin or ""))
    for does, path in re.findall(r"^\*\*\* (\w+ File|Move to): (.+)", patch, re.MULTILINE):
        (call.writes if does == "Update File" else call.replaces)(path)


def _write_output(call: Call) -> None:
    call.replaces(*call.values("-o -out"))


def _compile(call: Call) -> None:
    """A name with no ending is the program's last build, which may be too large to save."""
    for path in call.values("-o"):
        (call.replaces if posixpath.splitext(path)[1] else call.writes)(path)


def _record(call: Call) -> None:
    call.writes(*call.operands("-c --command")[:1])


def _write_last(call: Call) -> None:
    call.replaces(*call.operands("-f -s -w -l -b -n -c")[1:][-1:])


RULES: dict[str, Rule] = {
    " ".join(SEARCHERS): _search,
    "sed gsed": _sed,
    "awk gawk mawk": _awk,
    "jq yq": _query,
    """prettier eslint biome black ruff isort autopep8 yapf gofmt goimports rustfmt clang-format
    rubocop shfmt stylelint vi vim nvim ex ed nano emacs rename""": _rewrite,
    "script": _record,
    "sd": _replace,
    "patch": _patch,
    "apply_patch": _apply_patch,
    "sort shuf pandoc openssl iconv base64": _write_output,
    "gcc g++ cc c++ clang clang++ go rustc": _compile,
    "uniq xxd split ffmpeg convert magick": _write_last,
}
