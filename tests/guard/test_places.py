"""Paths, in projects that lie in odd places and behind real symlinks."""

import os

import pytest
from attrs import evolve

from tests.guard.cases import GUARD, PLACE, holds
from unstuck.approve.guard import Guard
from unstuck.guard import Policy


def guard_in(project, **changes):
    return Guard(evolve(PLACE, **{"cwd": project, "project": project, **changes}), Policy())


@pytest.mark.parametrize(
    "path",
    [
        *("cart.py", "src/../cart.py", "/home/dev/shop/a/b.py", "~/shop/a.py", "/tmp/notes.txt"),
        *(".gitignore", ".github/workflows/ci.yml", ".env.example", "CLAUDE.md"),
        *("app/[...slug]/page.tsx", ".claude/worktrees/fix/cart.py"),
    ],
)
def test_edits_that_pass(path):
    assert GUARD.check_edit(path) is None


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("../other/a.py", "outside the project"),
        ("/home/dev/shop-old/a.py", "outside the project"),
        ("/tmp/../etc/hosts", "outside the project"),
        ("~root/notes.txt", "can't be told"),
        ("~/.bashrc", "your own settings"),
        (".git", "git's own"),
        ("vendor/lib/.GIT/hooks/pre-commit", "git's own"),
        (".claude/settings.local.json", "agent's own settings"),
        (".claude/worktrees/fix/.claude/settings.json", "agent's own settings"),
        (".mcp.json", "agent's own settings"),
        ("~/.config/unstuck/config.toml", "Unstuck's own"),
        (".env", "credentials"),
        ("…/hooks/pre-commit", "Only a part"),
        (".../settings.json", "Only a part"),
        ("src/…/a.py", "Only a part"),
        ("", "Only a part"),
    ],
)
def test_edits_that_are_held(path, why):
    assert why in GUARD.check_edit(path)


@pytest.mark.parametrize(
    ("project", "line", "is_held"),
    [
        ("/tmp/work/shop", "touch a /tmp/b && rm -rf build", False),
        ("/tmp/work/shop", "rm -rf scratch", True),
        ("/tmp/work/shop", "touch ../a", True),
        ("/tmp/work/shop", "mv src ../../elsewhere", True),
        ("/tmp/work/shop", "touch /tmp/work/other/a", True),
        ("/tmp/work/shop", "echo > cart.py", True),
        ("/tmp/shop", "echo > cart.py", True),
        ("/tmp/build/shop", "rm -rf src", True),
        ("/tmp/tmp.XXXXXXXX", "rm -rf src", True),
        ("/home/dev/.dotfiles", "touch zshrc", False),
        ("/home/dev/shop/.claude/worktrees/fix", "touch a && git commit -am x", False),
        ("/home/dev/shop/.claude/worktrees/fix", "touch ../../settings.json", True),
        ("/home/dev/shop-fix", "echo 'gitdir: x' > .git", True),
        ("/home/dev/shop-fix", "touch ../shop/.git/worktrees/fix/HEAD", True),
    ],
)
def test_projects_in_odd_places(project, line, is_held):
    assert holds(guard_in(project).check_command(line)) == is_held


@pytest.mark.parametrize(
    ("folder", "line", "is_held"),
    [
        ("/home/dev", "ls Documents && cat notes.txt", False),
        ("/home/dev", "touch notes.txt", True),
        ("/home/dev", "rm Documents/lease.txt", True),
        ("/home/dev", "echo x >> .bashrc", True),
        ("/home/dev", "cat .ssh/id_rsa", True),
        ("/home/dev", "rm -rf build", True),
        ("/home/dev", "rm -rf .cache", True),
        ("/home/dev", "tar czf /tmp/all.tgz .", True),
        ("/tmp", "touch notes.txt", False),
        ("/tmp", "rm -rf other/node_modules", True),
        ("/", "ls && touch /tmp/a", False),
        ("/", "touch etc/motd", True),
    ],
)
def test_folders_that_are_no_project(folder, line, is_held):
    assert holds(guard_in(folder, has_project=False).check_command(line)) == is_held


def test_the_project_is_more_than_the_working_folder():
    guard = guard_in("/home/dev/shop", cwd="/home/dev/shop/web")
    assert guard.check_command("cp a.js ../api/") is None
    assert guard.check_command("cp a.js ../../api/")


def test_unstucks_folder_is_protected_inside_the_project_and_the_temporary_folder():
    guard = guard_in("/home/dev/shop", protected=("/home/dev/shop/state", "/tmp/home"))
    assert "Unstuck's own" in guard.check_edit("state/learned.json")
    assert "Unstuck's own" in guard.check_command("cp x /tmp/home/config.toml")
    assert "Unstuck's own" in guard.check_command("mv /tmp/home /tmp/away")


def test_a_temporary_folder_that_was_there_before_is_not_the_lines_own():
    guard = guard_in("/home/dev/shop", exists={"/tmp/old", "/home/dev/shop/src"}.__contains__)
    assert guard.check_command("mkdir -p /tmp/old/new && rm -rf /tmp/old/new") is None
    assert holds(guard.check_command("mkdir -p /tmp/old/new && rm -rf /tmp/old"))
    assert holds(guard.check_command("cd /tmp/gone; mkdir -p src; rm -rf src"))


def test_etc_is_known_where_it_is_a_link():
    guard = guard_in("/home/dev/shop", resolve=lambda path: path.replace("/etc", "/private/etc", 1))
    assert "credentials included" in guard.check_command("grep -r password /etc")


def test_symlinks_are_followed(tmp_path):
    project, outside = tmp_path / "shop", tmp_path / "outside"
    (project / ".git").mkdir(parents=True)
    (outside / "deep").mkdir(parents=True)
    links = {"out": outside / "deep", "meta": project / ".git", "dist": project / "src"}
    for name, target in {**links, "notes": outside / ".env"}.items():
        (project / name).symlink_to(target)
    (tmp_path / "alias").symlink_to(project)
    guard = guard_in(str(tmp_path / "alias"), temp=(), resolve=os.path.realpath)

    assert guard.check_edit("cart.py") is None
    assert "outside the project" in guard.check_edit("out/a.py")
    assert "outside the project" in guard.check_edit("out/../a.py")
    assert "git's own" in guard.check_edit("meta/config")
    assert "credentials" in guard.check_command("cat notes")
    assert "everything in it" in guard.check_command("rm -rf dist/")
