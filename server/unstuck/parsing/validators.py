"""Validators for attrs fields, whose messages name the field as a user writes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sized
from typing import Any

from attrs import Attribute

from unstuck.parsing.convert import ShapeError, camel

Validator = Callable[[Any, "Attribute[Any]", Any], None]


def between(least: float, most: float = float("inf")) -> Validator:
    def check(_: object, attribute: Attribute[Any], value: float | None) -> None:
        if value is not None and not least <= value <= most:
            bound = f"at least {least}" if value < least else f"at most {most}"
            raise ShapeError((camel(attribute.name),), f"must be {bound}, got {value}")

    return check


def not_empty(_: object, attribute: Attribute[Any], value: Sized | None) -> None:
    if value is not None and not value:
        raise ShapeError((camel(attribute.name),), "must not be empty")


def colour(_: object, attribute: Attribute[Any], value: str | None) -> None:
    if value is not None and not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        raise ShapeError((camel(attribute.name),), "must be a colour like #1e1e1e")
