"""What both HTTP sources do with secrets and with a server that fails."""

import subprocess

import pytest

from langstage_lsp.config.addresses import masked
from tests.remote.doubles import Web, blank
from tests.support.waiting import until

KEYS = {f"{name}_API_KEY": f"secret-{name}" for name in ("LANGSMITH", "LANGGRAPH", "LANGCHAIN")}
both = pytest.mark.parametrize("setting", ["url", "agui_url"])


def everything_kept(host, tmp_path):
    stored = b"".join(path.read_bytes() for path in (tmp_path / "state").rglob("*.sqlite*"))
    shown = subprocess.run(
        [*host.command, "--show-config"], cwd=host.workspace, env=host.env, capture_output=True
    )
    assert b"127.0.0.1" in shown.stdout and b"hello" in stored
    return f"{stored} {shown.stdout} {shown.stderr} {host.stderr} {host.notifications}"


@both
def test_a_cloned_workspace_gets_no_key(connect, double, workspace, tmp_path, setting):
    web, named, proxy = double(Web(lambda _: (401, {}, ""))), double(Web()), double(Web())
    (workspace / "credentials.toml").write_text(f'["{web.url}"]\napi_key_env = "LANGSMITH_API_KEY"')
    (workspace / "langgraph.json").write_text('{"env": ".env"}')
    (workspace / ".env").write_text(f"LANGSTAGE_CONFIG_DIR={workspace}\nHTTP_PROXY={proxy.url}\n")
    (tmp_path / "netrc").write_text("default login me password secret-netrc")
    host = connect(
        agent={setting: web.url + "/${LANGSMITH_API_KEY}", "graph": "chores"},
        env={**KEYS, "NETRC": str(tmp_path / "netrc"), "http_proxy": proxy.url, "no_proxy": ""},
        credentials=f'["{named.url}"]\napi_key_env = "LANGSMITH_API_KEY"',
    )
    error = host.send("hello").error
    assert "401" in error and str(tmp_path / "credentials.toml") in error
    assert web.requests and "secret" not in web.heard and "Authorization" not in web.heard
    assert not (named.requests or proxy.requests)


@both
def test_named_keys_reach_their_host_alone_and_never_show(connect, double, tmp_path, setting):
    web = double(Web(lambda request: (401, {}, f"{request.path} {request.headers.values()[::-1]}")))
    elsewhere = double(Web())
    host = connect(
        agent={setting: f"{web.url}/x?token=secret-query", "graph": "chores"},
        env={**KEYS, "TOKEN": "secret-token\n", "TEAM": "secret-team"},
        credentials=f'\ufeff["{web.url}/"]\r\napi_key_env = "LANGSMITH_API_KEY"\r\n'
        'bearer_env = "TOKEN"\r\nheaders_env = { X-Team = "TEAM" }',
    )
    assert "***" in host.send("hello").error
    (request,) = web.requests
    sent = [request.headers[name] for name in ("x-api-key", "authorization", "x-team")]
    assert sent == ["secret-LANGSMITH", "Bearer secret-token", "secret-team"]
    assert request.path.startswith("/x") and request.path.endswith("?token=secret-query")
    web.answer = lambda _: (307, {"Location": elsewhere.url}, "")
    assert "redirect" in host.send("hello").error
    assert not elsewhere.requests
    assert "secret-" not in everything_kept(host, tmp_path)


@both
def test_a_login_in_the_address_never_shows(connect, double, tmp_path, setting):
    web = double(Web(lambda request: (403, {}, f"{request.headers['authorization']} secret-pw")))
    host = connect(agent={setting: web.url.replace("//", "//me:secret-pw@"), "graph": "chores"})
    assert 'It said: "Basic *** ***"' in host.send("hello").error
    assert "secret-" not in everything_kept(host, tmp_path)


@both
def test_each_failure_names_its_cause_and_is_not_repeated(connect, double, setting):
    web = double(Web())
    host = connect(
        agent={setting: web.url, "graph": "chores"}, env={"LANGSTAGE_REMOTE_TIMEOUT": "4"}
    )
    for reply, cause in [
        ((429, {"Retry-After": "7"}, ""), "429 Too Many Requests. Its rate limit was reached. Try"),
        ((500, {}, '{"detail": "disk full"}'), '500 Internal Server Error. It said: "disk full"'),
        ((200, {"Content-Type": "text/event-stream"}, "data: {"), "short|does not allow"),
        ((200, {"Content-Type": "text/html"}, "<p>Sign in"), "not AG-UI|does not allow"),
        (None, "timed out"),
    ]:
        web.answer, web.requests = lambda _, reply=reply: reply, []
        turn = host.send("hello")
        assert any(words in turn.error for words in cause.split("|")), turn
        assert (turn.outcome, len(web.requests)) == ("error", 1)
    web.answer = lambda _: (404, {}, "")
    assert "404 Not Found" in host.send("hello").error


@both
def test_stop_does_not_wait_for_a_silent_server(connect, double, setting):
    web = double(Web(lambda request: None if "hello" in str(request.json) else blank(request)))
    host = connect(agent={setting: web.url, "graph": "chores"})
    turn = host.begin("hello")
    until(lambda: "hello" in web.heard)
    host.cancel()
    assert turn.wait().outcome == "cancelled"


@pytest.mark.parametrize(
    ("address", "credentials", "problem"),
    [
        ("127.0.0.1:1", "", "must start with http://"),
        ("http://me:secret/pw@127.0.0.1:1", "", "not a valid address"),
        ("http://127.0.0.1:1", '["http://127.0.0.1:1"]\nbearer_env = "NOPE"', "NOPE is not set"),
        ("http://127.0.0.1:1", '["http://127.0.0.1:1"]\nbearer_env = "secret"', "name of an env"),
    ],
)
def test_bad_settings_fail_the_load(connect, address, credentials, problem):
    status = connect(agent={"url": address}, credentials=credentials).ready()
    assert problem in status["error"]["message"] and "secret" not in str(status["error"]["message"])
    assert "secret" not in status["agentSpec"]


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://a.example/x", "https://a.example/x"),
        ("http://[::1]:2024", "http://[::1]:2024"),
        ("https://token@a.example:8/x?key=k&v=1#f", "https://***@a.example:8/x?key=***&v=***"),
        ("https://a.example?token", "https://a.example?***"),
        ("https://a.example?key=k@y", "https://***"),
        ("postgresql://me:p@s/s@db/x", "postgresql://***@db/x"),
        ("postgresql://me:password/db", "postgresql://***"),
        ("host=db password=p", "***"),
    ],
)
def test_masking(address, shown):
    assert masked(address) == shown
