"""Landing a worktree's work, and discarding it. Neither may lose any."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.project.worktrees import state_of
from tests.support.repositories import contents, git, repository, write
from unstuck.errors import UnstuckError
from unstuck.project.linked import forwarding, landing, removing
from unstuck.project.linked.standing import Fate, standing_of

WORK = "echo 1 > first; git add .; git commit -m First; echo 2 > second; echo edit >> src/b.txt"
MOVE = "echo moved > moved; git rm -q a.txt; git add .; git commit -m Moved"


def test_work_lands_on_a_base_that_has_moved_beside_the_persons_own(shop):
    root = shop.work(f"{WORK}; echo mine > .env; mkdir node_modules; touch node_modules/x")
    shop.sh(f"{MOVE}; echo staged > staged; git add staged; echo '*.tmp' >> .gitignore")
    shop.sh("git config rebase.updateRefs true; git config branch.main.mergeOptions --squash")
    dirty = shop.sh("git status --porcelain")
    plan = shop.land(verify="test -f moved -a -f second -a ! -e a.txt -a -f node_modules/x")
    assert shop.log() == ["Work", "First", "Moved", "Start"]
    assert (shop.sh("git status --porcelain"), shop.sh("git branch")) == (dirty, "* main\n")
    assert plan.lines[-1] == "Not part of the landing, since git ignores it: .env"
    assert not root.parent.exists()
    shop.bring_back()
    assert (root / ".env").read_text() == "mine\n"


def test_squash_makes_one_commit_through_the_hooks(shop):
    shop.work(WORK)
    shop.sh(MOVE)
    shop.hook("commit-msg", 'echo "Checked-by: hook" >> "$1"')
    shop.land(squash=True, message="Add both")
    assert shop.log()[1:] == ["Moved", "Start"]
    assert shop.sh("git log -1 --format=%an:%B").strip() == "Ada:Add both\nChecked-by: hook"


@pytest.mark.parametrize(
    ("main", "verify", "cause"),
    [
        ("echo theirs >> src/b.txt; git commit -am Clash", None, "with main in src/b.txt"),
        (MOVE, "cat a.txt", "`cat a.txt` failed with status 1\ncat: a.txt"),
        (
            "printf 'echo Untidy; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*",
            "",
            "Untidy",
        ),
        ("echo x > run.log; git add -f run.log; git commit -m Log", "true", "ignored in the"),
    ],
)
def test_what_needs_mending_changes_nothing(shop, main, verify, cause):
    root = shop.work(f"{WORK}; git add second; echo mine > run.log")
    shop.sh(main)
    before = state_of(shop.root, root)
    assert cause in shop.bring(verify=verify).cause
    assert state_of(shop.root, root) == before


def test_a_conflict_that_the_agent_merged_lands_though_the_base_moves_again(shop):
    root = shop.work("echo mine > src/b.txt; git commit -am Mine")
    shop.sh("echo theirs > src/b.txt; git commit -am Theirs")
    shop.sh("git merge main || echo both > src/b.txt", root)
    assert "in the middle of a merge" in shop.bring().cause
    shop.sh("git commit -am Both", root)
    shop.sh(MOVE)
    shop.land()
    assert ((shop.root / "src/b.txt").read_text(), (shop.root / "moved").exists()) == (
        "both\n",
        True,
    )


@pytest.mark.parametrize(
    ("main", "cause"),
    [
        ("echo mine >> src/b.txt", "not committed in .*: src/b.txt"),
        ("echo mine > second", ": second"),
        ("mkdir second; echo mine > second/a.log", ": second/a.log"),
        ("echo mine > .env", r": \.env"),
        ("echo mine > deep", ": deep"),
        ("git bisect start", "middle of a bisection"),
        ("git branch -m main trunk", "main is no branch"),
        ("git config --global --remove-section user; git config user.useConfigOnly 1", "identity"),
    ],
)
def test_a_refusal_changes_nothing(shop, main, cause):
    root = shop.work(f"{WORK}; touch .env; git add -f .env; mkdir deep; touch deep/c")
    shop.sh(main)
    before = state_of(shop.root, root)
    with pytest.raises(UnstuckError, match=cause):
        shop.bring()
    assert state_of(shop.root, root) == before


def test_signing_that_would_prompt_is_given_up(shop, monkeypatch):
    monkeypatch.setattr(landing, "SIGNING_MS", 100)
    shop.work(WORK)
    shop.hook("ask", "exec sleep 600")
    shop.sh("git config commit.gpgSign true; git config gpg.program $PWD/.git/hooks/ask")
    with pytest.raises(UnstuckError, match="Unlock your key"):
        shop.bring()
    assert shop.log() == ["Start"]


def test_what_changes_during_a_landing_is_not_lost(shop):
    root = shop.work(WORK)
    shop.sh(MOVE)
    plan = shop.bring(dry_run=True)
    write(root, {"late": "work"})
    with pytest.raises(UnstuckError, match="changed since"):
        shop.bring(plan_id=plan.plan_id)
    with pytest.raises(UnstuckError, match="moved meanwhile"):
        shop.bring(verify=f"echo edit >> moved; git -C {shop.root} commit --allow-empty -m Late")
    assert ((root / "moved").read_text(), (root / "a.txt").exists()) == ("moved\nedit\n", True)
    (root / "moved").unlink()
    assert shop.land(verify="touch later").lines[1].endswith("changed meanwhile: later")


@pytest.mark.parametrize("elsewhere", ["", "git worktree add ../other main"])
def test_the_base_may_be_checked_out_nowhere_or_elsewhere(shop, elsewhere):
    shop.work(WORK)
    shop.sh(f"git switch -c mine\n{elsewhere}")
    shop.land()
    assert (shop.log()[0], shop.log("mine")) == ("Work", ["Start"])
    assert (shop.home / "other/second").exists() == bool(elsewhere)


def test_a_detached_start_and_an_agent_that_left_its_branch(shop):
    shop.sh("git switch --detach")
    shop.work("git commit --allow-empty -m Aside; git switch --detach HEAD~; touch new")
    with pytest.raises(UnstuckError, match="--onto"):
        shop.bring()
    assert "a detached HEAD" in shop.land(onto="main").lines[1]
    assert (shop.log(), shop.log("fix")) == (["Work", "Start"], ["Aside", "Start"])


def test_a_worktree_of_the_last_release_lands(shop):
    shop.sh("git worktree add -b old ../shop.worktrees/old; touch ../shop.worktrees/old/new")
    shop.land("old")
    assert (shop.log(), shop.sh("git branch")) == (["Work", "Start"], "* main\n")


def test_a_submodule_is_filled_and_its_commits_land_too(shop):
    repository(shop.home / "rules", {"style": "one"})
    shop.sh("git submodule add ../rules shared; git commit -m Rules; mv ../rules ../unreachable")
    root = shop.work("grep one shared/style; echo two > shared/style")
    assert "not committed" in shop.bring().cause
    shop.sh("git -C shared commit -am Two; git commit -am Two; git -C shared checkout HEAD~", root)
    assert "is behind" in shop.bring().cause
    shop.sh("git submodule update --no-fetch", root)
    shop.land()
    assert shop.sh("git submodule update -q --no-fetch; cat shared/style") == "two\n"
    shop.work("git init inner; git -C inner commit --allow-empty -m Inner", "nested")
    assert "whose commits only the worktree has" in shop.bring("nested").cause


def test_the_check_gets_the_submodules_and_dependencies_of_the_base(shop):
    repository(shop.home / "rules", {"style": "one"})
    shop.sh("git submodule add ../rules old; git commit -m Rules")
    root = shop.work(WORK)
    shop.sh("echo two > old/style; git -C old commit -am Two; git submodule add ../rules new")
    shop.sh("echo cents > package.json; git add .; git commit -m More")
    check = "grep two old/style && grep one new/style && grep cents installed.log"
    before = shop.sh("git status --porcelain; cat old/style; ls", root)
    assert "status 7" in shop.bring(verify=f"{check}; exit 7").cause
    assert shop.sh("git status --porcelain; cat old/style; ls", root) == before
    shop.land(verify=check, setup="cp package.json installed.log")


def test_a_post_merge_hook_that_hangs_is_left_running(shop, monkeypatch):
    monkeypatch.setattr(forwarding, "HOOK_S", 0.05)
    os.mkfifo(gate := shop.home / "gate")
    shop.work(WORK)
    shop.hook("post-merge", f"cat {gate}")
    assert "hook is still running" in shop.land().lines[1]
    gate.write_text("")
    assert shop.log() == ["Work", "First", "Start"]


def test_discarded_work_comes_back_exactly(shop, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(shop.home / "state"))
    root = shop.work(f"{WORK}; git commit -am Clash; echo mine > .env; git init inner")
    shop.sh("echo theirs >> src/b.txt; git commit -am Theirs")
    shop.sh("git rebase main || true", root)
    before, named = state_of(shop.root, root), "\n".join(removing.what_is_discarded(shop.site()))
    assert all(each in named for each in ("branch fix", "Clash", "second", ".env"))
    assert standing_of(str(root), "fix", 0, shop.env).next_command == "unstuck land fix"
    shop.discard()
    assert standing_of(str(root), "fix", 0, shop.env).fate is Fate.DISCARDED
    assert (root.exists(), shop.sh("git branch")) == (False, "* main\n")
    shop.sh("git worktree prune; git reflog expire --all --expire=now; git gc --prune=now")
    first = shop.site().record.id
    shop.work("touch another")
    with pytest.raises(UnstuckError, match=f"made anew.*{first}"):
        shop.bring_back()
    shop.discard(days=-1)
    shop.bring_back(first)
    assert state_of(shop.root, root) == before
    assert (shop.sh("git for-each-ref refs/unstuck"), len(shop.store.all())) == ("", 1)


def test_a_worktree_on_another_file_system_is_kept_there(shop, monkeypatch):
    monkeypatch.setattr(removing, "_can_rename", lambda *_: False)
    root = shop.work("touch new")
    shop.discard()
    assert (root.exists(), len([*root.parent.glob(".*/*/files/new")])) == (False, 1)
    shop.bring_back()
    assert shop.sh("git status --porcelain; ls -A ..", root) == "?? new\nfix\n"


def test_a_branch_that_was_the_persons_stays(shop):
    shop.sh("git branch fix")
    shop.work(WORK)
    assert "First" not in "".join(removing.what_is_discarded(shop.site()))
    shop.discard()
    assert shop.log("fix") == ["First", "Start"]


@pytest.mark.parametrize(
    "since", ["git branch -D fix", f"git switch fix; {MOVE}; git switch -", "git switch fix"]
)
def test_work_comes_back_whatever_became_of_a_branch_that_stayed(shop, since):
    shop.sh("git branch fix")
    root, look = shop.work(WORK), "git rev-parse HEAD; git status --porcelain"
    before = shop.sh(look, root)
    shop.discard()
    shop.sh(since)
    shop.bring_back()
    assert shop.sh(look, root) == before
    assert shop.sh("git branch --show-current", root) == ("fix\n" if "-D" in since else "")


def test_the_report_names_a_worktree_by_its_id_where_its_name_means_another(shop, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(shop.home / "state"))
    for _ in range(2):
        root = shop.work("touch new")
        shop.discard()
    old, new = shop.store.all()
    told = [standing_of(str(root), "fix", at, shop.env) for at in (0, new.removal.at)]
    assert [each.next_command.split()[2] for each in told] == [old.id, "fix"]


def test_only_caches_are_deleted_at_a_landing(shop):
    shop.sh("mkdir pods; touch pods/web; echo local/ >> .gitignore; git add .; git commit -m Pods")
    root = shop.work("touch new; mkdir pods/local node_modules; touch pods/local/x node_modules/x")
    assert shop.land().lines[-1].endswith("git ignores it: pods/local/")
    shop.bring_back()
    assert ((root / "pods/local/x").exists(), (root / "node_modules").exists()) == (True, False)


@pytest.mark.parametrize("reverting", ["shop", "shop.worktrees/fix"])
def test_a_commit_that_both_have_and_one_has_reverted_lands_as_planned(shop, reverting):
    shop.work("echo 1 > first; git add .; git commit -m First; touch second")
    shop.sh(f"{MOVE}; git cherry-pick fix")
    shop.sh("git revert --no-edit HEAD", shop.home / reverting)
    shop.land()
    assert {"first", "second"} <= contents(shop.root).keys()


def killed_at(is_due, work):
    """Run `work` in a process that dies just before the first git command or rename that is due."""
    if (pid := os.fork()) == 0:
        own = os.getpid()

        def dying(call):
            def checked(first, *rest, **named):
                if os.getpid() == own and is_due(" ".join(map(str, (first, *rest)))):
                    os._exit(9)
                return call(first, *rest, **named)

            return checked

        subprocess.Popen, Path.rename = dying(subprocess.Popen), dying(Path.rename)
        try:
            work()
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9


def land_with_a_kill(shop, is_due):
    root = shop.work(WORK)
    shop.sh(MOVE)
    files, check = contents(root), {"verify": "test -f moved"}
    was_killed = killed_at(is_due, lambda: shop.land(**check))
    assert shop.log() in (["Moved", "Start"], ["Work", "First", "Moved", "Start"])
    if not shop.site().record.is_removed:
        shop.land(**check)
    assert shop.log() == ["Work", "First", "Moved", "Start"]
    assert (git(shop.root, "status", "--porcelain"), shop.sh("git branch")) == (b"", "* main\n")
    shop.bring_back()
    assert contents(root) == files
    return was_killed


def test_a_check_that_was_killed_is_not_taken_back_after_the_agents_rebase(shop):
    root = shop.work(WORK)
    shop.sh(MOVE)
    assert killed_at(lambda doing: "--index-info" in doing, lambda: shop.land(verify="true"))
    shop.sh("git add .; git commit -m All; git rebase main", root)
    shop.land()
    assert ((shop.root / "moved").exists(), (shop.root / "a.txt").exists()) == (True, False)


@pytest.mark.parametrize("step", ["--index-info", "The removed worktree", "--delete"])
def test_a_killed_landing_is_finished_by_the_next(shop, step):
    assert land_with_a_kill(shop, lambda doing: step in doing)
