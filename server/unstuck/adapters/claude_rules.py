"""Claude Code's `ask` rules for files. Its dialog for an edit or a read doesn't name them."""

import glob
import json
import os
import plistlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import filter as matching
from itertools import pairwise
from pathlib import Path
from xml.parsers.expat import ExpatError

from unstuck import limits
from unstuck.guard.ask_rules import AskRule
from unstuck.parsing.regular_files import open_regular

_MANAGED = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_PREFERENCES = Path("/Library/Managed Preferences")
_DOMAIN = "com.anthropic.claudecode.plist"
_FLAGS = ("--settings", "--managed-settings")
_TOOLS = {True: ("Edit", "Write", "MultiEdit", "NotebookEdit"), False: ("Read", "Grep", "Glob")}
"""By whether they write."""
_ALL_FILES_OF = {"NotebookEdit": "*.ipynb"}
_RULE = re.compile(r"(?s)\s*([\w*]+)(?:\((.*)\))?\s*")


def read_ask_rules(
    arguments: Sequence[str], folders: Sequence[Path], env: Mapping[str, str]
) -> list[AskRule]:
    """From every scope. `folders` are the CLI's own, then the roots of its project."""
    home, cwd = env.get("HOME") or str(Path.home()), folders[0]
    given = list(_given(arguments))
    files = [
        *settings_files(folders, home, env),
        *(cwd / each for each in given if not _is_inline(each)),
    ]
    sources = [(str(file), file.parent, _content(file)) for file in dict.fromkeys(files)]
    sources += [("`--settings`", cwd, os.fsencode(each)) for each in given if _is_inline(each)]
    rules: list[AskRule] = []
    for where, folder, content in sources:
        try:
            texts = _asks(content)
        except (ValueError, TypeError, AttributeError, RecursionError, ExpatError):
            # The CLI may have read the file before it was spoilt.
            source = f"a rule in {where}, which can't be read,"
            rules.append(AskRule(source, writes=True, pattern="**"))
            continue
        for found in filter(None, map(_RULE.fullmatch, texts)):
            rules += [
                AskRule(f"the rule `{found[0]}` in {where}", writes, pattern)
                for writes, tools in _TOOLS.items()
                if matching(tools, found[1])
                for pattern in _patterns(
                    found[2] or _ALL_FILES_OF.get(found[1], "**"), home, (folder, cwd)
                )
            ]
    return rules


def _given(arguments: Sequence[str]) -> Iterator[str]:
    for word, following in pairwise((*arguments, "")):
        flag, joined, value = word.partition("=")
        if flag in _FLAGS:
            yield value if joined else following


def settings_mention(
    name: str, arguments: Sequence[str], cwd: Path, home: str, env: Mapping[str, str]
) -> bool:
    """Whether a setting is named anywhere, whatever the file's format, unless as plainly false."""
    named = re.compile(rf'{name}(?!"\s*:\s*false)'.encode())
    texts = (*map(os.fsencode, arguments), *map(_content, settings_files([cwd], home, env)))
    return any(map(named.search, texts))


def is_given(name: str, arguments: Sequence[str], cwd: Path) -> bool:
    """Whether the settings in the command name it."""
    texts = (os.fsencode(it) if _is_inline(it) else _content(cwd / it) for it in _given(arguments))
    return any(name.encode() in text for text in texts)


def _is_inline(value: str) -> bool:
    return value.lstrip().startswith("{")


def settings_files(folders: Sequence[Path], home: str, env: Mapping[str, str]) -> Iterator[Path]:
    """The weakest first."""
    own = folders[0] / (env.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude")
    yield from (own / "settings.json", own / "remote-settings.json")
    for folder in folders:
        yield from (folder / ".claude/settings.json", folder / ".claude/settings.local.json")
    for folder in map(Path, filter(None, (_MANAGED, env.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH")))):
        yield from (folder / "managed-settings.json", *folder.glob("managed-settings.d/*.json"))
    yield from (_PREFERENCES / _DOMAIN, *_PREFERENCES.glob(f"*/{_DOMAIN}"))


def _content(file: Path) -> bytes:
    with suppress(OSError), open(file, "rb", opener=open_regular) as opened:
        return opened.read(limits.USER_FILE_BYTES)
    return b""


def _asks(content: bytes) -> list[str]:
    if content.startswith((b"bplist", b"<?xml")):
        settings = plistlib.loads(content)
    else:
        settings = json.loads(content) if b'"ask"' in content else {}
    return [
        each for each in settings.get("permissions", {}).get("ask", ()) if isinstance(each, str)
    ]


def _patterns(text: str, home: str, folders: Sequence[Path]) -> set[str]:
    """`//` is the root. One `/` is the project or the rule's own folder, by the file's scope."""
    relative: set[str]
    if text.startswith("//"):
        relative, absolute = set(), {text[1:]}
    elif text.partition("/")[0] == "~":
        relative, absolute = set(), {glob.escape(home) + text[1:]}
    else:
        text = os.path.normpath(text.lstrip("/"))
        relative = {"**" if text == "." else text}
        absolute = {os.path.normpath(f"{glob.escape(str(each))}/{text}") for each in folders}
    return relative | absolute | set(map(os.path.realpath, absolute))
