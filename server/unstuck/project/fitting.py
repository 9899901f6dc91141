"""Chooses what a checkpoint leaves out when its changes would not fit in the vault."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

from unstuck.project.vault import folders_of

NO_ROOM = "too much for `checkpointStoreMb`"


def too_large(sizes: Mapping[str, int], saved: Collection[str], room: int) -> dict[str, str]:
    """The largest files and new folders, with the reason. `saved` are the files saved so far.

    Those of a like size go together, since half a data set would only crowd out earlier turns.
    """
    known = {folder for path in saved for folder in folders_of(path)}
    parts: Counter[str] = Counter()
    for path, size in sizes.items():
        new_folders = [folder for folder in folders_of(path) if folder not in known]
        parts[new_folders[-1] if new_folders else path] += size
    most = room
    while sum(size for size in parts.values() if size <= most) > max(room, 0):
        most //= 2
    return {path: NO_ROOM for path, size in parts.items() if size > most}
