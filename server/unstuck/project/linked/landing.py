"""Brings a worktree's work onto its base branch.

The commits are made on a bench, so until the one fast-forward at the end no branch has moved.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, UnstuckError
from unstuck.process.forked import tell
from unstuck.process.run_command import confined
from unstuck.project.git import FETCH, Git, persons_git, split
from unstuck.project.linked import removing
from unstuck.project.linked.bench import (
    TreeChange,
    changes_between,
    over_files,
    put_files_back,
    showing,
    without_files,
)
from unstuck.project.linked.forwarding import fast_forward
from unstuck.project.linked.lines import how_it_failed, last_lines, require_wanted, run_shown
from unstuck.project.linked.planning import (
    LandingPlan,
    Mending,
    NeedsMendingError,
    catching_up,
    home_of,
    in_the_way,
    merged_tree,
    plan_landing,
)
from unstuck.project.linked.site import WorktreeSite, branch_of, listed, uncommitted
from unstuck.project.worktree import is_checkout
from unstuck.settings import Settings
from unstuck.text.counting import counted
from unstuck.text.masking import MASK, plain_line
from unstuck.wire.landing import LandParams, WorktreePlan

SIGNING_MS = 20_000
"""Time to touch a key or to type into a dialog. After that, nobody is taken to be there."""
_DEPENDENCY_LISTS = re.compile(
    r"(?:.*/)?(?:.*[.-]lock(?:b|file|\.json|\.yaml)?|package\.json|pyproject\.toml|setup\.(?:py|cfg)"
    r"|requirements.*\.txt|environment\.ya?ml|Pipfile|Gemfile|composer\.json|go\.mod|mix\.exs)"
)


@frozen
class Landing:
    site: WorktreeSite
    params: LandParams
    settings: Settings
    default_message: str
    sandbox: str = ""
    """The agent's, in which the check runs the agent's code."""

    def run(self) -> WorktreePlan | Mending:
        """Lands the work, or in a dry run says how. The worktree stays."""
        site, params = self.site, self.params
        queue = site.store.locked(
            site.record.repository, lambda: tell("Waiting for another landing")
        )
        with site.locked(), nullcontext() if params.dry_run else queue:
            removing.require_removable(site)
            if (removal := site.record.removal) and removal.landed:
                lines = (f"Finish removing {site.root}",) if params.dry_run else ()
                return WorktreePlan(f"{site.name} has landed", lines, "", not params.dry_run)
            if removal or not site.is_in_place:
                cause = f"{site.root} has gone. `unstuck run --worktree` makes it again"
                raise UnstuckError(Code.CONFLICT, cause)
            put_files_back(site)
            try:
                with over_files(site, site.git.line("rev-parse", "HEAD")) as bench:
                    return self._run_on(bench)
            except NeedsMendingError as error:
                return error.mending

    def _run_on(self, bench: Git) -> WorktreePlan:
        site, plan = self.site, plan_landing(self.site, bench, self.params.onto)
        if self.params.plan_id not in (None, plan.id):
            raise UnstuckError(Code.CONFLICT, f"{site.name} has changed since that plan was made")
        if plan.changes and MASK in (self.settings.verify or ""):
            advice = f"`unstuck run --worktree {site.name} --verify LINE -- true` gives it again"
            raise UnstuckError(Code.CONFLICT, f"Its check held a secret, and is not kept. {advice}")
        makes_commits = bool(plan.changes) and (self._commits_files(plan) or plan.fork != plan.tip)
        if makes_commits:
            _require_identity(bench)
        if self.params.dry_run:
            lines = (*self._steps(plan), *self._removal_steps(), *self._notices(plan))
            return WorktreePlan(f"Land {site.name} on {plan.base}", lines, plan.id, done=False)
        if not plan.changes:
            title = f"{plan.base} has all the work of {site.name} already"
            return WorktreePlan(title, tuple(self._notices(plan)), plan.id, done=True)
        if makes_commits:
            _require_signing(site, bench)
        result = self._on_top(plan, self._commit(plan, bench))
        self._check(plan, bench, result)
        late = _late_changes(bench)
        require_wanted()
        hooks = fast_forward(site, plan, result)
        commits = site.shared.line("rev-list", f"{plan.tip}..{result}").split()
        got = f"{plan.base} has {counted(len(commits), 'new commit')}, up to {result[:8]}"
        lines = (f"{got}. Nothing was pushed", *hooks, *late, *self._notices(plan))
        return WorktreePlan(f"Landed {site.name} on {plan.base}", lines, plan.id, done=True)

    def _commits_files(self, plan: LandingPlan) -> bool:
        return bool(plan.uncommitted or self.params.squash)

    def _message(self, plan: LandingPlan) -> str:
        if self.params.message or not (self.params.squash and plan.commits):
            return self.params.message or self.default_message
        if len(plan.commits) == 1:
            return plan.commits[0]
        return "\n".join((self.default_message, "", *(f"- {each}" for each in plan.commits)))

    def _steps(self, plan: LandingPlan) -> Iterator[str]:
        if not plan.changes:
            yield f"Nothing to bring: {plan.base} has all of it already"
            return
        subject = self._message(plan).partition("\n")[0]
        if plan.commits:
            yield f"Bring {counted(len(plan.commits), 'commit')}: {listed(plan.commits, '; ')}"
        if plan.uncommitted:
            named = "" if self.params.squash else f', as "{subject}"'
            yield f"Commit what is uncommitted{named}: {listed(plan.uncommitted)}"
        if self.params.squash:
            yield f'Make one commit of it all, "{subject}"'
        if plan.fork != plan.tip:
            yield f"Put the work on top of {plan.base}, which has moved"
        line = self.settings.verify and plain_line(self.settings.verify, 200)
        yield f"Check the result with `{line}`" if line else "Run no check: `verify` is not set"
        checkout = self.site.checkout_of(plan.base)
        where = f" in {checkout}" if checkout else ""
        yield f"Fast-forward {plan.base}{where}, changing {counted(len(plan.changes), 'file')}"

    def _removal_steps(self) -> Iterator[str]:
        yield f"Remove the agent and the worktree {self.site.root}"
        yield from removing.branch_fate(self.site, landed=True)

    def _notices(self, plan: LandingPlan) -> Iterator[str]:
        if (branch := branch_of(self.site.git)) != self.site.name:
            yield f"The work is taken from {branch or 'a detached HEAD'}, where the agent left it"
        marking = ("diff-tree", "-r", "-z", "--name-only", "-G^<{7} ", plan.tip, plan.merged)
        if marked := split(self.site.git.run(*marking)):
            yield f"A conflict's markers may have been left in {listed(marked)}"
        if files := removing.unseen_by_git(self.site):
            yield f"Not part of the landing, since git ignores it: {listed(files)}"
        if moved := [each.path for each in plan.changes if each.is_submodule]:
            yield f"Your own copy of a submodule is not moved, as after a pull: {listed(moved)}"

    def _commit(self, plan: LandingPlan, bench: Git) -> str:
        """With the project's hooks, which find the worktree's dependencies."""
        if self._commits_files(plan):
            tell("Committing")
            if self.params.squash:
                bench.run("update-ref", "--no-deref", "HEAD", plan.fork)
            line = shlex.join(("git", *bench.options, "commit", "-qm", self._message(plan)))
            locale = {"LC_ALL": self.site.env.get("LC_ALL", "")}
            env = {**self.site.variables, **bench.environment, **locale}
            result = run_shown(line, self.site.root, env, self.settings.verify_timeout_ms)
            if result.exit_code != 0:
                said = last_lines(result)
                task = f"Commit your work, so that the project's hooks pass. They said:\n{said}"
                raise NeedsMendingError(f"The commit was refused:\n{said}", task)
        return bench.line("rev-parse", "HEAD")

    def _on_top(self, plan: LandingPlan, work: str) -> str:
        """A rebase. Where only the whole applies, as after the agent's own merge, it is a merge."""
        if plan.fork == plan.tip:
            return work
        tell(f"Putting the work on top of {plan.base}")
        tree, wanted = self.site.git.line("rev-parse", f"{work}^{{tree}}"), plan.merged
        if tree != plan.tree:  # A hook has changed files.
            wanted = merged_tree(self.site, plan.base, plan.tip, work, tree)
        with without_files(self.site, work) as git:
            if not git.line("rev-list", "--merges", f"{plan.tip}..{work}"):
                rebased = git.ask("rebase", "--merge", "--no-autosquash", plan.tip) is not None
                # A rebase skips a commit that the base has a copy of, even a reverted one.
                if rebased and git.line("rev-parse", "HEAD^{tree}") == wanted:
                    return git.line("rev-parse", "HEAD")
                git.ask("rebase", "--abort")
            git.run("reset", "--hard", plan.tip)
            options = ("--no-ff", "--no-verify-signatures")
            git.run("merge", *options, "-m", f"Merge branch '{self.site.name}'", work)
            return git.line("rev-parse", "HEAD")

    def _check(self, plan: LandingPlan, bench: Git, result: str) -> None:
        """In the worktree itself, since only that has the project's dependencies."""
        if not (line := self.settings.verify):
            return
        site, tree = self.site, bench.line("rev-parse", f"{result}^{{tree}}")
        arriving = changes_between(bench, bench.line("write-tree"), tree)
        if paths := list(in_the_way(site.root, arriving)):
            cause = f"{plan.base} now has files that are ignored in the worktree: {listed(paths)}"
            raise NeedsMendingError(cause, f"{cause}. Move them away. {catching_up(plan.base)}")
        shown, cwd = f"`{plain_line(line, 200)}`", Path(site.record.cwd or site.root)
        with showing(site, bench, tree):
            _follow_submodules(site, plan, arriving)
            self._set_up_again(arriving)
            tell(f"Checking the result with {shown}")
            line = confined(line, self.sandbox)
            checked = run_shown(line, cwd, site.agents_env, self.settings.verify_timeout_ms)
        if checked.exit_code != 0:
            cause = f"On top of {plan.base}, {shown} {how_it_failed(checked)}"
            first = f"{catching_up(plan.base)} " if arriving else ""
            said = last_lines(checked)
            task = f"{cause}. {first}Fix the cause, without weakening the check. It said:\n{said}"
            raise NeedsMendingError(f"{cause}\n{said}".rstrip(), task)

    def _set_up_again(self, arriving: list[TreeChange]) -> None:
        """Where the base has changed the dependencies. If that fails, the check will say so."""
        site, line = self.site, self.settings.setup
        if (
            line
            and MASK not in line
            and (paths := [it.path for it in arriving if _DEPENDENCY_LISTS.fullmatch(it.path)])
        ):
            tell(f"Setting up again, for {listed(paths)}: `{plain_line(line, 200)}`")
            run_shown(line, site.root, site.agents_env, self.settings.setup_timeout_ms)


def _late_changes(bench: Git) -> list[str]:
    """Names what a hook, the check or a person has written since the work was committed."""
    bench.run("read-tree", "--reset", "HEAD")
    paths = uncommitted(bench)
    return (
        [f"Not part of the landing, since it changed meanwhile: {listed(paths)}"] if paths else []
    )


def _follow_submodules(site: WorktreeSite, plan: LandingPlan, arriving: list[TreeChange]) -> None:
    """Gives those that the base has added or moved their commits, from the person's own copies."""
    for change in (each for each in arriving if each.is_submodule):
        folder, home = site.root / change.path, home_of(site, plan) / change.path
        git = persons_git(folder, site.env)
        if is_checkout(home) and change.is_new:
            git.ask("clone", "--shared", "--no-checkout", str(home), ".")
        elif is_checkout(home) and is_checkout(folder):
            git.ask(*FETCH, str(home), change.blob)
        if not is_checkout(folder) or git.ask("checkout", "--detach", change.blob) is None:
            tell(f"The submodule {change.path} could not be given its commit of {plan.base}")


def _require_identity(git: Git) -> None:
    if not (git.ask("var", "GIT_AUTHOR_IDENT") and git.ask("var", "GIT_COMMITTER_IDENT")):
        advice = "Set `git config --global user.name NAME`, and likewise `user.email`"
        raise UnstuckError(Code.CONFLICT, f"Git has no identity to commit with. {advice}")


def _require_signing(site: WorktreeSite, git: Git) -> None:
    """Tries a signature first, so that a prompt which nobody sees can't hold the landing up."""
    if git.ask("config", "--type=bool", "commit.gpgSign") != "true":
        return
    tell("Trying your signing key")
    line = "git commit-tree -S -m Trial 'HEAD^{tree}' >/dev/null"
    result = run_shown(line, site.root, git.environment, SIGNING_MS)
    if result.exit_code != 0:
        cause = "Your commits are signed, and signing failed or waited for an answer"
        advice = "Unlock your key, and land it again"
        raise UnstuckError(Code.CONFLICT, f"{cause}. {advice}\n{last_lines(result)}".rstrip())
