"""Verdicts that depend on a real repository: its scripts, branches, stash and database."""

import pytest

from tests.project.test_look import Scene


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    scene = Scene(tmp_path_factory.mktemp("state"))
    scene.project.sh("""
        git checkout -qb work; git update-ref refs/remotes/origin/trunk HEAD
        git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk
        truncate -s 200M large/film.mov
        echo 'DROP TABLE IF EXISTS orders;' > schema.sql; echo 'SELECT 1;' > report.sql
        printf '\\357\\273\\277#!/bin/sh\\r\\nrm -r src\\r\\n' > harm.sh
        echo 'rm -rf scratch; t=$(mktemp -d); cd "$t" && rm -rf ./*' > tidy.sh
    """)
    return scene


def test_held(scene):
    expected = {
        "git push origin HEAD:trunk": "the default branch `trunk` from `work`",
        "git push origin trunk": "the default branch `trunk` from `work`",
        "git push mirror work:main": "the default branch `main` from `work`",
        "git stash -a": "3 of them in no checkpoint",
        "git stash push --include-untracked -m 'for now' large": "1 of them in no checkpoint",
        "sqlite3 dev.db < schema.sql": "`dev.db`, which is a database",
        "sh harm.sh": "In `harm.sh`, as changed in this run: `rm -r src` deletes",
    }
    verdicts = scene.verdicts(expected)
    assert {line: why for line, why in verdicts.items() if expected[line] not in (why or "")} == {}


def test_passed(scene):
    lines = (
        *("git push", "git push -u origin HEAD", "git push origin work main:old", "git stash"),
        *("git stash -u -- notes.md", "git stash show -u", "sqlite3 dev.db < report.sql"),
        *("sqlite3 new.db < schema.sql", "sqlite3 trial.db < schema.sql", "sh tidy.sh"),
    )
    assert scene.verdicts(lines) == dict.fromkeys(lines)
