"""A repository with agents' worktrees, driven by direct calls."""

import os
import subprocess

from tests.support.repositories import contents, git, repository, write
from unstuck.project.linked import making, removing
from unstuck.project.linked.landing import Landing
from unstuck.project.linked.site import site_named
from unstuck.settings import Settings
from unstuck.store.worktrees import WorktreeStore
from unstuck.wire.landing import LandParams

FILES = {"a.txt": "one\n", "src/b.txt": "two\n", ".gitignore": "*.log\n.env*\nnode_modules/\n"}
GIT_CONFIG = """[user]
name = Ada
email = ada@example.com
[gc]
auto = 0
[protocol "file"]
allow = always
"""


class Shop:
    def __init__(self, folder, files=FILES):
        self.home = folder.resolve()
        self.root = repository(self.home / "shop", files)
        self.store = WorktreeStore(self.home / "state")
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        write(self.home, {".gitconfig": GIT_CONFIG})

    def sh(self, line, folder=None):
        options = {"cwd": folder or self.root, "env": self.env, "capture_output": True}
        done = subprocess.run(["sh", "-ec", line], text=True, check=False, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def provide(self, name="fix", cwd=None, **settings):
        settings = Settings(**{"setup": "", **settings})
        return making.provide(self.store, str(cwd or self.root), name, self.env, settings)

    def work(self, line, name="fix"):
        site = self.provide(name)
        self.sh(line, site.root)
        return site.root

    def site(self, name="fix", removed=False):
        return site_named(self.store, name, str(self.root), self.env, removed=removed)

    def bring(self, name="fix", verify=None, setup=None, **params):
        """The landing up to its fast-forward."""
        settings = Settings(verify=verify, setup=setup)
        return Landing(self.site(name), LandParams(**params), settings, "Work").run()

    def land(self, name="fix", **params):
        plan = self.bring(name, **params)
        assert plan.done
        removing.remove(self.site(name), 14, landed=True)
        return plan

    def discard(self, name="fix", days=14):
        removing.remove(self.site(name), days, landed=False)

    def bring_back(self, name="fix"):
        removing.bring_back(self.site(name, removed=True))

    def log(self, branch="main"):
        return git(self.root, "log", "--format=%s", branch).decode().splitlines()

    def hook(self, name, line):
        write(self.root, {f".git/hooks/{name}": f"#!/bin/sh\n{line}\n"})
        (self.root / ".git/hooks" / name).chmod(0o755)


def state_of(*checkouts):
    """All that a person can see of each: its files, what is staged, its HEAD and the branches."""
    asked = ("status --porcelain=2 --branch", "branch -v", "worktree list", "stash list")
    return [(contents(each), [git(each, *it.split()) for it in asked]) for each in checkouts]
