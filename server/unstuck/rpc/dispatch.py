"""Hands one client's calls to pygls, which runs the handlers and the LSP lifecycle.

Stock pygls leaves some requests unanswered and coerces params, so those are dealt with around it.
"""

from __future__ import annotations

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from attrs import frozen
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    LanguageServerProtocol,
    default_converter,
    lsp_method,
)

from unstuck import __version__
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import ShapeError, from_wire, suggestion, to_wire
from unstuck.process.writer import NonBlockingWriter
from unstuck.rpc.decoding import RefusedCallError, RpcCall
from unstuck.wire.methods import REQUESTS

Handler = Callable[[Any], Any]

_LIFECYCLE_REQUESTS = (types.INITIALIZE, types.SHUTDOWN)
_LIFECYCLE_NOTIFICATIONS = (types.INITIALIZED, types.EXIT, types.CANCEL_REQUEST)

log = logging.getLogger(__name__)


@frozen
class Deferred:
    """From a handler that must wait for `first`, and then act and reply with nothing in between."""

    first: Awaitable[Any]
    then: Callable[[Any], Any]


class _Protocol(LanguageServerProtocol):
    on_exit: Callable[[int], None]

    @property
    def has_shut_down(self) -> bool:
        return self._shutdown

    @lsp_method(types.EXIT)
    def lsp_exit(self, *_: object) -> None:  # type: ignore[override]
        """pygls's own ends the process, which may serve other clients and has agents to end."""
        self.on_exit(0 if self._shutdown else 1)

    def forget_finished(self) -> None:
        """pygls keeps each wait of a `Deferred` for ever, and with it the wait's result."""
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    @property
    def open_requests(self) -> list[asyncio.Task[Any]]:
        futures: Iterable[object] = self._request_futures.values()
        return [each for each in futures if isinstance(each, asyncio.Task)]


class Dispatcher(LanguageServer):
    protocol: _Protocol

    def __init__(
        self,
        handlers: Mapping[str, Handler],
        writer: NonBlockingWriter,
        on_exit: Callable[[int], None],
    ) -> None:
        super().__init__(
            "unstuck",
            __version__,
            text_document_sync_kind=types.TextDocumentSyncKind.None_,
            protocol_cls=_Protocol,
            converter_factory=lsp_converter,
        )
        self.protocol.on_exit = on_exit
        self.protocol.set_writer(writer)
        for method, handler in handlers.items():
            self.feature(method)(_typed(method, handler))

    def dispatch(self, call: RpcCall) -> None:
        """Raises RefusedCallError for a request that pygls would not answer."""
        self.protocol.forget_finished()
        is_request = call.id is not None
        if is_request and self.protocol.has_shut_down:
            raise RefusedCallError(Code.INVALID_REQUEST, "the server has been shut down", call.id)
        if call.method in REQUESTS:
            self.protocol.handle_message(
                JsonRPCNotification(call.method, "2.0", call.params)
                if call.id is None
                else JsonRPCRequestMessage(call.id, call.method, "2.0", call.params)
            )
        elif call.method in (_LIFECYCLE_REQUESTS if is_request else _LIFECYCLE_NOTIFICATIONS):
            self._dispatch_lifecycle(call)
        elif is_request:
            name = call.method[:100]
            cause = f"no method is named {name!r}{suggestion(name, REQUESTS)}"
            raise RefusedCallError(Code.METHOD_NOT_FOUND, cause, call.id)

    def report_server_error(self, error: Exception, source: object) -> None:
        """The caller has the error already. pygls's own would also pop up a message."""

    def _dispatch_lifecycle(self, call: RpcCall) -> None:
        message: dict[str, Any] = {"jsonrpc": "2.0", "method": call.method}
        if call.id is not None:
            message["id"] = call.id
        if call.method not in (types.SHUTDOWN, types.EXIT):
            message["params"] = {} if call.params is None else call.params
        if call.method == types.INITIALIZE and isinstance(message["params"], dict):
            message["params"].setdefault("capabilities", {})
        try:
            structured = self.protocol.structure_message(message)
        except JsonRpcException:
            if call.id is None:
                return
            cause = f"params: not what LSP defines for {call.method}"
            raise RefusedCallError(Code.INVALID_PARAMS, cause, call.id) from None
        self.protocol.handle_message(structured)


lsp_converter = cache(default_converter)


def _typed(method: str, handler: Handler) -> Handler:
    shape = REQUESTS[method].params

    def handle(params: Any) -> Generator[Any, Any, Any]:
        """Unless it yields, pygls runs a generator and replies in one go."""
        with _errors_for_the_wire(method):
            result = handler(_structure(method, params, shape))
            while isinstance(result, Deferred):
                result = result.then((yield wait_for, (result.first,), {}))
            return to_wire(result)

    async def wait_for(first: Awaitable[Any]) -> Any:
        with _errors_for_the_wire(method):
            try:
                return await first
            except asyncio.CancelledError:
                raise UnstuckError(Code.INVALID_REQUEST, "The client has left") from None

    async def handle_async(params: Any) -> Any:
        with _errors_for_the_wire(method):
            return to_wire(await handler(_structure(method, params, shape)))

    return handle_async if inspect.iscoroutinefunction(handler) else handle


def _structure(method: str, params: Any, shape: type) -> Any:
    if params is None or params == []:
        params = {}
    if not isinstance(params, dict):
        raise ShapeError(("params",), "expected an object")
    if method == "agent/wait" and isinstance(params.get("until"), str):
        params = params | {"until": [params["until"]]}
    return from_wire(params, shape)


@contextmanager
def _errors_for_the_wire(method: str) -> Iterator[None]:
    try:
        yield
    except UnstuckError as error:
        raise JsonRpcException(str(error), int(error.code)) from None
    except ShapeError as error:
        raise JsonRpcException(str(error), int(Code.INVALID_PARAMS)) from None
    except Exception as error:
        log.exception("%s failed", method)
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        raise JsonRpcException(f"{method} failed: {cause}", int(Code.INTERNAL_ERROR)) from None
