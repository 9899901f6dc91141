"""The schema as Python types, for the command line."""

from __future__ import annotations

import keyword
from collections.abc import Iterable

from unstuck.parsing.convert import Json

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_HEAD = '''"""The protocol's messages as types. protocol/shapes.md says what each field means.

Import this only under `TYPE_CHECKING`, so that it adds nothing to the start of a command.

{notice}
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, Protocol, TypedDict, final, overload
'''
_REPLY = """\
class Failure(TypedDict):
    code: int
    message: str


@final
class Reply(TypedDict):
    id: int | None
    result: NotRequired[Any]
    error: NotRequired[Failure]"""
_OVERLOAD = """\
    @overload
    def __call__(
        self,
        method: Literal["{name}"],
        params: {params}{default},
        seconds: float | None = ...,
    ) -> {result}: ...
"""


def python_types(schema: Json, notice: str) -> str:
    """Laid out as ruff would: one item a line, with a comma after the last."""
    definitions = schema["$defs"]
    enums = [
        f"{name} = Literal[\n{_items(map(_quoted, definition['enum']))}]"
        for name, definition in definitions.items()
        if "enum" in definition
    ]
    records = [_record(name, each) for name, each in definitions.items() if "enum" not in each]
    blocks = [
        _HEAD.format(notice=notice) + "\n" + "\n".join(enums),
        *records,
        _REPLY,
        *_notifications(schema["x-notifications"]),
        "class Call(Protocol):\n" + "".join(_overloads(schema)).rstrip(),
    ]
    return "\n\n\n".join(blocks) + "\n"


def _record(name: str, definition: Json) -> str:
    fields = {
        key: _type_name(each)
        if key in definition["required"]
        else f"NotRequired[{_type_name(each)}]"
        for key, each in definition["properties"].items()
    }
    if any(map(keyword.iskeyword, fields)):
        pairs = _items((f'"{key}": "{kind}"' for key, kind in fields.items()), depth=2)
        return f'{name} = TypedDict(\n    "{name}",\n    {{\n{pairs}    }},\n)'
    lines = [f"{key}: {kind}" for key, kind in fields.items()] or ["pass"]
    return "\n    ".join([f"class {name}(TypedDict):", *lines])


def _notifications(methods: Json) -> Iterable[str]:
    names = []
    for method, described in methods.items():
        words = "".join(word[0].upper() + word[1:] for word in method.split("/"))
        names.append(f"{words}Notification")
        yield (
            f"@final\nclass {names[-1]}(TypedDict):\n"
            f'    method: Literal["{method}"]\n    params: {_type_name(described["params"])}'
        )
    yield "Notification = (\n    " + "\n    | ".join(names) + "\n)"


def _overloads(schema: Json) -> Iterable[str]:
    for name, method in schema["x-requests"].items():
        params = _type_name(method["params"])
        default = "" if schema["$defs"][params]["required"] else " = ..."
        result = _type_name(method["result"])
        yield _OVERLOAD.format(name=name, params=params, default=default, result=result)


def _type_name(schema: Json) -> str:
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"anyOf": choices}:
            return " | ".join(sorted(map(_type_name, choices), key=lambda name: name == "None"))
        case {"items": items}:
            return f"Sequence[{_type_name(items)}]"
        case {"additionalProperties": values}:
            return f"dict[str, {_type_name(values)}]"
    return _SCALARS[schema["type"]]


def _items(items: Iterable[str], depth: int = 1) -> str:
    return "".join(f"{'    ' * depth}{item},\n" for item in items)


def _quoted(text: str) -> str:
    return f'"{text}"'
