"""Making a worktree that is ready."""

import json
import shutil
from pathlib import Path

import pytest

from tests.project.worktrees import Shop
from tests.support.repositories import contents, git, repository, write
from unstuck.adapters import gemini
from unstuck.errors import UnstuckError
from unstuck.project.linked.removing import examine
from unstuck.project.linked.site import site_at
from unstuck.project.worktree import find_worktree


def described(folder):
    return find_worktree(str(folder), {}).describe()


def test_it_is_made_beside_the_checkout_and_reused(shop):
    site = shop.provide()
    assert (site.root, site.base) == (shop.home / "shop.worktrees/fix", "main")
    assert (described(site.root).branch, described(site.root).worktree) == ("fix", "fix")
    write(site.root, {"draft": "work"})
    assert shop.provide(cwd=shop.root / "src").record.cwd == str(site.root / "src")
    assert shop.provide(cwd=site.root).record == site.record
    assert shop.provide("other").variables != site.variables
    assert (site.root / "draft").exists()
    assert git(shop.root, "status", "--porcelain") == b""


def test_one_that_was_deleted_by_hand_comes_back_with_its_branch(shop):
    shutil.rmtree(shop.work("git commit --allow-empty -m Work", "feature/x"))
    site = shop.provide("feature/x")
    assert b"Work" in git(site.root, "log")
    assert site.record.owns_branch
    shop.sh(f"git worktree remove {site.root}; git branch -D feature/x; git switch -c next")
    assert shop.provide("feature/x").base == "next"


@pytest.mark.parametrize("name", ["", "..", "../up", "/abs", "-b", "a b", "a/../b", "@", "x" * 101])
def test_bad_names(shop, name):
    with pytest.raises(UnstuckError, match="branch's name"):
        shop.provide(name)


def test_what_stands_in_the_way_is_named(tmp_path):
    shop = Shop(tmp_path, {})
    (tmp_path / "plain").mkdir()
    with pytest.raises(UnstuckError, match="not in a git repository"):
        shop.provide(cwd=tmp_path / "plain")
    with pytest.raises(UnstuckError, match="no commit"):
        shop.provide()
    repository(shop.root, {"a": "a"})
    with pytest.raises(UnstuckError, match="already"):
        shop.provide("main")
    write(shop.root.with_name("shop.worktrees"), {"fix/theirs": "x"})
    with pytest.raises(UnstuckError, match="no worktree of this repository"):
        shop.provide()


def test_ignored_files_are_copied_and_stay_ignored(shop):
    secrets = {".env": "1", "src/.env.local": "2", "node_modules/x/.env": "3", "a.log": "4"}
    write(shop.root, {**secrets, "notes": "untracked"})
    (shop.root / ".env").chmod(0o600)

    def copied(name):
        return contents(shop.provide(name).root).keys() & {*secrets, "notes", "key"}

    assert copied("plain") == {".env", "src/.env.local"}
    assert (shop.home / "shop.worktrees/plain/.env").stat().st_mode & 0o777 == 0o600
    # Only the main checkout ignores `key`, so a commit in the worktree would pick it up.
    shop.sh("echo key >> .gitignore; echo secret > key")
    write(shop.root, {".worktreeinclude": "\ufeff*.log\r\nnode_modules/\r\nnotes\r\nkey\r\n"})
    assert copied("listed") == {"a.log", "node_modules/x/.env"}
    (shop.root / ".worktreeinclude").write_text("*.log\n", encoding="utf-16")
    assert copied("wide") == {"a.log"}


def test_setup_runs_until_it_has_passed(shop):
    with pytest.raises(UnstuckError, match=r"(?s)`echo No disk; exit 3`.*status 3.*\nNo disk"):
        shop.provide(setup="echo No disk; exit 3")
    for _ in range(2):
        site = shop.provide(setup="echo $UNSTUCK_PORT >> setup.log")
    assert (site.root / "setup.log").read_text() == f"{site.record.port}\n"


def test_a_partial_sparse_clone_with_a_branch_that_only_its_remote_has(shop):
    shop.sh("git switch -c tax; echo 19 > tax; git add tax; git commit -m Tax; git switch main")
    shop.sh("git config uploadpack.allowFilter true")
    shop.sh(f"git clone --filter=blob:none --sparse file://{shop.root} ../clone")
    site = shop.provide("tax", cwd=shop.home / "clone")
    assert contents(site.root).keys() == {".git", ".gitignore", "a.txt", "tax"}
    assert examine(shop.provide("clean", cwd=shop.home / "clone")).keep is None
    shop.root = shop.home / "clone"
    shop.sh("git commit -m Moved --allow-empty")
    write(site.root, {"new": "work"})
    shop.land("tax", verify="test ! -e src")
    assert shop.sh("git ls-files").split() == [".gitignore", "a.txt", "new", "src/b.txt", "tax"]


def test_a_bare_repository_is_its_own_main_checkout(shop):
    shop.sh("git clone --bare . ../code/blog.git")
    shop.root = shop.home / "code/blog.git"
    root = shop.work("echo new > new")
    assert (root, described(root).repository) == (Path(f"{shop.root}.worktrees/fix"), "blog")
    shop.land()
    assert shop.log() == ["Work", "Start"]


def test_a_reftable_names_its_branch(shop):
    # The start of a table, as git writes it: a header, and HEAD's record.
    start = b"REFT\x01\x00\x10\x00" + bytes(16) + b"r\x00\x00\x40\x00"
    tables = {"1.ref": start + b"\x23HEAD\x00\x0erefs/heads/fix\0", "2.ref": start + b"\x71refs/"}
    write(shop.root / ".git/reftable", {**tables, "tables.list": "1.ref\n2.ref\n"})
    write(shop.root, {".git/HEAD": "ref: refs/heads/.invalid\n"})
    assert described(shop.root).branch == "fix"
    write(shop.root / ".git/reftable", {"2.ref": start + b"\x21HEAD\x00" + b"\xab" * 20})
    assert described(shop.root).branch == "abababab"


def test_it_says_whether_it_is_clean_and_merged(shop, tmp_path):
    root = shop.work("git config status.showUntrackedFiles no; touch new run.log")
    assert "not committed" in examine(shop.site()).keep
    shop.sh("git add new; git commit -m Work", root)
    assert "has commits" in examine(shop.site()).keep
    shop.sh("git merge fix")
    assert (examine(shop.site()).keep, examine(shop.site()).ignored) == (None, ("run.log",))
    git(shop.root, "worktree", "add", tmp_path / "own")
    for persons in (tmp_path / "own", shop.root):
        assert site_at(shop.store, find_worktree(str(persons), {}), shop.env) is None


@pytest.mark.parametrize(
    ("rules", "carried"),
    [
        ({"/a/shop": "TRUST_FOLDER"}, True),
        ({}, False),
        ({"/a/shopping": "TRUST_FOLDER"}, False),
        ({"/a/shop": "DO_NOT_TRUST"}, False),
        ({"/a/shop": "TRUST_FOLDER", "/a/shop.worktrees": "DO_NOT_TRUST"}, False),
        (["/a/shop"], False),
    ],
)
def test_only_trust_is_carried_over(tmp_path, rules, carried):
    write(tmp_path, {".gemini/trustedFolders.json": json.dumps(rules)})
    folders = Path("/a/shop"), Path("/a/shop.worktrees/fix")
    text = gemini.ADAPTER.trust_list.extended(*folders, {"HOME": str(tmp_path)})
    assert (text and json.loads(text)) == (
        {**rules, "/a/shop.worktrees/fix": "TRUST_FOLDER"} if carried else None
    )
