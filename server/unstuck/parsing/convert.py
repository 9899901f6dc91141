"""Strict conversion between JSON-like data and attrs classes, with camelCase names.

The stock converter coerces: it reads "false" as true and "ls" as ["l", "s"]. These don't.
"""

from __future__ import annotations

import difflib
import json
import math
import typing
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache
from typing import Any, TypeVar

import attrs
import cattrs
from cattrs.errors import AttributeValidationNote, IterableValidationNote
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

T = TypeVar("T")
Json = dict[str, Any]


class ShapeError(ValueError):
    """Data of the wrong shape. `path` leads to the field at fault."""

    def __init__(self, path: tuple[str | int, ...], cause: str) -> None:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
        where = "".join(steps).lstrip(".")
        super().__init__(f"{where}: {cause}" if where else cause)
        self.path = path
        self.cause = cause


def from_wire(data: object, shape: type[T]) -> T:
    return _structure(_WIRE, data, shape)


def from_file(data: object, shape: type[T]) -> T:
    """Like `from_wire`, but a named value such as a mode may be in any letter case."""
    return _structure(_FILES, data, shape)


def to_wire(value: object) -> Any:
    return _WIRE.unstructure(value)


@cache
def camel(name: str) -> str:
    head, *tail = name.rstrip("_").split("_")
    return head + "".join(word.title() for word in tail)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the closest known word, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    closest = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.65)
    return f"; did you mean {by_lower_case[closest[0]]}?" if closest else ""


def _structure(converter: cattrs.Converter, data: object, shape: type[T]) -> T:
    try:
        return converter.structure(data, shape)
    except (cattrs.BaseValidationError, TypeError, ValueError) as error:
        raise _first_fault(error, ()) from None


def _first_fault(error: BaseException, path: tuple[str | int, ...]) -> ShapeError:
    for note in getattr(error, "__notes__", ()):
        if isinstance(note, AttributeValidationNote):
            path = (*path, camel(note.name))
        elif isinstance(note, IterableValidationNote):
            path = (*path, note.index)
    if isinstance(error, cattrs.BaseValidationError):
        return _first_fault(error.exceptions[0], path)
    if isinstance(error, ShapeError):
        return ShapeError((*path, *error.path), error.cause)
    return ShapeError(path, "is required" if isinstance(error, KeyError) else str(error))


def _wrong(expected: str, value: object) -> TypeError:
    return TypeError(f"expected {expected}, got {json.dumps(value, default=str):.40}")


def _exactly(kind: type, expected: str) -> Callable[[Any, Any], Any]:
    def check(value: Any, _: Any) -> Any:
        if type(value) is not kind:
            raise _wrong(expected, value)
        return value

    return check


def _number(value: Any, _: Any) -> float:
    if type(value) not in (int, float) or abs(value) > 2**53 or math.isnan(value):
        raise _wrong("a number", value)
    return float(value)


def _whole_number(value: Any, _: Any) -> int:
    if type(value) not in (int, float) or abs(value) > 2**53 or value % 1 != 0:
        raise _wrong("a whole number", value)
    return int(value)


def _is_generic(*kinds: object) -> Callable[[object], bool]:
    return lambda shape: typing.get_origin(shape) in kinds


def is_text_or_words(shape: object) -> bool:
    return shape in (str | tuple[str, ...], str | tuple[str, ...] | None)


def _make_converter(fold_case: Callable[[str], str]) -> cattrs.Converter:
    converter = cattrs.Converter(unstruct_collection_overrides={tuple: list})

    def names(shape: Any) -> dict[str, Any]:
        return {field.name: override(rename=camel(field.name)) for field in attrs.fields(shape)}

    def choice(value: Any, shape: Any) -> Any:
        try:
            return shape(fold_case(value) if isinstance(value, str) else None)
        except ValueError:
            raise _wrong(f"one of {', '.join(shape)}", value) from None

    def sequence(value: Any, shape: Any) -> Any:
        if not isinstance(value, list):
            raise _wrong("a list", value)
        kind = typing.get_args(shape)[0]
        return typing.get_origin(shape)(item(*pair, kind) for pair in enumerate(value))

    def text_or_words(value: Any, shape: Any) -> Any:
        if isinstance(value, str) or (value is None and type(None) in typing.get_args(shape)):
            return value
        if not isinstance(value, list):
            raise _wrong("a string or a list", value)
        return sequence(value, tuple[str, ...])

    def mapping(value: Any, shape: Any) -> Any:
        if not isinstance(value, dict):
            raise _wrong("an object", value)
        return {key: item(key, each, typing.get_args(shape)[1]) for key, each in value.items()}

    def item(key: str | int, value: Any, shape: Any) -> Any:
        try:
            return _structure(converter, value, shape)
        except ShapeError as error:
            raise ShapeError((key, *error.path), error.cause) from None

    def record(shape: Any) -> Callable[[Any, Any], Any]:
        structure = make_dict_structure_fn(shape, converter, **names(shape))
        known = [camel(field.name) for field in attrs.fields(shape)]

        def checked(value: Any, _: Any) -> Any:
            if not isinstance(value, dict):
                raise _wrong("an object", value)
            for key in value:
                if key not in known:
                    raise ShapeError((key,), f"unknown name{suggestion(key, known)}")
            return structure(value, shape)

        return checked

    converter.register_structure_hook(str, _exactly(str, "a string"))
    converter.register_structure_hook(bool, _exactly(bool, "true or false"))
    converter.register_structure_hook(int, _whole_number)
    converter.register_structure_hook(float, _number)
    converter.register_structure_hook_func(_is_generic(list, tuple), sequence)
    converter.register_structure_hook_func(_is_generic(dict), mapping)
    converter.register_structure_hook_func(is_text_or_words, text_or_words)
    # Each is compiled once: cattrs would do so for every record that holds it, and after each new
    # kind of list again.
    converter.register_structure_hook_factory(attrs.has, cache(record))
    converter.register_structure_hook(StrEnum, choice)
    converter.register_unstructure_hook_factory(
        attrs.has, cache(lambda shape: make_dict_unstructure_fn(shape, converter, **names(shape)))
    )
    return converter


_WIRE = _make_converter(str)
_FILES = _make_converter(str.lower)
