"""Requests and replies over the pipe, which work the same way in both directions."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from typing import Any

from langstage_lsp.events import background
from langstage_lsp.protocol.pipe import Call, Reply

Method = Callable[..., Awaitable[Any]]


class CallFailed(Exception):
    """The other process could not do it. The message says why."""


class Calls:
    def __init__(self, send: Callable[[Call | Reply], None], methods: dict[str, Method]) -> None:
        self._send = send
        self._methods = methods
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Reply]] = {}

    async def call(self, method: str, **params: Any) -> Any:
        """Calls one of the other side's methods. Params and result are plain JSON."""
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self._send(Call(number, method, params))
            reply = await self._waiting[number]
        finally:
            del self._waiting[number]
        if reply.error is not None:
            raise CallFailed(reply.error)
        return reply.result

    def receive(self, message: Call | Reply) -> None:
        if isinstance(message, Call):
            background(self._serve(message))
        elif (waiting := self._waiting.get(message.id)) and not waiting.done():
            waiting.set_result(message)

    def fail_all(self, why: str) -> None:
        for number in self._waiting:
            self.receive(Reply(number, error=why))

    async def _serve(self, call: Call) -> None:
        try:
            self._send(Reply(call.id, await self._methods[call.method](**call.params)))
        except Exception as error:
            self._send(Reply(call.id, error=str(error) or type(error).__name__))
