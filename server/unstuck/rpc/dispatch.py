"""Hands one client's calls to pygls, which runs the handlers and the LSP lifecycle.

Stock pygls leaves some requests unanswered and coerces params, so those are dealt with around it.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
from collections.abc import Awaitable, Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import cattrs
from attrs import asdict, frozen
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    LanguageServerProtocol,
    lsp_method,
)

from unstuck import __version__
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import ShapeError, camel, from_wire, suggestion, to_wire
from unstuck.process.writer import NonBlockingWriter
from unstuck.rpc.decoding import RefusedCallError, RequestId, RpcCall
from unstuck.wire.framing import header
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


@frozen
class Encoded:
    """From a handler whose result is too large to encode in one go: its JSON, in pieces."""

    pieces: Sequence[bytes]


class _Protocol(LanguageServerProtocol):
    on_exit: Callable[[int], None]
    writer: NonBlockingWriter

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        """pygls's own needs a converter for all of LSP, and copies each result once more."""
        fields = asdict(data, recurse=False).items()
        return {camel(name): it for name, it in fields if it is not None or name == "result"}

    def _send_response(
        self, msg_id: RequestId, result: Any = None, error: types.ResponseError | None = None
    ) -> None:
        if not isinstance(result, Encoded):
            super()._send_response(msg_id, result, error)
            return
        opening = b'{"jsonrpc":"2.0","id":%b,"result":' % json.dumps(msg_id).encode()
        body = (opening, *result.pieces, b"}")
        for piece in (header(sum(map(len, body))), *body):
            self.writer.write(piece)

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
            converter_factory=lambda: cattrs.global_converter,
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
            self._hand_over(call, call.params)
        elif call.method in (_LIFECYCLE_REQUESTS if is_request else _LIFECYCLE_NOTIFICATIONS):
            self._hand_over(call, _lifecycle_params(call))
        elif is_request:
            name = call.method[:100]
            cause = f"no method is named {name!r}{suggestion(name, REQUESTS)}"
            raise RefusedCallError(Code.METHOD_NOT_FOUND, cause, call.id)

    def _hand_over(self, call: RpcCall, params: object) -> None:
        self.protocol.handle_message(
            JsonRPCNotification(call.method, "2.0", params)
            if call.id is None
            else JsonRPCRequestMessage(call.id, call.method, "2.0", params)
        )

    def report_server_error(self, error: Exception, source: object) -> None:
        """The caller has the error already. pygls's own would also pop up a message."""


def _lifecycle_params(call: RpcCall) -> object:
    """The server has no LSP feature, so it needs nothing that a client says of itself."""
    params = {} if call.params is None else call.params
    if call.method == types.INITIALIZE:
        if not isinstance(params, dict):
            raise RefusedCallError(Code.INVALID_PARAMS, "params: expected an object", call.id)
        return types.InitializeParams(types.ClientCapabilities())
    if call.method == types.CANCEL_REQUEST:
        request_id = params.get("id") if isinstance(params, dict) else None
        return types.CancelParams(request_id if isinstance(request_id, int | str) else "")
    return None


def _for_the_wire(result: object) -> Any:
    return result if isinstance(result, Encoded) else to_wire(result)


def _typed(method: str, handler: Handler) -> Handler:
    shape = REQUESTS[method].params

    def handle(params: Any) -> Generator[Any, Any, Any]:
        """Unless it yields, pygls runs a generator and replies in one go."""
        with _errors_for_the_wire(method):
            result = handler(_structure(method, params, shape))
            while isinstance(result, Deferred):
                result = result.then((yield wait_for, (result.first,), {}))
            return _for_the_wire(result)

    async def wait_for(first: Awaitable[Any]) -> Any:
        with _errors_for_the_wire(method):
            try:
                return await first
            except asyncio.CancelledError:
                raise UnstuckError(Code.INVALID_REQUEST, "The client has left") from None

    async def handle_async(params: Any) -> Any:
        with _errors_for_the_wire(method):
            return _for_the_wire(await handler(_structure(method, params, shape)))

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
