"""Git commands whose harm depends on the repository's state: a push, a stash, a deleted ref."""

import posixpath

from unstuck.guard.call import Call
from unstuck.guard.shell.expansion import is_known, shown

MAX_STASHED_FILES = 2_000
REWRITES = "deletes or rewrites history"
_USUAL_DEFAULTS = ("main", "master")


def judge_push(call: Call) -> None:
    """A branch's work must not reach the default branch unseen."""
    remote, *refspecs = call.operands("-o --push-option --repo")[1:] or ["origin"]
    if call.has("-n --dry-run") or (call.has("--tags") and not refspecs):
        return
    current = _ask(call, "rev-parse", "--abbrev-ref", "HEAD")
    default = _ask(call, "symbolic-ref", "--short", f"refs/remotes/{remote}/HEAD")
    defaults = [default.partition("/")[2]] if default else _USUAL_DEFAULTS
    if not refspecs and (tracked := _ask(call, "rev-parse", "--abbrev-ref", "@{push}")):
        refspecs = [f"HEAD:{tracked.partition('/')[2]}"]
    for refspec in refspecs:
        source, _, target = refspec.replace("refs/heads/", "").partition(":")
        source = (current or source) if source in ("HEAD", "@") else source
        target = target or source
        if target in defaults and (others := {source, current or target} - {target}):
            call.hold(f"pushes to the default branch `{target}` from `{shown(min(others))}`")


def judge_stash(call: Call) -> None:
    """A stash of untracked or ignored files takes them off the disk."""
    verb, *named = call.operands("-m --message")[1:] or ["push"]
    takes_ignored = call.has("-a --all")
    if verb in ("show", "list") or not (takes_ignored or call.has("-u --include-untracked")):
        return
    paths = {"push": named, "save": []}.get(verb, [verb, *named])
    untracked = () if takes_ignored else ("--exclude-standard",)
    listed = _ask(call, "ls-files", "-oz", *untracked, "--", *paths or [":/"])
    if listed is None:
        if takes_ignored:
            call.hold("takes ignored files away, which a checkpoint may not have")
        return
    files = [posixpath.normpath(f"{call.cwd}/{name}") for name in listed.split("\0") if name]
    if len(files) > MAX_STASHED_FILES:
        call.hold(f"takes {len(files)} files away, more than a checkpoint may have")
    elif files:
        standings = call.shell.paths.place.disk.standings(files) or {}
        if unsaved := sum(not (each in standings and standings[each].saved) for each in files):
            call.hold(f"takes untracked files away, {unsaved} of them in no checkpoint")


def judge_branch(call: Call) -> None:
    if call.has("-D") and (call.has("-r --remotes") or not _are_spare(call, "heads")):
        call.hold(REWRITES)


def judge_tag(call: Call) -> None:
    if call.has("-d --delete") and not _are_spare(call, "tags"):
        call.hold(REWRITES)


def _are_spare(call: Call, kind: str) -> bool:
    """Whether each named ref was set in this run, to a commit that HEAD or a remote has."""
    refs = [f"refs/{kind}/{name}" for name in call.operands()[1:]]
    if not (refs and call.shell.losses.is_exact):
        return False
    only_there = _ask(call, "rev-list", "-n1", *refs, "--not", "HEAD", "--remotes", "--")
    files = (
        posixpath.join(call.cwd, _ask(call, "rev-parse", "--git-path", it) or it) for it in refs
    )
    return only_there == "" and all(map(call.shell.paths.place.disk.is_changed, files))


def top_if_changed(call: Call) -> str | None:
    """The top of the working tree, if that differs from HEAD."""
    is_changed = _ask(call, "diff-index", "--name-only", "HEAD")
    return _ask(call, "rev-parse", "--show-toplevel") if is_changed else None


def _ask(call: Call, *words: str) -> str | None:
    if call.is_elsewhere or not all(map(is_known, (call.cwd, *words))):
        return None
    answer = call.shell.paths.place.disk.git(call.cwd, *words)
    return answer and answer.rstrip("\n")
