"""What a project is."""

import os
import subprocess

import pytest

from tests.support.repositories import git, repository, write
from unstuck.approve.guard import Guard
from unstuck.config.file import Config, ProjectConfig
from unstuck.guard import Policy
from unstuck.project.worktree import find_worktree, place_of

HEAD = "ref: refs/heads/main\n"


def found_by_git(folder, env):
    words, env = ["git", "rev-parse", "--show-toplevel"], {"PATH": os.environ["PATH"], **env}
    return subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize(
    "stray",
    [
        {".git/leftover": ""},
        {".git/HEAD": HEAD},
        {".git/HEAD": "junk", ".git/objects/x": "", ".git/refs/x": ""},
        {".git/HEAD": HEAD, ".git/objects/x": "", ".git/refs/x": ""},
        {".git": "gitdir: /nowhere\n"},
    ],
)
def test_it_is_the_worktree_that_git_finds(project, stray):
    write(project.root / "src", stray)
    found = find_worktree(str(project.root / "src/deep"), {})
    assert (str(found.root) if found.git_folder else "") == found_by_git(
        project.root / "src/deep", {}
    )


def test_gits_ceiling_ends_the_search(project):
    env, folder = {"GIT_CEILING_DIRECTORIES": f"/x:{project.root}"}, project.root / "src"
    assert (find_worktree(str(folder), env).root, found_by_git(folder, env)) == (folder, "")
    assert find_worktree(str(project.root), env).git_folder


@pytest.mark.parametrize("whose", ["agent", "server"])
@pytest.mark.parametrize("name", ["HOME", "TMPDIR"])
@pytest.mark.parametrize("below", ["", "src"])
def test_it_never_reaches_the_home_or_the_temporary_folder(
    project, monkeypatch, whose, name, below
):
    link = project.root.with_name("link")
    link.symlink_to(project.root / below)
    env = {name: str(link)} if whose == "agent" else {}
    if whose == "server":
        monkeypatch.setenv(name, str(link))
    inside = find_worktree(str(project.root / "src/deep"), env)
    assert (inside.root, inside.git_folder) == (project.root / "src/deep", None)
    assert inside.is_project
    assert str(project.root) in inside.why_no_repository
    for folder in (link, project.root, project.root.parent):
        found = find_worktree(str(folder), env)
        assert (found.is_project, found.git_folder) == (False, None)
    own = repository(project.root / "src/deep", {})
    assert find_worktree(str(own), env).git_folder == own / ".git"


@pytest.mark.parametrize("folder", ["/", "/tmp", "/var/tmp", "/var"])
def test_the_systems_folders_are_no_project(folder):
    assert not find_worktree(folder, {"TMPDIR": "/elsewhere"}).is_project


def test_a_worktree_of_the_home_does_not_stand_for_it(project):
    git(project.root, "worktree", "add", linked := project.root.with_name("linked"))
    assert find_worktree(str(linked), {}).main_root == project.root
    assert find_worktree(str(linked), {"HOME": str(project.root)}).main_root is None


@pytest.mark.parametrize("below", ["", "src/deep"])
def test_the_guard_holds_a_change_elsewhere_in_the_home(project, below):
    cwd, env = str(project.root / below), {"HOME": str(project.root)}
    guard = Guard(place_of(cwd, find_worktree(cwd, env), env), Policy())
    assert "outside the project" in guard.check_command("rm ~/src/b.txt")


def test_the_innermost_folders_check_wins_also_for_an_agent_that_starts_in_a_part(project):
    folders = {"src": "inner", "": "outer"}
    tables = {str(project.root / it): ProjectConfig(verify=line) for it, line in folders.items()}
    config, worktree = Config(verify="any", projects=tables), find_worktree(str(project.root), {})
    assert config.settings_for(worktree, str(project.root)).verify == "outer"
    assert config.settings_for(worktree, str(project.root / "src/deep")).verify == "inner"


def test_a_table_for_a_part_counts_until_that_is_a_repository(project):
    config = Config(projects={str(project.root / "src/deep"): ProjectConfig(hold=("^make",))})
    worktree = find_worktree(str(project.root), {})
    (project.root / "src/.git").mkdir()
    assert config.settings_for(worktree).hold == ("^make",)
    repository(project.root / "src", {})
    assert config.settings_for(worktree).hold == ()
