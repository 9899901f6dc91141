"""Other packages change a detector or a session only through its methods."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import unstuck

SOURCE = Path(unstuck.__file__).parent


@cache
def attributes():
    return [
        (path.relative_to(SOURCE), node)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute)
    ]


def attributes_outside(package, use):
    for path, node in attributes():
        if path.parts[0] != package and isinstance(node.ctx, use):
            yield f"{path}: {ast.unparse(node)}"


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
