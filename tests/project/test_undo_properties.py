"""Random turns, and a second hand between them. Each piece of content is a line of its own."""

import gzip
import random
import re
from itertools import count

import pytest

from tests.project.test_plain_undo import GIT, let_the_file_clock_pass
from tests.support.repositories import contents, repository
from unstuck.errors import Code, UnstuckError

FOLDERS = ("", "src/", "data/", "lib/")
"""The third is ignored at first, and the last is a repository of its own."""


def lines_in(files):
    found = set()
    for _, content in files.values():
        while isinstance(content, bytes) and content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        if isinstance(content, bytes):
            found.update(re.findall(r"line\d+;", content.decode("latin-1")))
    return found


class Hands:
    def __init__(self, project, seed):
        self.project, self.random, self.numbers = project, random.Random(seed), count()
        self.written = []

    def line(self):
        self.written.append(f"line{next(self.numbers)};")
        return f"echo '{self.written[-1]}'"

    def name(self):
        ending = self.random.choice((".txt", ".txt", ".log"))
        return f"{self.random.choice(FOLDERS)}f{next(self.numbers)}{ending}"

    def files(self, *endings):
        listed = contents(self.project.root).items()
        found = [name for name, (_, it) in listed if isinstance(it, bytes) and ".git" not in name]
        return sorted(name for name in found if name.endswith(endings))

    def pick(self, *endings):
        return self.random.choice(self.files(*endings) or ["missing"])

    def act(self, *kinds):
        text, other = self.pick(".txt", ".log"), self.pick(".txt", ".log")
        anything, new = self.pick(""), self.name()
        outside = f"../outside/{self.random.randrange(3)}"
        commands = {
            "write": f"{self.line()} > {new}",
            "edit": f"{self.line()} >> {text}",
            "delete": f"rm {anything}",
            "move": f"mv {text} {new}",
            "move folder": f"mv {self.random.choice(FOLDERS[1:3])} moved{next(self.numbers)}",
            "fetch": f"mv {outside} {new}",
            "pack": f"gzip {anything}",
            "archive": f"tar czf {new}.tgz {text} && rm {text}",
            "append": f"[ {text} != {other} ] && cat {text} >> {other} && rm {text}",
            "ignore": f"echo /{anything} >> .gitignore",
            "unignore": "echo > .gitignore",
            "link": f"ln -s {anything} link{next(self.numbers)}",
            "hard link": f"ln {text} {new}",
            "switch": f"{GIT} checkout -q {self.random.choice(('main', 'other'))}",
        }
        command = commands[self.random.choice(kinds or list(commands))]
        self.project.sh(f"mkdir -p src data; ({command}) || true")


def play(project, seed):
    """Returns whether the plain undo was done."""
    hands = Hands(project, seed)
    repository(project.root, {".gitignore": "*.log\ndata/\n", "src/a.txt": "first\n"})
    project.sh(f"{GIT} checkout -qb other; echo other > o.txt; git add .; {GIT} commit -qm Other")
    project.sh("git checkout -q main; git init -q lib; mkdir ../outside")
    project.sh("; ".join(f"{hands.line()} > ../outside/{number}" for number in range(3)))
    for _ in range(6):
        hands.act("write")
    let_the_file_clock_pass()
    the_turns_own = set()
    for _ in range(hands.random.randint(1, 2)):
        project.begin()
        hands.written.clear()
        hands.act("write", "edit")
        for _ in range(hands.random.randint(1, 3)):
            hands.act()
        the_turns_own.update(hands.written)
        project.recorder.end()
        if hands.random.random() < 0.5:
            hands.act("write", "edit", "delete", "move")

    found = contents(project.root)
    try:
        plain = project.undo(turn=1).done
    except UnstuckError as error:
        if error.code is not Code.CONFLICT:
            raise
        plain = False
    if plain:
        assert lines_in(found) - lines_in(contents(project.root)) <= the_turns_own
    else:
        assert contents(project.root) == found
    if plain or project.undo(turn=1, force=True).done:
        project.undo(redo=True)
    assert without_folders(contents(project.root)) == without_folders(found)
    return plain


def without_folders(files):
    return {name: each for name, each in files.items() if each[1] is not None}


@pytest.mark.parametrize("batch", range(3))
def test_a_plain_undo_takes_only_what_the_turns_wrote_and_a_redo_restores_all(
    bare_project, tmp_path, batch
):
    seeds = range(7 * batch, 7 * batch + 7)
    done = [play(type(bare_project)(tmp_path / str(seed)), seed) for seed in seeds]
    assert any(done)
