"""Checkpoints beyond what git sees: ignored files, folders with no git, and submodules."""

import os
from pathlib import Path

import pytest

from tests.support.repositories import contents, git, repository, write
from unstuck.errors import Code, UnstuckError
from unstuck.project import ignored, scanning, stock

SECRET = "hunter2-of-the-shop"


def changed(project):
    return [file.path for file in project.diff().files]


def test_small_ignored_files_are_put_back(project):
    own = {".env": "A=1\n", "dev.db": "rows", "uploads/1/a.png": b"\0", "run.log": "started\n"}
    write(project.root, own | {".gitignore": ".env\n*.db\nuploads/\n*.log\n"})
    (project.root / ".env").chmod(0o600)
    before = contents(project.root)
    project.turn("cp a.txt .env; cp a.txt dev.db; rm -r uploads/1 run.log; echo x > uploads/new")
    assert changed(project) == [".env", "dev.db", "run.log", "uploads/1/a.png", "uploads/new"]
    after = contents(project.root)
    assert project.undo().done
    assert contents(project.root) == before
    project.undo(redo=True)
    assert contents(project.root) == after


def test_a_log_that_a_server_writes_is_no_change_and_stops_no_undo(project):
    write(project.root, {"a.log": "one\n", "b.log": "one\n"})
    project.turn("echo two | tee -a a.log a.txt new.log; rm b.log")
    project.sh("echo three | tee -a a.log b.log")
    assert [file.path for file in project.undo().files] == ["a.txt"]
    assert (project.root / "a.log").read_text() == "one\ntwo\nthree\n"


@pytest.mark.parametrize("patterns", ["node_modules\nenv\nvar\n", "env\n"])
def test_dependencies_are_neither_saved_nor_walked(project, monkeypatch, patterns):
    files = ["node_modules/a/index.js", "var/node_modules/b/x", "env/pyvenv.cfg", "env/lib/c/x"]
    write(project.root, dict.fromkeys(files, "x") | {".gitignore": patterns})
    walked, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda at: walked.add(Path(at).name) or scandir(at))
    project.turn(f"echo more | tee {' '.join(files)} var/notes")
    assert changed(project) == ["var/notes"]
    assert walked <= {"var", "env"}


def test_past_the_bounds_credentials_and_databases_are_still_saved(project, monkeypatch):
    monkeypatch.setattr(ignored, "FOLDER_ENTRIES", 3)
    project.bound(ignored_files=2)
    files = ["data/dev.db", *(f"data/set/{n}" for n in range(4)), "1.bak", "2.bak", "3.bak"]
    write(project.root, dict.fromkeys(files, "x") | {".gitignore": "data\n*.bak\n.env\n"})
    project.turn(f"echo more | tee .env {' '.join(files)}")
    assert changed(project) == [".env", "1.bak", "data/dev.db"]


@pytest.mark.parametrize(
    ("turn", "hidden"),
    [
        ("echo more >> .env", ".env"),
        ("mv .env notes.txt", "notes.txt"),
        ("cp .env copy", "copy"),
        ("cut -d= -f2 .env >> src/b.txt", "src/b.txt"),
        ("rm deploy/prod.env", "deploy/prod.env"),
        ("echo more >> local.yml", "local.yml"),
    ],
)
def test_credentials_are_listed_and_never_shown(project, tmp_path, turn, hidden):
    secrets = {
        ".env": f"API_TOKEN={SECRET}",
        "deploy/prod.env": f"{SECRET}2",
        "local.yml": f"password: {SECRET}",
    }
    write(project.root, secrets | {".gitignore": ".env\nlocal.yml\n"})
    project.turn(f"echo two >> a.txt; {turn}")
    diff = project.diff(patch_file=str(tmp_path / "patch"))
    assert hidden in changed(project) and f"{hidden} (credentials)" in diff.notices[-1]
    for patch in (diff.patch, (tmp_path / "patch").read_text()):
        assert "+two" in patch and SECRET not in patch


def test_a_folder_with_no_git(bare_project):
    write(bare_project.root, {"a.txt": "one", "node_modules/x/y": "x", "dist/main.js": "x"})
    before = contents(bare_project.root)
    bare_project.turn("rm a.txt; touch new; echo more | tee dist/main.js node_modules/x/y")
    assert changed(bare_project) == ["a.txt", "new"]
    assert ".git" not in " ".join(bare_project.undo().notices)
    assert contents(bare_project.root).keys() == before.keys()


@pytest.mark.parametrize("bound", ["ENTRIES_WITHOUT_GIT", "BYTES_WITHOUT_GIT"])
def test_a_large_folder_with_no_git_is_not_copied(bare_project, monkeypatch, bound):
    monkeypatch.setattr(scanning, bound, 3)
    write(bare_project.root, dict.fromkeys(("a", "b/c", "b/d"), "xx"))
    with pytest.raises(UnstuckError, match="has no git") as caught:
        bare_project.begin()
    assert caught.value.code == Code.LIMIT_PASSED
    assert not list(bare_project.store.folder.glob("*.git"))


def test_a_submodule_is_put_back_and_a_new_clone_is_left_alone(project, tmp_path):
    repository(tmp_path / "lib", {"lib.txt": "lib\n", ".gitignore": "out/\n"})
    git(project.root, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib")
    repository(project.root / "lib/inner", {"deep.txt": "deep\n"})
    before = contents(project.root)
    project.turn("echo x | tee lib/lib.txt lib/new; rm lib/inner/deep.txt; git clone -q ../lib new")
    assert changed(project) == ["lib/inner/deep.txt", "lib/lib.txt", "lib/new"]
    project.undo()
    assert (project.root / "new/lib.txt").exists()
    project.sh("rm -rf new")
    assert contents(project.root) == before


def test_files_are_copied_out_of_a_checkpoint_and_all_are_deleted(project, tmp_path):
    before = contents(project.root)
    project.turn("rm -r src")
    (vault,) = stock.vaults_of(project.state, str(project.root), project.recorder.env)
    assert not stock.vaults_of(project.state, str(tmp_path), project.recorder.env)
    first, last = stock.listed(vault)
    assert (first.moment, last.moment) == ("before task 1", "after task 1")
    stock.copy_out(vault, first.id, tmp_path / "copy")
    assert contents(tmp_path / "copy") == before
    with pytest.raises(UnstuckError, match="is there already"):
        stock.copy_out(vault, last.id, tmp_path / "copy")
    stock.delete(vault)
    assert [each.suffix for each in project.store.folder.iterdir()] == [".lock"]
    project.turn("rm a.txt")
    assert project.undo().done
