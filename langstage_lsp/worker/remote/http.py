"""HTTP to one host: its secrets go nowhere else, and its failures are put in plain words."""

import base64
import contextlib
import json
import os
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx

from langstage_lsp.config import addresses, credentials
from langstage_lsp.config.files import ConfigError
from langstage_lsp.worker.failures import AgentError

MAX_EVENT_BYTES = 128 * 2**20
_ANSWER_SECONDS = 30
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 2  # servers hang up at 5, and a request that meets that is not repeated
_DETAIL_LENGTH = 300
_SHORTEST_SECRET = 4
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_PLAIN_HEADERS = ("accept", "accept-encoding", "connection", "user-agent")
_EVENT_END = re.compile(rb"\n\r?\n")
_CAUSES = {
    401: "The key is missing or wrong.",
    403: "The key is missing, or does not allow this.",
    404: "Check the address, and the graph's name.",
    408: "It timed out.",
    429: "Its rate limit was reached.",
    504: "It timed out.",
}


class Unheard(AgentError):
    """The request was turned away, or never arrived, so nothing has run."""


def patience(usual: float) -> float:
    """How many seconds a server may stay silent."""
    try:
        return float(os.environ.get("LANGSTAGE_REMOTE_TIMEOUT") or usual)
    except ValueError:
        raise ConfigError("LANGSTAGE_REMOTE_TIMEOUT must be a number of seconds.") from None


class Connection:
    """`address` is where the client leads, as it was written but for its login and query."""

    def __init__(self, client: httpx.AsyncClient, title: str, address: str = "") -> None:
        self.client = client
        self.address = address
        self.patience = patience(_ANSWER_SECONDS)
        self._origin = _origin(client.base_url)
        self._title = f"{title} at {self._origin}"
        self._secrets = _secrets_of(client)
        self._advice = ""
        client.follow_redirects = False
        client.event_hooks["request"].append(self._check_request)
        client.event_hooks["response"].append(self._check_response)

    @classmethod
    def to(cls, address: str, setting: str, title: str) -> Self:
        """Carries what the address itself holds, and what the user has named for its host."""
        addresses.parsed(address, addresses.HTTP, setting)
        try:
            url = httpx.URL(address)
        except (httpx.InvalidURL, ValueError):
            url = httpx.URL()
        if not url.host:
            raise ConfigError(f"{setting} has no valid host.")
        bare = url.copy_with(query=None, userinfo=b"")
        origin, seconds = _origin(url), patience(_ANSWER_SECONDS)
        client = httpx.AsyncClient(
            base_url=bare,
            params=url.params,
            auth=(url.username, url.password) if url.userinfo else None,
            headers=credentials.for_origin(origin).headers,
            timeout=httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS),
            mounts={"all://" + host: None for host in _LOOPBACK},  # never through a proxy
        )
        connection = cls(client, title, str(bare))
        connection._secrets |= _login_secrets(url)
        connection._advice = (
            f'Keys go only to hosts that you name: put ["{origin}"] with api_key_env or '
            f'bearer_env = "A_VARIABLE" in {credentials.path()}, and restart the agent.'
        )
        return connection

    def error(self, what: str, kind: type[AgentError] = AgentError) -> AgentError:
        return kind(f"{self._title} {self._scrubbed(what)}")

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Drops the traceback too: a library's own message may quote a header or the address."""
        try:
            yield
        except AgentError:
            raise
        except (httpx.HTTPError, TimeoutError) as error:
            raise self._explain(error) from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            cause = self._brief(f"{type(error).__name__}: {error}")
            raise self.error(
                f"gave an answer that its protocol does not allow ({cause})."
            ) from None

    def _explain(self, error: BaseException) -> AgentError:
        if type(error) is httpx.TransportError and error.__cause__:  # the SDK gave up rejoining
            why = str(self._explain(error.__cause__)).removeprefix(self._title)
            return self.error(f"cut the stream short, and the run could not be rejoined: it{why}")
        if isinstance(error, httpx.HTTPStatusError):
            return self._refusal(error.response)
        if isinstance(error, httpx.ConnectTimeout):
            return self.error("could not be reached: the connection timed out.", Unheard)
        if isinstance(error, httpx.TimeoutException | TimeoutError):
            return self.error("timed out: it sent nothing within the timeout.")
        if isinstance(error, httpx.ConnectError):
            return self.error(f"could not be reached: {_root_cause(error)}", Unheard)
        if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
            return self.error("closed the connection, and its answer was cut short.")
        return self.error(f"failed: {self._brief(str(error) or type(error).__name__)}")

    def _refusal(self, response: httpx.Response) -> AgentError:
        code = response.status_code
        sentences = [f"answered {code} {httpx.codes.get_reason_phrase(code)}".strip() + "."]
        sentences += [_CAUSES[code]] if code in _CAUSES else []
        if (wait := response.headers.get("retry-after", "")).isdigit():
            sentences.append(f"Try again in {wait} s.")
        if detail := self._brief(_detail(response)):
            sentences.append(f'It said: "{detail}"')
        sentences += [self._advice] if code in (401, 403) else []
        return self.error(" ".join(sentences), Unheard if code < 500 else AgentError)

    def _brief(self, text: str) -> str:
        return self._scrubbed(text)[:_DETAIL_LENGTH].strip()

    def _scrubbed(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                for spelling in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1]):
                    text = text.replace(spelling, addresses.MASK)
        return text

    async def _check_request(self, request: httpx.Request) -> None:
        if _origin(request.url) != self._origin:
            raise self.error("pointed to another host, to which nothing is sent.")

    async def _check_response(self, response: httpx.Response) -> None:
        if 300 <= response.status_code < 400:
            target = addresses.masked(str(response.url.join(response.headers.get("location", ""))))
            what = f"answered {response.status_code}, a redirect to {target}."
            raise self.error(f"{what} Redirects are not followed: set the final address.", Unheard)
        limit = f"sent more than {MAX_EVENT_BYTES // 2**20} MB in one piece."
        response.stream = _Bounded(response.stream, self.error(limit))


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, stream: Any, too_large: AgentError) -> None:
        self._stream = stream
        self._too_large = too_large

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size = 0 if _EVENT_END.search(chunk) else size + len(chunk)
            if size > MAX_EVENT_BYTES:
                raise self._too_large
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _origin(url: httpx.URL) -> str:
    return addresses.origin(urlsplit(str(url))) if url.scheme in addresses.HTTP else url.scheme


def _secrets_of(client: httpx.AsyncClient) -> set[str]:
    values = [value for name, value in client.headers.items() if name not in _PLAIN_HEADERS]
    tokens = [value.rpartition(" ")[2] for value in values]  # what follows `Bearer`
    return {*values, *tokens, *client.params.values(), *_login_secrets(client.base_url)}


def _login_secrets(url: httpx.URL) -> set[str]:
    basic = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    return {url.password or url.username, basic} if url.userinfo else set()


def _detail(response: httpx.Response) -> str:
    """A proxy's error page says nothing that the status does not."""
    if "html" in response.headers.get("content-type", ""):
        return ""
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        body = response.json()
        return str(body.get("detail") or body.get("message") or body.get("error") or "")
    return response.text


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner.exceptions[0] if isinstance(inner, BaseExceptionGroup) else inner
    return (
        "the connection was refused." if isinstance(error, ConnectionRefusedError) else str(error)
    )
