"""pygls's protocol, mended so that every request gets the right answer."""

import contextvars
import logging
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any

import cattrs
from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, lsp_method

from langstage_lsp.protocol import codec, methods
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.wire import Unreadable

Codes = types.ErrorCodes
logger = logging.getLogger(__name__)

_PARAMS = {name: kinds[0] for name, kinds in methods.REQUESTS.items()} | methods.NOTIFICATIONS


class _Rejected(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Protocol(LanguageServerProtocol):
    """`experimental` goes into the server's capabilities."""

    experimental: dict[str, Any]
    _initialized = False

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        result.capabilities.experimental = self.experimental
        self._initialized = True
        return result

    def receive(self, message: Any) -> None:
        """Takes one decoded body. pygls's own reader would take nested objects for messages."""
        id = message.get("id") if isinstance(message, dict) else None
        id = id if type(id) in (int, str) else None
        try:
            self._dispatch(message, id)
        except _Rejected as rejected:
            if id is None and rejected.code not in (Codes.ParseError, Codes.InvalidRequest):
                logger.warning("Ignored %s: %s", message["method"], rejected)
            else:
                self._send_error(id, rejected.code, str(rejected))

    def _dispatch(self, message: Any, id: Any) -> None:
        if isinstance(message, Unreadable):
            raise _Rejected(Codes.ParseError, message.why)
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            raise _Rejected(Codes.InvalidRequest, 'A message is an object with "jsonrpc": "2.0".')
        method = message.get("method")
        if method is None and message.keys() & {"result", "error"}:
            self._take_response(message, id)
            return
        if not isinstance(method, str) or (id is None and message.get("id") is not None):
            raise _Rejected(Codes.InvalidRequest, "A request needs a method, and a usable id.")
        self._check_lifecycle(method, id)
        if method not in self.fm.features | self.fm.builtin_features:
            if id is not None:
                raise _Rejected(Codes.MethodNotFound, f"There is no method {method}.")
            if method != types.CANCEL_REQUEST:
                return
        params, run = self._params(method, message.get("params")), contextvars.copy_context().run
        if id is not None:
            run(self._handle_request, id, method, params)
        elif method not in methods.REQUESTS:
            run(self._handle_notification, method, params)

    def _check_lifecycle(self, method: str, id: Any) -> None:
        if method == types.EXIT:
            return
        if self._shutdown:
            code = Codes.InvalidRequest if id is not None else Codes.ServerNotInitialized
            raise _Rejected(code, "The server is shutting down.")
        if method == types.INITIALIZE and self._initialized:
            raise _Rejected(Codes.InvalidRequest, "The server is already initialized.")
        if method != types.INITIALIZE and not self._initialized:
            raise _Rejected(Codes.ServerNotInitialized, "Send initialize first.")

    def _params(self, method: str, raw: Any) -> Any:
        try:
            if method in _PARAMS:
                return codec.structure({} if raw in (None, []) else raw, _PARAMS[method])
            kind: Any = types.METHOD_TO_TYPES[method][2]
            return kind and self._converter.structure(raw or {}, kind)
        except codec.ShapeError as error:
            raise _Rejected(Codes.InvalidParams, f"Invalid params. {error}") from None
        except Exception as error:
            problems = "; ".join(cattrs.transform_error(error, "params"))
            raise _Rejected(Codes.InvalidParams, f"Invalid params. {problems}") from None

    def _take_response(self, message: dict[str, Any], id: Any) -> None:
        """Whoever asked gets the raw result, and knows best what to make of a wrong one."""
        if isinstance(error := message.get("error"), dict):
            failure = types.ResponseError(Codes.InternalError, str(error.get("message")))
            self._handle_response(id, error=failure)
        elif id in self._result_types:
            self._handle_response(id, message.get("result"))

    def _send_handler_result(self, future: Future[Any], *, msg_id: Any) -> None:
        refusal = None if future.cancelled() else future.exception()
        if isinstance(refusal, Refusal):
            self._request_futures.pop(msg_id, None)
            data = {"reason": refusal.reason, **refusal.data}
            self._send_error(msg_id, types.LSPErrorCodes.RequestFailed, str(refusal), data)
        else:
            super()._send_handler_result(future, msg_id=msg_id)

    def _check_handler_result(self, future: Future[Any]) -> None:
        for id in [id for id, known in self._request_futures.items() if known is future]:
            del self._request_futures[id]  # pygls keeps every async notification's future
        super()._check_handler_result(future)

    def _send_response(self, msg_id: Any, result: Any = None, error: Any = None) -> None:
        answer = {"result": result} if error is None else {"error": error}
        self._send_data({"jsonrpc": "2.0", "id": msg_id, **answer})

    def _send_error(self, id: Any, code: int, message: str, data: Any = None) -> None:
        error = {"code": code, "message": message} | ({"data": data} if data else {})
        self._send_response(id, error=error)

    def notify(self, method: str, params: Any = None) -> None:
        self._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def _serialize_message(self, data: Any) -> Any:
        if type(data).__module__.startswith("langstage_lsp."):
            return codec.unstructure(data)
        return super()._serialize_message(data)
