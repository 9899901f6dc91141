"""Checks that a message body is a JSON-RPC call."""

from __future__ import annotations

import json
from typing import Any

from attrs import frozen

from unstuck import limits
from unstuck.errors import Code, UnstuckError

RequestId = int | str


@frozen
class RpcCall:
    id: RequestId | None
    """None for a notification."""
    method: str
    params: Any


class RefusedCallError(UnstuckError):
    def __init__(self, code: Code, message: str, request_id: RequestId | None = None) -> None:
        super().__init__(code, message)
        self.request_id = request_id


def decode_call(body: bytes) -> RpcCall | None:
    """None for a response, since the server asks nothing of its clients."""
    message = _parse(body)
    if not isinstance(message, dict):
        cause = "batches are not supported" if isinstance(message, list) else "expected an object"
        raise RefusedCallError(Code.INVALID_REQUEST, cause)
    request_id, method = message.get("id"), message.get("method")
    if method is None and ("result" in message or "error" in message):
        return None
    if "id" in message and type(request_id) not in (int, str):
        raise RefusedCallError(Code.INVALID_REQUEST, "id: expected a whole number or a string")
    if message.get("jsonrpc") != "2.0":
        raise RefusedCallError(Code.INVALID_REQUEST, 'jsonrpc: expected "2.0"', request_id)
    if not isinstance(method, str):
        raise RefusedCallError(Code.INVALID_REQUEST, "method: expected a string", request_id)
    if body.count(b"{") + body.count(b"[") > limits.MESSAGE_NESTING and _too_deep(message):
        raise _nesting_error(request_id)
    return RpcCall(request_id, method, message.get("params"))


def _parse(body: bytes) -> Any:
    try:
        return json.loads(body.decode("utf-8-sig"), parse_constant=_not_json)
    except RecursionError:
        raise _nesting_error(None) from None
    except ValueError as error:
        raise RefusedCallError(Code.PARSE_ERROR, f"the message is not JSON: {error}") from None


def _not_json(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _too_deep(message: object) -> bool:
    level: list[Any] = [message]
    for _ in range(limits.MESSAGE_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
    return bool(level)


def _nesting_error(request_id: RequestId | None) -> RefusedCallError:
    cause = f"message nesting: over the limit of {limits.MESSAGE_NESTING}"
    return RefusedCallError(Code.LIMIT_PASSED, cause, request_id)
