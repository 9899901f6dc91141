"""Runs git, and waits for it. The server calls this package only in a child process."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve, field, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.text.masking import plain_line

_PERSONS_VARIABLES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSH", "GIT_ALLOW_PROTOCOL", "GIT_LFS_")

FETCH = (
    *("-c", "protocol.file.allow=always", "fetch"),
    *("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"),
)
"""From another folder on this machine, with no side effects."""

NAMED_PATHS = 200
"""Git is asked about so many paths by name. For more, it is quicker to have it list all."""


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

    def with_variables(self, **variables: str) -> Git:
        return evolve(self, variables={**self.variables, **variables})

    def as_unstuck(self) -> Git:
        """For a commit that no branch gets, and which so needs nobody's identity."""
        identity = {"NAME": "Unstuck", "EMAIL": "unstuck@localhost"}
        roles = ("AUTHOR", "COMMITTER")
        return self.with_variables(
            **{f"GIT_{role}_{part}": text for role in roles for part, text in identity.items()}
        )

    @property
    def environment(self) -> dict[str, str]:
        # An inherited GIT_DIR or GIT_INDEX_FILE would send git to another repository. The user's
        # configuration stays, since without its `safe.directory` git may refuse the project.
        env = {
            name: text
            for name, text in self.env.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_PATH"))
        }
        return {**env, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", **self.variables}

    def start(self, *words: str, output: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *self.options, *words],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            raise GitError(f"{error.filename or 'git'}: {error.strerror}") from None


def project_git(root: Path, env: Mapping[str, str]) -> Git:
    """For questions to the project's own repository, and never to one above it."""
    variables = {"GIT_CEILING_DIRECTORIES": str(root.parent), "GIT_NO_LAZY_FETCH": "1"}
    return Git(root, env, ("-c", "core.fsmonitor="), variables)


def persons_git(root: Path, env: Mapping[str, str]) -> Git:
    """For changes that a person has asked for. A partial clone may fetch, but nothing prompts."""
    variables = {name: text for name, text in env.items() if name.startswith(_PERSONS_VARIABLES)}
    variables |= {"GIT_CEILING_DIRECTORIES": str(root.parent), "GIT_TERMINAL_PROMPT": "0"}
    # gpg would ask for a passphrase on this terminal, which another program is reading.
    env = {name: text for name, text in env.items() if name != "GPG_TTY"}
    return Git(root, env, ("-c", "core.fsmonitor=", "-c", "submodule.recurse=false"), variables)


def finish(process: subprocess.Popen[bytes], stdin: bytes = b"") -> bytes:
    return finish_with_warnings(process, stdin)[0]


def finish_with_warnings(process: subprocess.Popen[bytes], stdin: bytes = b"") -> tuple[bytes, str]:
    output, errors = process.communicate(stdin)
    if process.returncode:
        raise failure(process.returncode, errors)
    return output, os.fsdecode(errors)


def failure(status: int, errors: bytes) -> GitError:
    lines = errors.decode(errors="replace").splitlines()
    causes = [each.partition(": ")[2] for each in lines if each.startswith(("error", "fatal"))]
    cause = next(iter(causes or lines), f"it ended with status {status}")
    if cause.endswith(":"):
        cause += ",".join(f" {each[1:]}" for each in lines if each.startswith("\t"))
    return GitError(f"git: {plain_line(cause, 300)}")


def split(output: bytes) -> list[str]:
    """The entries of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(entries: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{entry}\0" for entry in entries))
