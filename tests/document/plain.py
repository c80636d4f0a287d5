"""An editor that knows only standard LSP, with buffers that it edits as Helix does."""

import threading
from pathlib import Path

from pygls.uris import to_fs_path

from tests.support.hosts import LspHost
from tests.support.waiting import until

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class PlainEditor(LspHost):
    """`before_edit` runs as each edit arrives, which is when typing does the most harm."""

    def __init__(self, *args, encoding="utf-16", versioned=True):
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": versioned}},
            "window": {"showDocument": {"support": True}},
        }
        super().__init__(*args, capabilities=capabilities)
        self.codec, self.unit = _CODECS[encoding]
        self.buffers, self.versions, self.current = {}, {}, None
        self.refused = 0
        self.before_edit = lambda: None
        self.lock = threading.RLock()

    @property
    def text(self):
        return self.buffers[self.current]

    @property
    def path(self):
        return Path(to_fs_path(self.current))

    @property
    def draft(self):
        return self.text.partition("pick a code action)")[2].strip()

    def open(self, path, text=None):
        with self.lock:
            uri = path.as_uri()
            if uri not in self.buffers:
                text = path.read_bytes().decode() if text is None else text
                self.buffers[uri], self.versions[uri] = text, 0
                item = {"uri": uri, "languageId": "any", "version": 0, "text": text}
                self.notify("textDocument/didOpen", {"textDocument": item})
            self.current = uri
        return self

    def close(self):
        with self.lock:
            del self.buffers[self.current]
            self.notify("textDocument/didClose", {"textDocument": {"uri": self.current}})

    def change(self, function, uri=None):
        with self.lock:
            uri = uri or self.current
            self.buffers[uri] = function(self.buffers[uri])
            self._changed(uri, [{"text": self.buffers[uri]}])

    def type(self, text):
        self.change(lambda old: old + text)

    def at(self, method, line=0, character=0, **more):
        position = {"line": line, "character": character}
        params = {"textDocument": {"uri": self.current}, "position": position, **more}
        call = self.request(f"textDocument/{method}", params)
        assert not call.refusal, call.refusal
        return call.result

    def actions(self, line=0, diagnostics=()):
        place = {"line": line, "character": 0}
        context = {"diagnostics": list(diagnostics)}
        found = self.at("codeAction", range={"start": place, "end": place}, context=context)
        return {action["title"]: action["command"] for action in found}

    def offered(self, title, **where):
        return until(lambda: self.actions(**where).get(title))

    def run(self, command):
        params = {key: command[key] for key in ("command", "arguments")}
        assert not self.request("workspace/executeCommand", params).refusal

    def pick(self, title, **where):
        self.run(self.offered(title, **where))

    def pick_to_open(self, title, **where):
        before = self.current
        self.pick(title, **where)
        until(lambda: self.current != before)
        return self

    def new_chat(self):
        if self.current not in self.buffers:
            self.open(self.workspace / "scripted.py")
        return self.pick_to_open("New conversation")

    def say(self, text):
        self.type(text)
        self.pick("Send")

    def sees(self, text):
        try:
            until(lambda: text in self.text)
        except AssertionError:
            raise AssertionError(f"{text!r} is not in:\n{self.text}\n{self.stderr}") from None

    def is_told(self, text):
        until(lambda: any(text in params["message"] for params in self.sent("window/showMessage")))

    def sent(self, method):
        return [message["params"] for message in self.notifications if message["method"] == method]

    def diagnostics(self, path):
        published = self.sent("textDocument/publishDiagnostics")
        lists = [params["diagnostics"] for params in published if params["uri"] == path.as_uri()]
        return lists[-1] if lists else []

    def edited(self, text, edit):
        start, end = (self._offset(text, edit["range"][side]) for side in ("start", "end"))
        return text[:start] + edit["newText"] + text[end:]

    def _changed(self, uri, changes):
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def _receive(self, message):
        method, params = message.get("method"), message.get("params")
        if method == "window/showDocument":
            self.open(Path(to_fs_path(params["uri"])))
            self._post({"id": message["id"], "result": {"success": True}})
        elif method == "window/showMessageRequest":
            self._post({"id": message["id"], "result": params["actions"][-1]})
        elif method == "workspace/applyEdit":
            with self.lock:
                self.before_edit()
                self._post(
                    {"id": message["id"], "result": {"applied": self._apply(params["edit"])}}
                )
        else:
            super()._receive(message)

    def _apply(self, edit):
        if "changes" in edit:
            ((uri, edits),) = edit["changes"].items()
        else:
            (change,) = edit["documentChanges"]
            uri, edits = change["textDocument"]["uri"], change["edits"]
            if change["textDocument"]["version"] != self.versions[uri]:
                self.refused += 1
                return False
        if uri not in self.buffers:
            return False
        for one in reversed(edits):
            self.buffers[uri] = self.edited(self.buffers[uri], one)
        self._changed(uri, [{"range": e["range"], "text": e["newText"]} for e in reversed(edits)])
        return True

    def _offset(self, text, position):
        rest = text.split("\n", position["line"])[position["line"]]
        units = rest.partition("\n")[0].encode(self.codec)[: position["character"] * self.unit]
        return len(text) - len(rest) + len(units.decode(self.codec))
