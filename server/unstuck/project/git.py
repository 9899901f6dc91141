"""Runs git, and waits for it. The server calls this package only in a child process."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import field, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.text.masking import plain_line


class GitError(UnstuckError):
    def __init__(self, cause: str) -> None:
        super().__init__(Code.BAD_FILE, cause)


@frozen
class Git:
    folder: Path
    env: Mapping[str, str]
    options: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(factory=dict)

    def run(self, *words: str, stdin: bytes = b"") -> bytes:
        return finish(self.start(*words), stdin)

    def line(self, *words: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*words, stdin=stdin)).removesuffix("\n")

    def ask(self, *words: str) -> str | None:
        """None where git fails, as it does to say no."""
        try:
            return self.line(*words)
        except GitError:
            return None

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        # An inherited GIT_DIR or GIT_INDEX_FILE would send git to another repository. The user's
        # configuration stays, since without its `safe.directory` git may refuse the project.
        env = {
            name: text
            for name, text in self.env.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_PATH"))
        }
        try:
            return subprocess.Popen(
                ["git", *self.options, *words],
                cwd=self.folder,
                env={**env, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", **self.variables},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise GitError(f"{error.filename or 'git'}: {error.strerror}") from None


def project_git(root: Path, env: Mapping[str, str]) -> Git:
    """For questions to the project's own repository, and never to one above it."""
    variables = {"GIT_CEILING_DIRECTORIES": str(root.parent), "GIT_NO_LAZY_FETCH": "1"}
    return Git(root, env, ("-c", "core.fsmonitor="), variables)


def finish(process: subprocess.Popen[bytes], stdin: bytes = b"") -> bytes:
    return finish_with_warnings(process, stdin)[0]


def finish_with_warnings(process: subprocess.Popen[bytes], stdin: bytes = b"") -> tuple[bytes, str]:
    output, errors = process.communicate(stdin)
    if process.returncode:
        lines = errors.decode(errors="replace").splitlines()
        causes = [each.partition(": ")[2] for each in lines if each.startswith(("error", "fatal"))]
        cause = next(iter(causes or lines), f"it ended with status {process.returncode}")
        raise GitError(f"git: {plain_line(cause, 300)}")
    return output, os.fsdecode(errors)


def split(output: bytes) -> list[str]:
    """The entries of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(entries: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{entry}\0" for entry in entries))
