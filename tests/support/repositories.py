"""Small git projects, and a way to compare folders byte for byte."""

import os
import stat
import subprocess
from pathlib import Path

# With no clean-up in the background, which would go on after the test.
_OPTIONS = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0")


def git(root, *words):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *_OPTIONS, *map(str, words)]
    return subprocess.run(command, cwd=root, env=env, check=True, capture_output=True).stdout


def write(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def repository(root, files):
    """With one commit, unless it has no files."""
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--initial-branch=main")
    if files:
        write(root, files)
        git(root, "add", "--all", "--force")
        git(root, "commit", "-m", "Start")
    return root


def contents(root):
    """The mode and the bytes of each file, link and folder, less the top `.git`."""
    found = {}
    for folder, folders, files in os.walk(root):
        if folder == str(root):
            folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = path.read_bytes() if stat.S_ISREG(mode) else None
            found[str(path.relative_to(root))] = (
                oct(mode),
                path.readlink() if path.is_symlink() else content,
            )
    return found
