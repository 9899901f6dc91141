"""A database is saved and put back with its log, or not at all."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.project.test_undo import refusal
from tests.support.repositories import write
from unstuck.errors import Code
from unstuck.project import saving
from unstuck.project.git import GitError

WRITER = """
import os, sqlite3, sys
for count in (500, 50):
    db = sqlite3.connect("shop.db")
    db.execute("pragma cache_size = 1")
    db.executemany("insert into orders values (?)", [("b" * 200,)] * count)
    if count == 500 or sys.argv[1] == "wal":
        db.commit()
    if count == 500:
        db.close()
os._exit(0)
"""
SERVER = """
import sqlite3, sys
db = sqlite3.connect("shop.db")
for line in sys.stdin:
    db.executescript(line)
    print(flush=True)
"""


def make_database(project, mode, ignored):
    write(project.root, {".gitignore": ignored})
    with closing(sqlite3.connect(project.root / "shop.db")) as db:
        db.executescript(f"pragma journal_mode = {mode}; create table orders(note)")


def write_and_crash(project, mode):
    subprocess.run([sys.executable, "-IS", "-c", WRITER, mode], cwd=project.root, check=True)


def orders(project):
    with closing(sqlite3.connect(project.root / "shop.db")) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        return db.execute("select count(*) from orders").fetchone()[0]


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize(
    ("ignored", "room"), [("*.db-*", 0), ("*.db", 0), ("nothing", 0), ("*.db*", 9)]
)
def test_it_goes_back_with_its_log_or_not_at_all(project, mode, ignored, room):
    project.bound(ignored_files=room)
    make_database(project, mode, ignored)
    project.begin()
    write_and_crash(project, mode)
    project.recorder.end()
    project.undo(force=True)
    is_saved = ignored == "nothing" or room
    assert orders(project) == (0 if is_saved else {"wal": 550, "delete": 500}[mode])


def test_rows_that_were_only_in_an_ignored_log_come_back(project):
    make_database(project, "wal", "*.db*")
    write_and_crash(project, "wal")
    project.turn("cp a.txt shop.db; rm shop.db-wal")
    assert project.undo().done
    assert orders(project) == 550


def test_an_open_one_stays_even_by_force_and_goes_back_once_it_is_closed(project):
    make_database(project, "wal", "*.db*")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=project.root, **pipes) as server:

        def add_an_order():
            print("insert into orders values (1)", file=server.stdin, flush=True)
            server.stdout.readline()

        add_an_order()
        project.begin()
        add_an_order()
        project.sh("rm a.txt")
        project.recorder.end()
        assert "a database in use" in project.undo().notices[0]
        assert "a program has open" in refusal(project, Code.CONFLICT)
        project.undo(force=True)
        assert ((project.root / "a.txt").exists(), orders(project)) == (True, 2)
        server.kill()
    assert project.undo().done
    assert orders(project) == 1


def test_an_ignored_one_that_has_moved_on_stays_and_lets_the_rest_go_back(project):
    write(project.root, {".gitignore": "*.db\n", "dev.db": "rows\n"})
    project.turn("echo tested >> dev.db; echo new | tee a.txt n.txt")
    project.sh("echo later >> dev.db")
    assert [each.path for each in project.undo().files] == ["a.txt", "n.txt"]
    assert (project.root / "dev.db").read_text() == "rows\ntested\nlater\n"
    project.undo(force=True)
    assert (project.root / "dev.db").read_text() == "rows\n"
    project.turn("cp dev.db old.bak; echo tested >> dev.db")
    project.sh("echo later >> dev.db")
    assert "old.bak" in refusal(project, Code.CONFLICT)


@pytest.mark.parametrize("git_notices", [False, True])
def test_one_that_is_written_while_it_is_read_is_left_out(project, monkeypatch, git_notices):
    make_database(project, "wal", "*.db*")
    read = saving._read_into_index

    def read_and_write(vault, kept, gone):
        project.sh("echo page >> shop.db")
        if git_notices and "shop.db" in kept:
            raise GitError("confused by unstable object source data")
        read(vault, kept, gone)

    monkeypatch.setattr(saving, "_read_into_index", read_and_write)
    assert "shop.db (being written all the time)" in project.recorder.prepare().left_out
