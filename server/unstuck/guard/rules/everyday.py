"""Programs that need no rule of their own. Only `holdUnlisted` tells them from unknown ones."""

from unstuck.guard.tables import names

ONLY_NAME_FILES = names(
    """echo printf ls test [ stat file wc du df tree basename dirname realpath readlink cd pushd
    popd pwd which type whereis true false : exit return sleep seq expr let read export local
    declare typeset readonly unset set shift wait break continue getopts man help tldr date eza"""
)
"""Programs that neither open nor run what their arguments name."""

ONLY_READ = names(
    """head tail less more bat cut tr paste column comm join diff cmp nl tac rev fold fmt od hexdump
    strings base64 md5sum sha1sum sha256sum shasum cksum bc yes uname whoami id uptime free ps pgrep
    lsof top nproc ss netstat dig nslookup ping jobs clear cloc tokei zcat shellcheck hadolint
    yamllint nm objdump ldd"""
)
BUILD_AND_TEST = names(
    """pytest mypy pyright pylint flake8 tox nox coverage pre-commit sphinx-build mkdocs uvicorn tsc
    jest vitest mocha vite webpack esbuild rollup next playwright cypress rustc ctest ninja meson
    bazel java javac kotlinc rspec phpunit golangci-lint protoc"""
)

PROGRAMS = frozenset((*ONLY_NAME_FILES, *ONLY_READ, *BUILD_AND_TEST))
