"""Carries a person's trust in a folder over to its worktree, for Gemini CLI and Qwen Code.

The other CLIs do that themselves. These two get a copy of their list, which is never edited.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from unstuck.errors import FileError
from unstuck.parsing.user_files import read_text


@frozen
class TrustList:
    variable: str
    """Names the file, in place of the usual one."""
    home_variable: str
    below_variable: str
    below_home: str

    def extended(self, original: Path, copy: Path, env: Mapping[str, str]) -> str | None:
        """The list with `copy` in it, if it trusts `original` and has no rule for `copy`."""
        with suppress(FileError, ValueError, AttributeError, RecursionError):
            rules = json.loads(read_text(self._file(env)))
            if _is_trusted(rules, original) and _is_trusted(rules, copy) is None:
                return json.dumps({**rules, str(copy): "TRUST_FOLDER"})
        return None

    def _file(self, env: Mapping[str, str]) -> Path:
        if named := env.get(self.variable):
            return Path(named)
        if home := env.get(self.home_variable):
            return Path(home, self.below_variable, "trustedFolders.json")
        return Path(env.get("HOME") or Path.home(), self.below_home, "trustedFolders.json")


def _is_trusted(rules: Mapping[str, object], folder: Path) -> bool | None:
    """The longest rule that covers the folder decides."""
    for path, level in sorted(rules.items(), key=lambda rule: -len(rule[0])):
        covered = Path(path).parent if level == "TRUST_PARENT" else path
        if folder.is_relative_to(os.path.realpath(covered)):
            return level in ("TRUST_FOLDER", "TRUST_PARENT")
    return None
