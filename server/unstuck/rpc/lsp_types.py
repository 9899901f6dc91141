"""Loads pygls's message types cheaply.

`lsprotocol` has over 500 classes, of which the server uses about ten. Generating the methods of all
took a fifth of its start and of its memory, so each class gets them with its first instance. That
reads no file, so an upgrade under a running server does it no harm.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import attrs
from attrs import define


def load_lsp_types() -> None:
    """Has an effect only before pygls is imported."""
    attrs.define = _define_at_first_use  # type: ignore[assignment]
    try:
        import_module("lsprotocol.types")
    finally:
        attrs.define = define


def _define_at_first_use(shape: Any = None, **options: Any) -> Any:
    if shape is None or options:
        return define(shape, **options)

    def new(kind: type, *_: object, **__: object) -> object:
        if not attrs.has(shape):
            # Without slots, attrs completes the class in place.
            define(shape, slots=False)
        return object.__new__(kind)

    shape.__new__ = staticmethod(new)
    return shape
