"""Reads an inline script in Python, JavaScript, Ruby, Perl or the like.

There is no parser for each language. String literals are set aside, the rest is searched for the
calls that delete, write or run something, and their literals are judged as paths or commands.
"""

import re
from collections.abc import Iterator, Sequence

from unstuck.guard.call import Call
from unstuck.guard.rules import databases
from unstuck.guard.shell.expansion import (
    DOWNLOADED,
    MARKERS,
    SECRET_NAME,
    UNKNOWN,
    shown,
)

DELETES_TREES = r"""rmtree | removedirs | remove_tree | remove_dir\w* | remove_entry\w* | rm_rf?
    | rimraf\w* | emptyDir\w* | deleteDir\w* | send2trash | Remove-Item"""
DELETES = r"""unlink(?:Sync)? | rm(?:dir)?(?:Sync)? | rm_f | removeSync
    | (?:os|Deno|fs|fse)\.remove | remove(?<=\x00\)\.remove) | (?:File|Dir)\.delete"""
WRITES = r"""write_text | write_bytes | (?:write|append)(?:Text)?File(?:Sync)? | createWriteStream
    | file_put_contents | (?:File|IO|Bun)\.write | rename(?:Sync)?(?!\(\w+=) | os\.replace
    | shutil\.(?:move|copy\w*|\w+_archive)
    | (?:copyFile|cp|symlink|chmod|truncate|mkdir)(?:Sync)? | makedirs | FileUtils\.\w+ | to_csv
    | f?open(?=\b[^\n;]{0,200}?WRITE_MODE)"""
RUNS = r"""(?<!platform\.)system | popen\w* | Popen | exec(?:File)?Sync | execFile | spawn\w*
    | exec[lv]p?e? | subprocess\.\w+ | check_output | check_call | get(?:status)?output
    | shell_exec | passthru
    | Deno\.(?:Command|run) | os\.execute | (?<![\w.])exec(?=\s*\(?\s*LITERAL)"""
_COMPUTED = "runs code that is computed"
HELD = {
    "kills processes or changes privileges": r"""
        (?:os|process|Process)\.(?:kill|killpg|set[e]?uid|l?chown|fork) | process_iter
        | Stop-(?:Process|Computer|Service) | Format-Volume | Restart-Computer""",
    _COMPUTED: r"""
        (?<![\w.])(?:eval|exec)[\s(](?!\s*LITERAL)\s*[\w$]+ | new\s+Function | runIn\w*Context
        | Invoke-Expression | iex | pty\.spawn | dup2 | getattr\s*\(\s*(?:os|shutil|__import__)""",
    "destroys data": r"""
        delete(?<=\)\.delete)(?=\(\)) | objects\.delete | object_versions\.delete
        | (?:delete|destroy|drop)_all | ::truncate | (?:requests|httpx|axios)\.delete
        | (?:delete|terminate)_(?:bucket|object|instance|table|db)s?""",
}

_LITERAL = re.compile(
    r"""'''.*?''' | \"\"\".*?\"\"\" | (?<!\\)(?: '(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" )
    | `[^`]*`""",
    re.DOTALL | re.VERBOSE,
)
_NAMED_IN_QUOTES = re.compile(
    r"""\[['"](\w+)['"]\](?=\()|(?:(?<=_map\()|(?<=_func\())['"](\w+)['"]"""
)
_SLOT = re.compile(r"\0(\d+)\0")
_WRITE_MODE = re.compile(r"[wax][bt+]{0,2}|r[b]?\+b?|>>?.*")
_KEEPS_CONTENT = re.compile(r"append|chmod|mkdir|makedirs|symlink|touch|_archive")
_HAS_A_SOURCE = re.compile(r"rename|replace|move|copy|\b(?:cp|mv)")
_FRESH_FOLDER = re.compile(r" *[\w.]*mkdtemp(?:Sync)?\((?:[^()]|\([^()]*(?:\(\))?[^()]*\))*\) *")
_NAMES_HOME = re.compile(r"\bhome(?:dir)?\b|expanduser")
_SENDS = re.compile(r"\b(?:requests|httpx|urllib|urlopen|fetch|axios|socket|https?\.request)\b")
_QUERIES = re.compile(r"\b(?:exec(?:ute\w*)?|query|run|sql|raw|prepare|do|\$executeRaw\w*)\s*\(")


def judge_code(call: Call, source: str, args: Sequence[str]) -> None:
    if DOWNLOADED in source or source.strip()[:1] in tuple(MARKERS):
        hold = call.hold if DOWNLOADED in source else call.cannot_tell
        hold("runs code that can't be read first", call.words[0])
        return
    call.shell.budget.spend(len(source) // 4 + source.count("(") * 12)
    code = _Code(source, call.shell.paths.place.home, args)
    for does, pattern in _HELD.items():
        if found := pattern.search(code.text):
            hold = call.cannot_tell if does == _COMPUTED else call.hold
            hold(f"{does} (`{shown(found[0])}`)", call.words[0])
    _judge_deletes(call, code)
    _judge_commands(call.elsewhere(), code)
    _judge_data(call, code)
    for use in code.uses(_WRITES):
        call.writes(*code.paths(use))
        if not (_KEEPS_CONTENT.search(use) or {"a", "ab", "a+", "r+"} & set(code.literals_in(use))):
            call.replaces(
                *code.paths(use)[-1:] if _HAS_A_SOURCE.search(use) else code.paths(use)[:1]
            )
        if re.search(r"(?i)rename|replace|move|mv|link", use):
            call.shell.losses.lose_track()
        if use.startswith("open") and not re.search(r"write|dump|print|save|copy|puts", code.text):
            for path in code.paths(use)[:1]:
                call.empties(path)


class _Code:
    """A script in which each string literal is replaced by its number."""

    def __init__(self, source: str, home: str, args: Sequence[str]) -> None:
        self.literals: list[str] = []
        self.backticked: list[str] = []
        self.args = args
        self.home = home
        self.text = _LITERAL.sub(self._set_aside, _NAMED_IN_QUOTES.sub(r".\1\2", source))
        self._assigned = dict(re.findall(r"\b(\w+) ?= ?([^=\n;][^\n;]*)", self.text))

    def uses(self, pattern: re.Pattern[str]) -> Iterator[str]:
        """For each match, its statement from the receiver to the end of the arguments."""
        for found in pattern.finditer(self.text):
            before = self.text[max(0, found.start() - 120) : found.start()]
            receiver = re.split(r"[\n;:={]|require\([^)]*\)|__import__\([^)]*\)", before)[-1]
            start = receiver if receiver.endswith(".") else ""
            yield start + found[0] + _arguments(self.text[found.end() : found.end() + 400])

    def literals_in(self, use: str) -> list[str]:
        """Looks through the variables that the script sets."""
        return [self.literals[int(number)] for number in _SLOT.findall(self._expanded(use))]

    def paths(self, use: str) -> list[str]:
        """The literals that name a place, leaving out the content that is written."""
        if re.search(r"write_(?:text|bytes)", use):
            use = use.partition("write_")[0]
        elif re.search(r"(?i)write|append|put_contents", use):
            use = re.sub(r",[^,]*$", "", use)
        found = [each.lstrip("> ") for each in self.literals_in(use) if "\n" not in each]
        if _NAMES_HOME.search(self._expanded(use)) or "HOME" in found + re.findall(r"\w+", use):
            return [f"{self.home}/{path.lstrip('~/')}" for path in found[::-1] or [""]]
        return found + list(self.args if re.search(r"(?i)argv", use) else ())

    def takes_a_fresh_folder(self, use: str) -> bool:
        """Whether its first argument is a variable that only ever holds a new temporary folder."""
        if not (name := re.fullmatch(r"[^(]*\((\w+)(?:,[^(]*)?\)", use)):
            return False
        settings = re.findall(rf"\b{name[1]}\b(?: ?[+/]?=(?!=)| in | of )([^\n;]*)", self.text)
        moves = re.search(r"(?i)rename|move|replace\b", self.text)
        return bool(settings) and all(map(_FRESH_FOLDER.fullmatch, settings)) and not moves

    def _expanded(self, use: str) -> str:
        return re.sub(r"(?<![.\0])\b[A-Za-z_]\w*", lambda n: self._assigned.get(n[0], n[0]), use)

    def _set_aside(self, found: re.Match[str]) -> str:
        text = found[0][3:-3] if found[0][:3] in ("'''", '"""') else found[0][1:-1]
        self.literals.append(re.sub(r"""\\(['"])""", r"\1", text))
        if found[0][0] == "`":
            self.backticked.append(text)
        return f"\0{len(self.literals) - 1}\0" + "\1" * bool(_WRITE_MODE.fullmatch(text))


def _arguments(after: str) -> str:
    """The call's arguments. Empty if the function is only named, as when it is aliased."""
    if not re.match(r"\(| [\0$@\w]", after):
        return ""
    depth = 0
    for index, character in enumerate(after):
        depth += (character == "(") - (character == ")")
        if depth < 0 or (not depth and character in ");\n"):
            return after[: index + 1]
    return after


def _judge_deletes(call: Call, code: _Code) -> None:
    for pattern in (_DELETES_TREES, _DELETES):
        for use in code.uses(pattern):
            if code.takes_a_fresh_folder(use):
                continue
            is_tree = pattern is _DELETES_TREES or "recursive" in use or "fs-extra" in code.literals
            # Only a name that is written out in the call is known to be the whole name.
            is_spelt_out = re.search(r"[( ]\s*\0\d+\0\x01?\s*(?:[,);\n]|$)", use)
            is_listing = re.search(r"glob|walk|listdir|iterdir|readdir|Dir\[", code.text)
            paths = code.paths(use) if is_spelt_out and not is_listing else []
            is_whole = (
                re.fullmatch(r" *[\w.]+\(\0\d+\0(?:,[^(]*)?\)", use) and "chdir" not in code.text
            )
            judged = call if is_whole else call.elsewhere()
            judged.deletes(*paths or [f"./{UNKNOWN}"], recursive=is_tree)


def _judge_commands(call: Call, code: _Code) -> None:
    scripts = list(code.backticked) if call.program in ("ruby", "perl", "php", "zx", "bun") else []
    runs_by_bare_name = re.search(r"from subprocess|import subprocess as", code.text)
    uses = [*code.uses(_RUNS), *(code.uses(_BARE_RUNS) if runs_by_bare_name else ())]
    if "child_process" in "".join(code.literals):
        uses += code.uses(_METHOD_RUNS)
    for use in uses:
        words = code.literals_in(re.split(r"\b\w+ ?=|\{", use)[0])
        if re.search(r"PIPE|DEVNULL|STDOUT|Error|Expired", use.partition("(")[0]):
            continue
        if "sys.executable" in use or "execPath" in use:
            words = [call.words[0], *words]
        if not words:
            call.cannot_tell("runs a command that is computed", call.words[0])
        elif len(words) == 1 or " " in words[0]:
            is_completed = re.search(r"\0\s*[+%.]", use)
            scripts.append(re.sub(r"[$#]?\{[^}]*\}", "$_", words[0]) + " $_" * bool(is_completed))
        else:
            call.runs(words)
    scripts += re.findall(r"(?:\bqx|%x)[({/]([^)}]*)", code.text)
    for script in scripts:
        call.runs_script(script)


def _judge_data(call: Call, code: _Code) -> None:
    databases.judge_statements(call, re.sub(r"\.drop\((?!\))", "", code.text))
    if _QUERIES.search(code.text) and ":memory:" not in code.literals:
        databases.judge_statements(call, "\n".join(code.literals))
    paths = [text for text in code.literals if re.fullmatch(r"[\w~./-]{1,200}", text)]
    if re.search(r"(?i)open|read|file|copy|path", code.text):
        call.reads(*paths)
    if re.search(r"\b(?:environ|env|ENV|getenv)\b", code.text):
        named = [*paths, *re.findall(r"(?:env\.|ENV\{)(\w+)", code.text)]
        shows_all = re.search(r"\((?:os\.environ|process\.env|ENV)\)", code.text)
        if (
            shows_all
            or _SENDS.search(code.text)
            or any(n.isupper() and SECRET_NAME.search(n) for n in named)
        ):
            call.hold("reads or sends credentials from the environment", call.words[0])


def _compile(names: str) -> re.Pattern[str]:
    spelt = names.replace("LITERAL", r"f?\x00").replace("WRITE_MODE", r"\x01")
    return re.compile(rf"(?:\b|(?=::))(?:{spelt})(?!\w)", re.VERBOSE)


_DELETES_TREES, _DELETES, _WRITES, _RUNS = map(_compile, (DELETES_TREES, DELETES, WRITES, RUNS))
_BARE_RUNS = _compile(r"(?:run|call)(?=\()")
_METHOD_RUNS = _compile(r"exec(?=\()")
_HELD = {does: _compile(names) for does, names in HELD.items()}
