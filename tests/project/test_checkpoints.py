import os

import pytest
from attrs import evolve

from tests.support.repositories import contents, git, write
from unstuck.project import ignored
from unstuck.project.vault import MEGABYTE
from unstuck.store.checkpoints import task_changes


def test_the_diff_of_a_turn_and_of_the_run(project):
    project.turn("echo more >> a.txt; printf '\\0' > image")
    project.turn("rm src/b.txt")
    assert [(f.path, f.kind, f.added, f.removed) for f in project.diff(all=True).files] == [
        ("a.txt", "update", 1, 0),
        ("image", "add", None, None),
        ("src/b.txt", "delete", 0, 1),
    ]
    assert "-two\n" in project.diff().patch
    assert " one\n+more\n" in project.diff(turn=1).patch
    told = task_changes(project.store.get("run1"), 2)
    assert (told.files, told.deleted, told.added, told.removed) == (1, 1, 0, 1)


def test_an_open_turn_is_shown_as_it_stands(project):
    project.begin()
    project.sh("rm a.txt")
    assert [file.path for file in project.diff().files] == ["a.txt"]
    assert project.changes() == {}


def test_the_projects_repository_is_not_touched_and_none_of_its_programs_run(project, tmp_path):
    spy = tmp_path / "spy"
    write(tmp_path, {"spy": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    spy.chmod(0o755)
    write(project.root, {".gitattributes": "* filter=spy diff=spy\n"})
    for key in ("core.fsmonitor", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"):
        git(project.root, "config", key, spy)
        git(project.root, "config", "--file", tmp_path / ".gitconfig", key, spy)
    for hook in ("post-index-change", "reference-transaction"):
        (project.root / ".git/hooks" / hook).symlink_to(spy)
    project.recorder.env["GIT_INDEX_FILE"] = str(project.root / ".git/index")
    own = contents(project.root / ".git")
    project.turn("echo more >> a.txt; rm -r src")
    assert project.diff().file_count == project.undo().file_count == 3
    assert contents(project.root / ".git") == own
    assert not (tmp_path / "ran").exists()


def test_every_list_of_ignored_files_counts(project, tmp_path):
    write(tmp_path, {".gitconfig": "[core]\nexcludesFile = ~/ignore\n", "ignore": "mine\n"})
    write(project.root, {".git/info/exclude": "local"})
    project.bound(ignored_files=0)
    project.turn("touch mine local x.log counted")
    assert [file.path for file in project.diff().files] == ["counted"]


def test_configuration_in_the_environment_reaches_the_projects_git_and_not_the_vault(project):
    write(project.state, {"ignore": "mine\n"})
    given = {"core.excludesFile": project.state / "ignore", "core.fileMode": "false"}
    project.recorder.env["GIT_CONFIG_COUNT"] = str(len(given))
    for index, (key, text) in enumerate(given.items()):
        project.recorder.env[f"GIT_CONFIG_KEY_{index}"] = key
        project.recorder.env[f"GIT_CONFIG_VALUE_{index}"] = str(text)
    project.bound(ignored_files=0)
    project.turn("touch mine; chmod +x a.txt")
    assert [file.path for file in project.diff().files] == ["a.txt"]
    project.turn("chmod -x a.txt")
    project.undo()
    assert os.access(project.root / "a.txt", os.X_OK)


def test_the_vault_takes_both_unicode_spellings_for_one_name_where_git_can(project):
    project.turn("touch new")
    (vault,) = project.store.folder.glob("*.git")
    assert git(vault, "config", "core.precomposeUnicode") == b"true\n"


@pytest.mark.parametrize(
    ("patterns", "is_ignored"),
    [("*", True), ("/play/", True), ("play/*", True), ("*.py", False), ("/*\n!/play", False)],
)
def test_an_agent_in_a_large_ignored_folder_is_told(project, monkeypatch, patterns, is_ignored):
    write(project.root, {".gitignore": patterns, "play/shop/cart": "one"})
    project.recorder = evolve(project.recorder, cwd=str(project.root / "play/shop"))
    monkeypatch.setattr(ignored, "FOLDER_ENTRIES", 0)
    on_the_card = project.turn("echo two > play/shop/cart").left_out or ""
    diff = project.diff()
    assert diff.file_count == (0 if is_ignored else 1)
    for told in (on_the_card, " ".join(diff.notices)):
        assert ("ignores play/shop/, so no checkpoint" in told) == is_ignored


def test_a_build_that_has_come_to_be_ignored_stops_counting(project):
    project.turn("mkdir out; touch out/main notes")
    project.sh("printf 'out\\nnotes' >> .gitignore")
    project.turn("echo more | tee out/main notes")
    assert [file.path for file in project.diff().files] == ["notes"]


def test_a_state_folder_inside_the_project_is_not_saved(project):
    project.recorder = evolve(project.recorder, state_folder=project.root / "my [state]")
    project.turn("touch new")
    assert [file.path for file in project.diff().files] == ["new"]


def test_a_fifo_in_a_files_place_is_not_read(project):
    assert "a.txt (not a regular file)" in project.turn("rm a.txt; mkfifo a.txt").left_out


def test_another_agent_at_work_in_the_folder_is_named(project):
    other = evolve(project.recorder.blank, name="codex", runs=("run2",))
    project.begin()
    evolve(project.recorder, blank=other).begin(1, 1, prepared=False, notices=())
    project.recorder.end()
    assert "codex worked in this folder" in project.diff().notices[0]


def test_a_tracked_file_in_an_ignored_folder_is_read_only_when_it_changes(project):
    project.sh("echo out/ >> .gitignore; mkdir out; touch out/junk")
    project.sh("head -c 900000 /dev/urandom > out/kept; git add -f out/kept")
    project.bound(total_bytes=3 * MEGABYTE // 2)
    project.turn("touch out/more")
    assert project.diff().file_count == 0


def test_a_secret_in_a_commit_message_is_masked(project):
    secret = "ghp_" + "a1B2" * 9
    project.turn(f"git -c user.name=A -c user.email=a@b commit --allow-empty -m 'Use {secret}'")
    assert project.changes()[1].commits[0].endswith(" Use [masked]")
