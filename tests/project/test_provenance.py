"""Whose a file is, as the guard asks it in the middle of a turn."""

from attrs import evolve

from tests.project.test_plain_undo import let_the_file_clock_pass
from tests.support.repositories import write
from unstuck.guard.disk import FileFacts, Origin
from unstuck.project import stock
from unstuck.project.provenance import Custody


def facts(project, *paths):
    with Custody(project.recorder, ()).opened() as provenance:
        return [provenance.of(str(project.root / path)) for path in paths]


def test_each_origin(project):
    write(project.root, {"notes": "mine", "draft": "mine too"})
    let_the_file_clock_pass()
    project.turn("echo 1 | tee earlier shared")
    project.sh("echo person | tee -a shared between")
    let_the_file_clock_pass()
    project.begin()
    project.sh("echo 2 | tee -a a.txt draft new shared; mv notes moved")
    expected = {
        "src/b.txt": FileFacts(
            Origin.PERSON, True, in_git=True, was_in_git=True, was_committed=True
        ),
        "moved": FileFacts(Origin.PERSON, True),
        "a.txt": FileFacts(Origin.CHANGED, True, was_in_git=True, was_committed=True),
        "draft": FileFacts(Origin.CHANGED, True),
        "earlier": FileFacts(Origin.MADE, True),
        "new": FileFacts(Origin.MADE, True),
        "shared": FileFacts(Origin.UNKNOWN, True),
        "between": FileFacts(Origin.UNKNOWN, True),
        "/etc/passwd": FileFacts(),
    }
    assert dict(zip(expected, facts(project, *expected), strict=True)) == expected


def test_with_another_agent_at_work_nothing_is_known_to_be_its_own(project):
    other = evolve(project.recorder.blank, name="codex", runs=("run2",))
    project.begin()
    evolve(project.recorder, blank=other).begin(1, 1, prepared=False)
    project.sh("echo x > new")
    assert facts(project, "new")[0].origin is Origin.UNKNOWN


def test_what_was_asked_about_can_be_had_back(project, tmp_path):
    project.begin()
    project.sh("echo x > scratch")
    facts(project, "scratch")
    facts(project, "scratch")
    project.sh("rm scratch")
    project.recorder.end()
    (vault,) = stock.vaults_of(project.state, str(project.root), project.recorder.env)
    (during,) = (each for each in stock.listed(vault) if each.moment == "during task 1")
    stock.copy_out(vault, during.id, tmp_path / "copy")
    assert (tmp_path / "copy/scratch").read_text() == "x\n"
