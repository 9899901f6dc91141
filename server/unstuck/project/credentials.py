"""Which saved files hold credentials, so that their content is never shown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from unstuck.guard import path_names as names
from unstuck.project.changes import Change, blobs, saved_blobs
from unstuck.project.vault import EMPTY_BLOB, Vault
from unstuck.text.masking import mask_secrets

_SEARCHED_BYTES = 32 * 1024
_SEARCHED_FILES = 50


def is_credentials(path: str) -> bool:
    """Wider than the guard's rule, since leaving a file out of a diff stops no work."""
    *folders, name = path.lower().split("/")
    if names.NOT_SECRET.search(name):
        return False
    return (
        name in names.SECRET_FILES
        or name in names.SECRET_FILES_IN_HOME
        or name.startswith((".env-", ".env_", ".env~"))
        or name.endswith((".env", ".tfvars"))
        or any(folder in names.SECRET_FOLDERS for folder in folders)
        or names.SECRET_PATH.search(f"/./{path.lower()}") is not None
    )


def not_to_show(
    vault: Vault, changes: Mapping[str, Change], ignored: Collection[str], ends: Collection[str]
) -> set[str]:
    """Credentials files, files that hold a secret from one, and ignored files with any secret.

    `ends` are the checkpoints whose credentials files count.
    """
    saved = {each for end in ends for each in saved_blobs(vault, end).items()}
    secret = {blob for path, blob in saved if is_credentials(path)} - {EMPTY_BLOB}
    found = set()
    with blobs(vault) as read:
        values = {
            value for blob in sorted(secret)[:_SEARCHED_FILES] for value in _values(read(blob))
        }
        for path, change in changes.items():
            own = [each.blob for each in (change.before, change.after) if each]
            if (
                is_credentials(path)
                or not secret.isdisjoint(own)
                or (path in ignored and any(_has_a_secret(_text(read(blob))) for blob in own))
                or (values and any(_holds_one_of(read(blob), values) for blob in own))
            ):
                found.add(path)
    return found


def _values(content: bytes) -> Iterator[bytes]:
    """Those that are secret, and too odd to turn up in another file by chance."""
    for line in filter(_has_a_secret, _text(content).splitlines()):
        value = re.sub(r"^[^=:]{1,80}[=:]", "", line).strip(" \t,\"'")
        if len(value) >= (12 if value.isalpha() else 8):
            yield value.encode()


def _holds_one_of(content: bytes, values: Collection[bytes]) -> bool:
    return any(value in content for value in values)


def _text(content: bytes) -> str:
    """The start of a file that is not binary."""
    start = content[:_SEARCHED_BYTES]
    return "" if b"\0" in start else start.decode(errors="replace")


def _has_a_secret(text: str) -> bool:
    return mask_secrets(text) != text
