"""Saves and restores the attributes that are marked `Carried`."""

from __future__ import annotations

import inspect
import json
import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import attrs
from cattrs.preconf.json import make_converter

from unstuck.core.carried import MARK
from unstuck.detect.prompts import PendingPrompt
from unstuck.settings import Settings

_SHARED = (PendingPrompt, Settings)
"""Several parts hold the same one, and tell it from another by identity."""
_NEVER_SAVED = object()

log = logging.getLogger(__name__)


class CarriedState:
    """Names are `Class.attribute`, since a part may move to another owner."""

    def __init__(self, *roots: object) -> None:
        self._roots = roots
        self._saved: dict[str, object] = {}
        self._found: list[object] = []
        self._links: list[tuple[object, str, object]] = []

    def changes(self) -> dict[str, str]:
        """As JSON, each attribute that differs from the last call."""
        changed = {}
        for owner in self._owners():
            for name, attribute, copy in _copiers(_class_of(owner)):
                value = copy(getattr(owner, attribute))
                if value != self._saved.get(name, _NEVER_SAVED):
                    changed[name] = json.dumps(value, default=_JSON.unstructure)
                    self._saved[name] = value
        return changed

    def restore(self, values: Mapping[str, object]) -> bool:
        """False if some of it is lost. What `values` lacks is new, and keeps its default."""
        left, owners = dict(values), self._owners()
        for owner in owners:
            marked = {
                name: mark for name, mark in _marked(_class_of(owner)).items() if name in left
            }
            try:
                # All of one object or nothing, since its attributes must agree with each other.
                loaded = {name: load(left[name], shape) for name, (_, shape) in marked.items()}
            except Exception as error:
                log.warning("could not take over a %s: %r", type(owner).__name__, error)
                continue
            for name, value in loaded.items():
                _assign(owner, marked[name][0], value)
                del left[name]
        _restored.clear()
        for owner in owners:
            getattr(owner, "taken_over", bool)()
        return not left

    def _owners(self) -> list[object]:
        """Found afresh when one has been replaced, as at a restart."""
        if self._found and all(getattr(owner, name) is part for owner, name, part in self._links):
            return self._found
        self._found, self._links = list(self._roots), []
        for owner in self._found:
            for name in _attribute_names(owner):
                part = getattr(owner, name)
                if _marked(_class_of(part)) and not any(part is each for each in self._found):
                    self._found.append(part)
                    self._links.append((owner, name, part))
        return self._found


def prepare_converters(*other_shapes: Any) -> None:
    """They are generated on first use. Done before the fork, that delays no takeover."""
    modules = [each for name, each in sys.modules.items() if name.startswith("unstuck.")]
    classes = {each for module in modules for each in vars(module).values() if type(each) is type}
    for owner in classes:
        _copiers(owner)
    shapes = [shape for owner in classes for _, shape in _marked(owner).values()]
    shapes += other_shapes
    for shape in shapes:
        # The converter of an optional or a tuple looks for those of its members only when it runs.
        members = get_type_hints(shape).values() if attrs.has(shape) else get_args(shape)
        shapes += [each for each in members if each not in (*shapes, ..., type(None))]
        _JSON.get_structure_hook(shape)
        _JSON.get_unstructure_hook(shape)
        _COPIES.get_unstructure_hook(shape)


def dump(value: object) -> str:
    return _JSON.dumps(value)


def load(data: object, shape: Any) -> Any:
    return _JSON.structure(data, shape)


def _class_of(value: object) -> Any:
    return type(value)


def _attribute_names(owner: object) -> Iterable[str]:
    shape = _class_of(owner)
    return attrs.fields_dict(shape) if attrs.has(shape) else vars(owner)


@cache
def _marked(owner: type) -> dict[str, tuple[str, Any]]:
    if MARK not in str(inspect.get_annotations(owner)).lower():
        return {}
    return {
        f"{owner.__name__}.{attribute.lstrip('_')}": (attribute, get_args(hint)[0])
        for attribute, hint in get_type_hints(owner, include_extras=True).items()
        if get_origin(hint) is Annotated and MARK in get_args(hint)
    }


@cache
def _copiers(owner: type) -> list[tuple[str, str, Callable[[Any], object]]]:
    return [
        (name, attribute, _COPIES.get_unstructure_hook(shape))
        for name, (attribute, shape) in _marked(owner).items()
    ]


def _assign(owner: object, attribute: str, value: object) -> None:
    if isinstance(old := getattr(owner, attribute), deque) and isinstance(value, deque):
        value = deque(value, old.maxlen)
    setattr(owner, attribute, value)


def _is_frozen(shape: Any) -> bool:
    return attrs.has(shape) and shape.__hash__ not in (None, object.__hash__)


def _restore_once(shape: type) -> Callable[[Any, Any], Any]:
    structure: Callable[[Any, Any], Any] = _JSON.gen_structure_attrs_fromdict(shape)

    def restore(data: Any, _: Any) -> Any:
        key = json.dumps(data)
        if key not in _restored:
            _restored[key] = structure(data, shape)
        return _restored[key]

    return restore


_restored: dict[str, object] = {}
_JSON = make_converter()
_JSON.register_structure_hook_factory(lambda shape: shape in _SHARED, _restore_once)
_JSON.register_unstructure_hook(Path, str)
# It leaves frozen records as they are, so that finding no change costs next to nothing.
_COPIES = make_converter()
_COPIES.register_unstructure_hook_func(_is_frozen, lambda record: record)
