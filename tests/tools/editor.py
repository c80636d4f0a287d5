"""An editor that keeps buffers and applies edits as LSP specifies, with none of our code."""

import json
import re

from tests.support.hosts import LspHost

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def capabilities(encoding="utf-16", applies=True):
    shapes = {"documentChanges": True, "resourceOperations": ["create"]}
    return {
        "experimental": {"langstage": {"protocol": 1, "editor": True}},
        "general": {"positionEncodings": [encoding]},
        "workspace": {"applyEdit": applies, "workspaceEdit": shapes},
    }


def script(*steps):
    """A step is one call, (tool, args), or a list of calls to make at once."""
    return json.dumps([step if isinstance(step, list) else [step] for step in steps])


def read(path, **args):
    return "read_file", {"file_path": path, **args}


def write(path, content):
    return "write_file", {"file_path": path, "content": content}


def edit(path, old, new, **args):
    return "edit_file", {"file_path": path, "old_string": old, "new_string": new, **args}


def run(command, **args):
    return "run_command", {"command": command, **args}


def actions(turn):
    return [action for frame in turn.of("interrupt") for action in frame["action_requests"]]


def result(turn, status="success"):
    ended = turn.of("tool_end")
    assert ended and ended[-1]["status"] == status, turn
    return ended[-1]["result"]


def span(line, start, end_line, end):
    return {
        "start": {"line": line, "character": start},
        "end": {"line": end_line, "character": end},
    }


class Editor(LspHost):
    """`answers` are by method. `asked` has each of the server's requests."""

    def _reset(self):
        super()._reset()
        self.buffers, self.versions, self.answers, self.asked = {}, {}, {}, []
        self.conversation = "c1"

    def do(self, *steps):
        return self.send(script(*steps), self.conversation)

    def answer(self, *decisions):
        return self.decide(*decisions, conversation=self.conversation)

    def uri(self, name):
        return (self.workspace / name).as_uri()

    def text(self, name):
        return self.buffers[self.uri(name)]

    def open(self, name, text):
        self._open(self.uri(name), text)

    def type(self, name, where, text):
        self._change(self.uri(name), [{"range": where, "newText": text}])

    def _open(self, uri, text):
        self.buffers[uri], self.versions[uri] = text, 0
        item = {"uri": uri, "languageId": "text", "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def _change(self, uri, edits):
        changes = [{"range": e["range"], "text": e["newText"]} for e in reversed(edits)]
        for change in changes:
            text = self.buffers[uri]
            start, end = (self._offset(text, change["range"][side]) for side in ("start", "end"))
            self.buffers[uri] = text[:start] + change["text"] + text[end:]
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def _offset(self, text, position):
        codec, unit = UNITS[self.capabilities["positionEncoding"]]
        start = [0, *(found.end() for found in re.finditer("\r\n|\r|\n", text))][position["line"]]
        return start + len(text[start:].encode(codec)[: position["character"] * unit].decode(codec))

    def _apply(self, edit):
        for change in edit["documentChanges"]:
            if change.get("kind") == "create":
                self._open(change["uri"], "")
                continue
            uri, version = change["textDocument"]["uri"], change["textDocument"]["version"]
            if uri not in self.buffers:
                (path,) = [p for p in self.workspace.rglob("*") if p.as_uri() == uri]
                self._open(uri, path.read_bytes().decode("utf-8-sig"))
            if version not in (None, self.versions[uri]):
                return {"applied": False}
            self._change(uri, change["edits"])
        return {"applied": True}

    def _receive(self, message):
        if "id" not in message or "method" not in message:
            return super()._receive(message)
        self.asked.append(message)
        answer = self.answers.get(message["method"])
        if answer is None and message["method"] == "workspace/applyEdit":
            answer = self._apply(message["params"]["edit"])
        return self._post({"id": message["id"], "result": answer})
