"""The programs whose whole effect the guard can tell from a command line.

A test runner, a build or an install is not among them: it runs code that the guard has not read.
"""

import re

from unstuck.guard.call import Call
from unstuck.guard.rules import dispatch, everyday, git, shells, text
from unstuck.guard.rules.usages import Usages
from unstuck.guard.tables import by_name, names

_JUDGED_IN_FULL = names(
    """cat rm unlink rmdir touch mkdir mktemp mkfifo tee sponge cp mv ln install rsync truncate dd
    chmod find fd fdfind unzip gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd jq yq sd patch
    apply_patch shuf uniq xxd iconv wget host kill printenv uuidgen"""
)
_RUN_WHAT_IS_JUDGED = names(
    "env command builtin exec eval trap time timeout nice ionice nohup stdbuf xargs !"
)
_PLAIN = frozenset(
    (
        *everyday.ONLY_NAME_FILES,
        *everyday.ONLY_READ,
        *text.SEARCHERS,
        *_JUDGED_IN_FULL,
        *_RUN_WHAT_IS_JUDGED,
    )
)
_NAMES_A_PROGRAM = by_name(
    {
        "sed awk gawk mawk": "-f --file",
        "tar": "-I --use-compress-program --to-command --checkpoint-action",
        "sort": "--compress-program",
        "split": "--filter",
        "zip": "-TT --unzip-command",
        "curl": "-K --config",
    }
)
"""The flags with which a known program runs a script or another program."""
_GIT = (
    *git.ONLY_READ,
    *names(
        """add am apply archive checkout cherry cherry-pick clean clone commit fetch format-patch
        init merge mv notes pull push rebase reset restore revert rm stash switch symbolic-ref
        bisect gc sparse-checkout submodule worktree"""
    ),
)
_RUNS_NO_CODE = Usages(
    {
        "only fetches or shows": """
            npm|pnpm view|info|ls|list|outdated|search|why|ping
            npm|pnpm install|i|ci|add --ignore-scripts
            pip list|show|freeze|check
            cargo fetch|search|tree
            go mod download|tidy|verify|graph
            docker|podman ps|images|logs|inspect|info|pull
            docker|podman compose ps|logs|config
            gh pr|issue|repo|run|release|workflow|label list|view|status|diff|checks|watch
            gh pr|issue create|comment|checkout|edit
            gh auth status
            gh api|search|status
        """
    }
)
_INSTALLED = re.compile(r"(?:(?:/usr(?:/local)?|/opt/homebrew)?/s?bin/)?[^/]+")
_SPELT_LIKE_A_SCRIPT = re.compile(r"^\.\.?/|/.*sh$|(?:^|/)(?:\.?bin|scripts?)/")


def is_foreseeable(call: Call) -> bool:
    """What a wrapper or a shell goes on to run is judged as a call of its own."""
    name = call.program
    if not _INSTALLED.fullmatch(call.words[0]) or any(arg.startswith("PATH=") for arg in call.args):
        return False
    if name in shells.SHELLS.split():
        return not call.has("--rcfile --init-file")
    if name == "git":
        return all(each in _GIT for each in git.subcommand(call)[:1])
    if name in _NAMES_A_PROGRAM:
        return not call.has(_NAMES_A_PROGRAM[name])
    asks_version = call.args == ("--version",) and dispatch.is_listed(call)
    return name in _PLAIN or bool(_RUNS_NO_CODE.find(call)) or asks_version


def looks_like_a_program(call: Call) -> bool:
    """False for the tail of a wrapped command, which one reading takes for a command of its own."""
    return dispatch.is_listed(call) or bool(_SPELT_LIKE_A_SCRIPT.search(call.words[0]))
