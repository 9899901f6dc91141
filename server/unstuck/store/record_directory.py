"""A folder with one record in each file. Servers share it without locks, as writes are atomic."""

from __future__ import annotations

import contextlib
import logging
import os
from pathlib import Path
from typing import Generic, TypeVar

from unstuck.parsing.regular_files import open_regular
from unstuck.store.privacy import ONLY_SECRETS, Privacy, Withholding
from unstuck.store.records import load_record, naming_failures, open_private

T = TypeVar("T")

log = logging.getLogger(__name__)


class RecordDirectory(Generic[T]):
    privacy = Privacy()

    def __init__(self, folder: Path, shape: type[T]) -> None:
        self._folder = folder
        self._shape = shape

    def keys(self) -> list[str]:
        with naming_failures(self._folder):
            try:
                names = os.listdir(self._folder)  # noqa: PTH208
            except (FileNotFoundError, NotADirectoryError):
                return []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def get(self, key: str) -> T | None:
        """A damaged record is reported and left where it is."""
        try:
            with open(self.path(key), "rb", opener=open_regular) as file:
                return load_record(file.read(), self._shape)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            log.warning("skipping %s: %s", self.path(key), error)
            return None

    def damaged(self) -> list[Path]:
        paths = {key: self.path(key) for key in self.keys()}
        return [path for key, path in paths.items() if self.get(key) is None and path.exists()]

    def put(self, key: str, record: T, withholding: Withholding = ONLY_SECRETS) -> None:
        draft = self._folder / f".{key}.{os.getpid()}.tmp"
        with naming_failures(self.path(key)):
            try:
                with os.fdopen(open_private(draft, os.O_WRONLY | os.O_TRUNC), "wb") as file:
                    file.write(self.privacy.dump(record, withholding))
                draft.replace(self.path(key))
            finally:
                with contextlib.suppress(OSError):
                    draft.unlink()

    def remove(self, key: str) -> None:
        with naming_failures(self.path(key)):
            self.path(key).unlink(missing_ok=True)

    def path(self, key: str) -> Path:
        return self._folder / f"{key}.json"
