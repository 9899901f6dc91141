"""Edits of the guard's lists reach running agents, and what is allowed holds in each worktree."""

from tests.support.client import PATIENCE_S, Client
from tests.support.forking import run_forked
from tests.support.repositories import git, repository

QUICK = {"countdownMs": 0}


def configure(home, text):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(text)


def held(agent):
    return agent.until(lambda now: now["attention"] == "prompt")["prompt"]


def test_a_new_hold_reaches_a_running_agent_and_its_removal_frees_the_prompt(home, puppet):
    agent = puppet(mode="auto", config=QUICK)
    configure(home, "hold = ['^make']\n")
    agent.call("send", text="run make docs")
    assert "`^make`" in held(agent)["hold"]
    configure(home, "")
    agent.until_shown("allowed by '1': make docs")


def test_a_projects_new_allow_frees_a_prompt_but_no_hold_of_a_request_is_lost(
    home, project, puppet
):
    agent = puppet("rm -rf data", mode="auto", config={**QUICK, "hold": ["first"]})
    agent.call("configure", config={"hold": ["second"]})
    held(agent)
    configure(home, f"[projects.'{project}']\nallow = ['rm -rf \\w+$']\n")
    agent.until_shown("allowed by '1': rm -rf data")
    for word in ("first", "second"):
        agent.call("send", text=f"run rm -rf {word}")
        agent.until(lambda now, word=word: f"`{word}`" in ((now["prompt"] or {}).get("hold") or ""))
        agent.call("deny")


def test_a_broken_file_keeps_the_earlier_patterns_and_says_so(home, puppet):
    configure(home, "hold = ['^make']\n")
    agent = puppet("make docs", mode="auto", config=QUICK)
    held(agent)
    configure(home, "readable = ['docs']\n")
    now = agent.until(lambda now: now.get("configNotice"))
    assert "readable[0]: must be an absolute path" in now["configNotice"]
    assert now["attention"] == "prompt" and not agent.keys
    configure(home, "hold = ['^make']\n")
    agent.until(lambda now: not now.get("configNotice"))


def run_check(home, folder, line, stdin=""):
    return run_forked(["check", line], stdin, {"UNSTUCK_HOME": str(home)}, folder, PATIENCE_S)


def test_what_is_allowed_in_a_linked_worktree_passes_in_the_others(client, home, project, puppet):
    repository(project, {"README": "shop\n"})
    first, second = project.with_name("first"), project.with_name("second")
    for tree in (first, second):
        git(project, "worktree", "add", str(tree))

    def check(folder):
        done = run_check(home, folder, "rm -rf data")
        return done.returncode, done.stdout

    refusal = (1, "Held: `rm` deletes `data` and everything in it.\n")
    assert check(second) == refusal
    asking = puppet("rm -rf data", cwd=str(first), mode="auto", config=QUICK)
    client.call("guard/allow", agentId=asking.id, promptId=held(asking)["id"])
    other = puppet("rm -rf data", cwd=str(second), mode="auto", config=QUICK)
    other.until_shown("allowed by '1': rm -rf data")
    assert (check(project), check(project.parent)) == ((0, "Passes.\n"), refusal)


def test_a_table_for_part_of_a_project_holds_in_all_of_it_and_allows_nothing(home, project):
    repository(project, {"docs/README": "shop\n"})
    configure(home, f"[projects.'{project}/docs']\nhold = ['^make']\nallow = ['rm -rf data']\n")

    def check(line, folder):
        return run_check(home, folder, "-", stdin=line).returncode

    assert [check(line, project / "docs") for line in ("make", "rm -rf data", "ls")] == [1, 1, 0]
    assert check("make", project) == 1


def test_a_table_for_a_repository_says_nothing_of_the_folder_above_it(home, project):
    repository(project, {"docs/README": "shop\n"})
    configure(home, f"[projects.'{project}/docs']\nhold = ['^make']\n")
    with Client(home) as client:
        inside, above = (
            client.call("guard/check", command="make", cwd=str(folder))["hold"]
            for folder in (project, project.parent)
        )
    assert (inside, above) == ("It matches your hold pattern `^make`.", None)
