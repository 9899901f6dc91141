"""The one step of a landing that changes anything: the base moves to the result."""

from __future__ import annotations

import subprocess
import tempfile
from contextlib import suppress

from unstuck.errors import Code, UnstuckError
from unstuck.process.forked import tell
from unstuck.project.git import FETCH, Git, GitError, failure, persons_git
from unstuck.project.linked.planning import LandingPlan, own_submodule_commits, require_room
from unstuck.project.linked.site import WorktreeSite

HOOK_S = 10.0
"""How long a `post-merge` hook may hold up this landing and the next."""


def fast_forward(site: WorktreeSite, plan: LandingPlan, result: str) -> list[str]:
    """Each line is a notice."""
    base = plan.base
    if site.tip_of(base) != plan.tip:
        raise UnstuckError(Code.CONFLICT, f"{base} has moved meanwhile. Land it again")
    require_room(site, plan)
    for change, home in own_submodule_commits(site, plan):
        kept = f"{change.blob}:refs/heads/{site.name}-{change.blob[:8]}"
        persons_git(home, site.env).run(*FETCH, str(site.root / change.path), kept)
    tell(f"Fast-forwarding {base}")
    try:
        if (checkout := site.checkout_of(base)) is None:
            # Unlike `update-ref`, this refuses a branch that is being rebased.
            site.shared.run(*FETCH, site.record.repository, f"{result}:refs/heads/{base}")
        elif not _merge(persons_git(checkout, site.env), base, result):
            return [f"Your post-merge hook is still running in {checkout}"]
    except GitError as error:
        raise UnstuckError(Code.CONFLICT, f"{base} was not moved. {error}") from None
    return []


def _merge(git: Git, base: str, result: str) -> bool:
    """False if it goes on after the branch has moved. Ending it could leave half an install."""
    plain = ("-c", f"branch.{base}.mergeOptions=", "merge", "--no-verify-signatures")
    careful = ("--ff-only", "--no-overwrite-ignore", "--no-autostash")
    # A pipe would stay open for as long as anything that a hook has left running.
    with tempfile.TemporaryFile() as said:
        process = git.start(*plain, *careful, result, output=said.fileno())
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(HOOK_S)
            if process.returncode is None and git.ask("rev-parse", "HEAD") == result:
                return False
        if process.returncode:
            said.seek(0)
            raise failure(process.returncode, said.read())
    return True
