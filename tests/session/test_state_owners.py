"""Other packages change a detector or a session only through its methods."""

import ast
import re
from pathlib import Path

import pytest

import unstuck

SOURCE = Path(unstuck.__file__).parent


def attributes_outside(package, use):
    for path in SOURCE.rglob("*.py"):
        if path.relative_to(SOURCE).parts[0] != package:
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, use):
                    yield f"{path.relative_to(SOURCE)}: {ast.unparse(node)}"


@pytest.mark.parametrize(
    ("owner", "use", "pattern"),
    [
        ("detect", ast.Store, r"[ ._](detector|sampler|prompts?|turns|activity|run)\."),
        ("session", ast.Store, r"[ ._]session\."),
        ("session", ast.Load, r"[ ._]session\.(parts|context\.routines)$"),
    ],
)
def test_state_has_one_owner(owner, use, pattern):
    assert [each for each in attributes_outside(owner, use) if re.search(pattern, each)] == []
