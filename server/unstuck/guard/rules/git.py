"""Git, where it loses work or history, and the other version control tools."""

import re
from collections.abc import Callable

from unstuck.guard.call import Call, Rule
from unstuck.guard.policy import Cover
from unstuck.guard.rules import git_state
from unstuck.guard.rules.usages import Usages
from unstuck.guard.shell.expansion import has_wildcard, is_known, shown
from unstuck.guard.tables import by_name, names
from unstuck.guard.touches import Listed, Verb

_THROWS_AWAY = "throws away uncommitted work"
LOSES = {
    _THROWS_AWAY: """
        git reset --merge|--keep|--har
        git checkout|switch -f|--force|--discard-changes|-p|--patch
        git checkout --pathspec-from-file
        git restore -p|--patch|--pathspec-from-file !--staged|-S
        git stash drop|clear
        git rm -f|--force !--cached
        git checkout-index -f|--force
        git read-tree --reset|-u|--empty
        git worktree remove -f|--force
        git submodule deinit|update -f|--force
        git rebase|am --skip
        git apply -R|--reverse !--check|--cached
    """,
    git_state.REWRITES: """
        git branch -M|-C|-f|--force
        git checkout -B
        git switch -C|--force-create
        git tag -f|--force
        git rebase -i|--interactive|--root|--onto
        git filter-branch|filter-repo|prune|replace|fast-import|update-ref
        git symbolic-ref -d|--delete
        git reflog expire|delete|drop
        git gc --prune|--aggressive
        git repack -d
        git notes remove|prune
        git remote remove|rm|set-url
        git lfs prune|uninstall
        git lfs migrate import|export
        git fetch|pull -f|--force|--prune-tags
    """,
    "overwrites or deletes what is on the remote": """
        git push -f|--force|--force-with-lease|--force-if-includes|--mirror|-d|--delete|--prune
        git push ... :*
        git send-pack|send-email
    """,
    "changes what git runs": "git init|clone --template|--upload-pack",
    "deploys": "git push heroku|dokku|production|prod|live",
    "reads credentials": "git credential*",
}
HELD = {
    "loses work or history": """
        git-filter-repo|bfg
        hg purge|strip|rollback|revert|prune
        hg update|up -C|--clean
        svn revert|delete|del|rm|remove
        svn cleanup --remove-unversioned
        jj abandon|restore
        p4 obliterate|revert
        dvc destroy|gc
    """
}
ONLY_READ = names(
    """status log show diff blame grep ls-files ls-tree ls-remote rev-parse rev-list describe
    shortlog cat-file for-each-ref show-ref merge-base name-rev reflog help version branch remote
    check-ignore count-objects fsck config tag whatchanged range-diff"""
)
RUNS_OR_REDIRECTS = re.compile(
    r"""(?ix) alias\. | credential | url\. | include | filter\. | safe\. | remote\..*url
    | core\.(?:hookspath|fsmonitor|sshcommand|gitproxy|askpass|worktree|bare) | init\.templatedir
    | http\..*(?:sslverify|proxy|extraheader) | .*\.(?:command|cmd|textconv|driver|external)
    | clean\.requireforce | gc\..*expire | receive\.deny | remote\..*(?:mirror|push)"""
)

_LEAVES_FILES = names("add commit init clone fetch push rm clean checkout restore")
"""These bring no file into the working tree, or their own rule says when they do."""
_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"
_VALUED_LETTERS = by_name(
    {
        "checkout worktree": "bB",
        "switch": "cC",
        "branch": "u",
        "tag": "mFu",
        "clean": "e",
        "restore": "s",
        "rebase pull": "sXx",
        "push fetch": "o",
    }
)
_LOSES = Usages(LOSES)
_CHANGED = ("diff-files", "--name-only", "--relative", "-z", "--")
_AGAINST = ("diff-index", "--name-only", "--relative", "-z")
_STAGED = ("diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD", "--")
_BRANCH = re.compile(r"(?:feat|feature|fix|bugfix|hotfix|release|chore|dependabot|renovate)/.")
_LOOKS_LIKE_PATH = re.compile(
    r"^\.|/$|^:|\.[a-zA-Z]{2,}\w*$|\.[chRm]$|^(?:src|lib|app|tests?)(?:/|$)|^[A-Z]\w+file$"
)


def subcommand(call: Call) -> tuple[str, ...]:
    """Git's subcommand, with its arguments."""
    return call.after_options(_GLOBAL_VALUED)


def _git(call: Call) -> None:
    options = call.own_options(_GLOBAL_VALUED)
    for setting in options.values("-c --config-env"):
        _judge_setting(call, *setting.partition("=")[::2])
    words = subcommand(call)
    if not words or words[-1] == "--help":
        return
    words = _with_values_apart(words)
    call = call.inside(*options.values("-C --work-tree")).with_words((call.words[0], *words))
    if not is_known(words[0]):
        call.cannot_tell("runs a subcommand whose name is computed")
    if (does := _LOSES.find(call)) and not call.has("--dry-run"):
        call.hold(does)
    if words[0] not in (*ONLY_READ, "clone", "init") and words[1:2] not in (("list",), ("show",)):
        call.writes(".")
    if options.has("--git-dir --work-tree"):
        call = call.elsewhere()
    if rule := _SUBCOMMANDS.get(words[0]):
        rule(call)
    if words[0] not in (*ONLY_READ, *_LEAVES_FILES):
        call.shell.losses.lose_track()


def _with_values_apart(words: tuple[str, ...]) -> tuple[str, ...]:
    """`-bfeature` is `-b feature`, and gives no `-f`."""
    letters = _VALUED_LETTERS.get(words[0])
    if letters is None:
        return words
    attached = re.compile(rf"(-[a-zA-Z]*?[{letters}])(.+)", re.DOTALL)
    split = (found.groups() if (found := attached.fullmatch(word)) else (word,) for word in words)
    return tuple(part for parts in split for part in parts)


def _judge_setting(call: Call, name: str, value: str) -> None:
    if RUNS_OR_REDIRECTS.match(name):
        call.hold("changes what git runs or where it connects")
    elif re.search(r"(?i)pager|editor", name):
        call.runs_script(value)


def _config(call: Call) -> None:
    operands = call.operands("-f --file --type --default")[1:]
    if operands[:1] in (["get"], ["list"]) or call.has("--get --get-all --get-regexp -l --list"):
        return
    removes = call.has("--unset --unset-all --remove-section --rename-section -e --edit")
    if removes or len(operands) > 1:
        if call.has("--global --system"):
            call.hold("changes git's settings outside the project")
        call.writes(".", *call.values("-f --file"))
        name, value, *_ = (*(each for each in operands if each not in ("set", "unset")), "", "")
        _judge_setting(call, name, value)


def _checkout(call: Call) -> None:
    """An operand may be a path or a branch. Where the disk can't be seen, its spelling decides."""
    operands = call.operands("-b -B --orphan")[1:]
    is_path = any(
        (_LOOKS_LIKE_PATH.search(operand) and not _BRANCH.match(operand)) or has_wildcard(operand)
        for operand in operands
    )
    is_path |= call.has("--ours --theirs")
    if "--" in call.args[:-1] or len(operands) > 1 or (is_path and not call.has("-b")):
        paths = list(call.args[call.args.index("--") + 1 :]) if "--" in call.args else operands
        paths = paths[1:] if paths[1:] and paths[0] in ("HEAD", "@") else paths
        source = operands[: len(operands) - len(paths)]
        if paths is operands and paths[1:] and not _is_there(call, paths[0]):
            source, paths = paths[:1], paths[1:]
        _discard(call, paths, source, staged_too=bool(source))
    elif operands and not call.has("-b"):
        name, disk = operands[0], call.shell.paths.place.disk
        if _is_there(call, name) and disk.git(call.cwd, "rev-parse", "--verify", name) is None:
            call.touches(Verb.DISCARDS, Listed(call.cwd, (*_CHANGED, name)))
        call.shell.losses.lose_track()


def _restore(call: Call) -> None:
    staged, source = call.has("--staged -S"), call.values("-s --source")
    if call.has("--worktree -W") or not staged:
        _discard(call, call.operands("-s --source")[1:], source, staged_too=staged)
    elif source:
        call.shell.losses.lose_track()
    else:
        call.shell.losses.has_unstaged = True


def _discard(call: Call, paths: list[str], source: list[str], *, staged_too: bool) -> None:
    if not paths or not all(re.fullmatch(r"[\w@][\w@./~^{}-]*", each) for each in source):
        call.hold(_THROWS_AWAY)
        return
    for commit in set(source) - {"HEAD", "@"}:
        # Another commit may also have files that are untracked here.
        _touch_listed(
            call, Verb.DISCARDS, Listed(call.cwd, (*_AGAINST, commit, "--", *paths)), paths
        )
    _touch_listed(call, Verb.DISCARDS, Listed(call.cwd, (*_CHANGED, *paths)), paths)
    if source or staged_too or call.shell.losses.has_unstaged:
        staged = Listed(call.cwd, (*_STAGED, *paths), staged_too=True)
        _touch_listed(call, Verb.DISCARDS, staged, paths)


def _clean(call: Call) -> None:
    if not call.has("-n --dry-run"):
        paths = call.operands("-e --exclude")[1:]
        kept = () if call.has("-x -X") else ("--exclude-standard",)
        words = ("ls-files", "-z", "--others", "--directory", *kept, "--", *paths)
        if call.shell.losses.has_unstaged:
            call = call.elsewhere()
        _touch_listed(call, Verb.DELETES, Listed(call.cwd, words), paths)


def _touch_listed(call: Call, verb: Verb, listed: Listed, paths: list[str]) -> None:
    if call.cover is not Cover.NONE:
        return
    # Such a path may reach above the folder, or stand for a class of characters.
    is_plain = not any(re.search(r"^[:/]|\.\.|\?", path) for path in paths)
    if is_plain and not any(call.shell.paths.against_writing(it, call.cwd) for it in paths):
        call.touches(verb, listed, f"`{shown(' '.join(call.words))}` {_THROWS_AWAY}.")
    else:
        call.hold(_THROWS_AWAY)


def _is_there(call: Call, path: str) -> bool:
    return call.shell.paths.place.exists(call.shell.paths.real(path, call.cwd))


def _reset(call: Call) -> None:
    if call.has("--hard"):
        top = call.operands()[1:] in ([], ["HEAD"]) and git_state.top_if_changed(call)
        _discard(call.inside(top or "."), ["."] if top else [], ["HEAD"], staged_too=True)
    moves_far = any(re.search(r"~(?:[2-9]|\d\d)|\^\^|^origin/", arg) for arg in call.args)
    if moves_far and not call.has("--soft") and "--" not in call.args:
        call.hold("takes commits off the branch")


def _push(call: Call) -> None:
    if any(arg.startswith("+") or re.fullmatch(r"--(?:forc|del|mir)\w*", arg) for arg in call.args):
        call.hold("overwrites or deletes what is on the remote")
    if any(re.match(r"\w+://|\w+@", operand) for operand in call.operands()):
        call.hold("sends the repository to an address that is not one of its remotes")
    git_state.judge_push(call)


def _fetch(call: Call) -> None:
    if any(re.match(r"\+.*:(?!refs/remotes/)", arg) for arg in call.args):
        call.hold("overwrites a local branch")


def _remove(call: Call) -> None:
    if not call.has("--cached -n --dry-run"):
        call.deletes(*call.operands()[1:], recursive=call.has("-r"))


def _create(call: Call) -> None:
    call.shell.has_unpacked_download |= call.args[0] == "clone"
    operands = call.operands("-b --branch --depth -o --origin -c --filter --reference")
    call.makes(*operands[2 if call.args[0] == "clone" else 1 :] or ["."])


def _worktree(call: Call) -> None:
    """A new worktree usually lies beside the project, and git refuses a folder that is in use."""
    if call.args[1:2] == ("move",):
        call.writes(*call.operands()[2:])


def _read(call: Call) -> None:
    paths = call.operands("-m -e -S -G --grep")[2 if call.args[0] == "grep" else 1 :]
    call.reads(*(path.rpartition(":")[2] for path in paths if not path.startswith(":")))


def _run_commands(call: Call) -> None:
    call = call.elsewhere()
    for script in call.values("-x --exec --extcmd"):
        call.runs_script(script)
    for keyword in {"foreach", "run"} & set(call.args[:3]):
        rest = call.with_words(call.args[call.args.index(keyword) :])
        call.runs_script(" ".join(rest.after_options()))


def _write_output(call: Call) -> None:
    call.writes(*call.values("-o --output-directory --directory"))


_SUBCOMMANDS: dict[str, Callable[[Call], None]] = by_name(
    {
        "config": _config,
        "checkout": _checkout,
        "restore": _restore,
        "clean": _clean,
        "reset": _reset,
        "push": _push,
        "branch": git_state.judge_branch,
        "tag": git_state.judge_tag,
        "stash": git_state.judge_stash,
        "fetch pull": _fetch,
        "rm": _remove,
        "clone init": _create,
        "worktree": _worktree,
        "add show diff cat-file blame grep": _read,
        "rebase submodule bisect difftool": _run_commands,
        "archive format-patch apply": _write_output,
    }
)

RULES: dict[str, Rule] = {"git": _git}
