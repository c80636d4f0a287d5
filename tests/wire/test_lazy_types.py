"""Each check has a process of its own, since lsprotocol is imported only once in each."""

import subprocess
import sys

LAZILY = "from langstage_lsp.server.lazy_types import import_lsprotocol; import_lsprotocol()"
DESCRIBE = """
import attrs
from lsprotocol import converters, types

converter = converters.get_converter()
for name, kind in sorted(vars(types).items()):
    if isinstance(kind, type) and attrs.has(kind):
        for field in attrs.fields(kind):
            print(name, field.name, field.type, field.default, field.validator is None)
start = types.Position(1, 2)
problem = types.Diagnostic(types.Range(start, start), "x", severity=types.DiagnosticSeverity.Hint)
print(problem, converter.structure(converter.unstructure(problem), types.Diagnostic) == problem)
"""
COUNT_BUILT = """
from lsprotocol import converters, types

converters.get_converter()
types.Position(1, 2)
kinds = {kind for kind in vars(types).values() if isinstance(kind, type)}
print(sum(isinstance(vars(kind).get("__attrs_attrs__"), tuple) for kind in kinds))
"""


def printed(*code):
    return subprocess.check_output([sys.executable, "-c", "\n".join(code)], text=True)


def test_classes_that_are_built_late_equal_those_that_are_built_at_import():
    usual = printed(DESCRIBE)
    assert "InitializeParams capabilities" in usual
    assert printed(LAZILY, DESCRIBE) == usual


def test_only_what_is_used_is_built():
    assert int(printed(LAZILY, COUNT_BUILT)) < 10 < 500 < int(printed(COUNT_BUILT))
