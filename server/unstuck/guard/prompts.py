"""Judges the prompts that are not about a shell command: edits, tools and plain questions."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from unstuck.guard.access import Paths
from unstuck.guard.losses import Losses
from unstuck.guard.path_names import CREDENTIAL_SERVICE
from unstuck.guard.shell.expansion import shown
from unstuck.guard.tables import names
from unstuck.guard.touches import Named, Touch, Verb

READING_TOOLS = names(
    """read readfile readfiles readmanyfiles readfolder notebookread view ls list listdirectory
    glob findfiles grep grepsearch search searchtext searchfilecontent"""
)
FETCHING_TOOLS = names("fetch webfetch")
WEB_SEARCH_TOOLS = names("websearch googlesearch googlewebsearch")

WARNINGS = {
    "loss": r"""
        remov(?:e|es|ed|ing|al) | delet\w+ | over(?:writ|rid)\w+ | discard\w* | eras\w+
        | destr(?:oy|uct)\w* | wip(?:e|es|ed|ing) | purg\w+ | prun\w+ | drop(?:s|ped|ping)?
        | truncat\w+ | (?:re)?format(?:ted|ting)? | reset\w* | revert\w* | roll(?:ed)?\ ?back
        | replac\w+ | uninstall\w* | unlink\w* | shred\w* | clobber\w* | flush\w* | clear(?:ed)?
        | clean(?=\ \w|\?) | cleanup
        | recreat\w+ | reinitiali[sz]\w+ | rewrit\w+ | revok\w+ | terminat\w+
        | kill\w* | reboot\w* | shut\ ?down | tear\ ?down | los[et] | loss | losing | unsaved
        | irreversibl\w+ | permanent\w* | unrecoverabl\w+ | danger\w* | trash | force[d]?
        | (?:can(?:no|'|’)t|can\ not)\ be\ (?:undone|reversed|recovered) | no\ undo
        | already\ exists | empty\ the | (?:rm|cp|mv|ln): | descend\ into
        | rm\ -\w+ | --hard | mkfs | dd\ if""",
    "cost": r"""
        purchas\w+ | buy\w* | pay(?:s|ing|ment|ments)? | paid | charg(?:e|es|ed|ing) | costs?
        | bill(?:ed|ing|able)? | subscri\w+ | credits? | pric(?:e|ing) | fees? | spend\w*
        | upgrade\ (?:your|to|plan) | extra\ usage | [$€£]\d+ | \d+\ ?[€£]
        | usd | eur | transfer\w*""",
    "a change that others will see": r"""
        publish\w* | deploy\w* | prod(?:uction)? | perform\ these\ actions""",
    "wider access": r"""
        sudo | as\ root | administrator | bypass\w* | grant\w* | trust\w* | fingerprint
        | authenticity | password | passphrase | credentials? | private\ key""",
    "a choice that only you can make": r"""
        this\ hunk | (?:stage|unstage|stash|apply)\ (?:mode\ change|addition) | y,n,q,a,d""",
}

_PATH = re.compile(
    r"""(?ix) (?P<writes> \b(?:writ|sav|creat|edit|modif|append|install|cop[yi]|mov|add|updat|chang)
        \w* (?:\ [^\s/]+){0,5}? )?
    (?:^|[\s`'"(]) (?P<path> (?:~|\.\.)?/[\w.][^\s`'"?,:;)]* )"""
)
_RUNNING = re.compile(r"(?i)\b(?:run|running|exec\w*|command|shell|allow|approve)\b")
_SHOWN_COMMAND = re.compile(r"(?m)^ *[$>+] (.+)")
_NAMED_COMMAND = re.compile(
    r"""(?imx) `([^`\n]+)` | ^\ +(\S.*) | \b(?:run|execute|command|shell|bash)\b :?\ +
    (?: (?:the\ )?command:?\ )? (?: `([^`\n]+)` | '([^'\n]+)' | "([^"\n]+)" | ([^?\n]+) )"""
)


def against_edit(path: str, paths: Paths, *, in_part: bool) -> str | None:
    if reason := _partly_shown(path):
        return reason
    path, cwd, losses = path.strip(), paths.place.cwd, Losses(paths)
    if why := paths.against_writing(path, cwd):
        return f"It edits {why}."
    if not in_part:
        losses.add(Touch("", Verb.REPLACES, Named(paths.real(path, cwd))), cwd)
    return losses.objection()


def against_tool(
    tool: str | None, subject: str | None, paths: Paths, readable: Sequence[str], *, allowed: bool
) -> str | None:
    """Being `allowed` excuses a tool that is not known. A read or a fetch is judged even so."""
    if not tool:
        return "The prompt does not say which tool it is for."
    name = re.sub(r"[\s_-]", "", tool.lower())
    if name in WEB_SEARCH_TOOLS:
        return None
    if name not in READING_TOOLS + FETCHING_TOOLS:
        unknown = f"The tool `{shown(tool)}` may do more than read the project or fetch a page."
        return None if allowed else unknown
    if not subject:
        return f"The prompt does not show what `{shown(tool)}` would read."
    if name in FETCHING_TOOLS:
        return _against_fetching(subject.strip())
    return _partly_shown(subject) or _against_reading(subject.strip(), paths, readable)


def against_confirm(text: str, question: str, paths: Paths) -> str | None:
    """`question` is the end of `text` that asks. Empty if all of it does."""
    for where, part in (("The question", question or text), ("A line above the question", text)):
        for subject, pattern in _WARNINGS.items():
            if found := pattern.search(part):
                return f"{where} warns of {subject} (`{shown(found[0])}`)."
    cwd = paths.place.cwd
    # A path further up is mostly a report of what has been done.
    for found in _PATH.finditer("\n".join(text.strip().split("\n")[-2:])):
        check = paths.against_writing if found["writes"] else paths.against_reading
        if why := check(found["path"].rstrip("."), cwd):
            return f"The question is about {why}."
    return None


def quoted_commands(text: str) -> list[str]:
    """What a question may be offering to run. Some of it is only prose."""
    patterns = (_SHOWN_COMMAND, _NAMED_COMMAND) if _RUNNING.search(text) else (_SHOWN_COMMAND,)
    finds = (found for pattern in patterns for found in pattern.finditer(text))
    commands = (found[found.lastindex or 0].strip() for found in finds)
    return list(dict.fromkeys(filter(None, commands)))


def _against_reading(path: str, paths: Paths, readable: Sequence[str]) -> str | None:
    cwd = paths.place.cwd
    if why := paths.against_reading(path, cwd) or paths.against_ask_rules(path, cwd, writing=False):
        return f"It reads {why}."
    if paths.in_project(path, cwd):
        return None
    real, folders = (
        PurePosixPath(paths.real(path, cwd)),
        (paths.real(each, cwd) for each in readable),
    )
    if not any(map(real.is_relative_to, folders)):
        return f"It reads `{shown(path)}`, outside the project."
    # A search of a folder reads all that is in it.
    if paths.has_credentials_below(path, cwd):
        return f"It reads `{shown(path)}`, which has credentials in it."
    return None


def _against_fetching(address: str) -> str | None:
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError:
        return f"`{shown(address)}` is not the address of a page."
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return f"`{shown(address)}` is not the address of a page."
    if parts.password or CREDENTIAL_SERVICE.search(parts.hostname):
        return f"Fetching `{shown(parts.hostname)}` would send or read credentials."
    return None


def _partly_shown(path: str) -> str | None:
    if not path.strip() or "\n" in path.strip() or re.search(r"…|(?<!\[)\.\.\.", path):
        return f"Only a part of the path shows: `{shown(path)}`."
    return None


_WARNINGS = {
    subject: re.compile(rf"(?<!\w)(?:{words})(?!\w|\.\w)", re.I | re.X | re.M)
    for subject, words in WARNINGS.items()
}
