"""Which saved files hold credentials, so that their content is never shown."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from unstuck.guard import path_names as names
from unstuck.project.changes import Change, blobs
from unstuck.project.vault import Vault
from unstuck.text.masking import mask_secrets

_SEARCHED_BYTES = 32 * 1024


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
    vault: Vault, changes: Mapping[str, Change], ignored: Collection[str], secret: Collection[str]
) -> set[str]:
    """Credentials files, copies of the `secret` blobs, and ignored files with a secret in them."""
    found = set()
    with blobs(vault) as read:
        for path, change in changes.items():
            own = [each.blob for each in (change.before, change.after) if each]
            if (
                is_credentials(path)
                or any(blob in secret for blob in own)
                or (path in ignored and any(_has_a_secret(read(blob)) for blob in own))
            ):
                found.add(path)
    return found


def _has_a_secret(content: bytes) -> bool:
    text = content[:_SEARCHED_BYTES].decode(errors="replace")
    return "\0" not in text and mask_secrets(text) != text
