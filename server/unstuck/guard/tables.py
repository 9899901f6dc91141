"""Lets long lists of names be written as plain text."""

from collections.abc import Mapping
from typing import TypeVar

_Value = TypeVar("_Value")


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def by_name(table: Mapping[str, _Value]) -> dict[str, _Value]:
    """Gives each of the names in a key an entry of its own."""
    return {name: value for key, value in table.items() for name in key.split()}
