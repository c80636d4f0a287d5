"""The protocol has one source. This fails when a copy of it drifts."""

import re
from pathlib import Path
from typing import get_args

import attrs

from langstage_lsp.config.langstage_toml import KEYS
from langstage_lsp.config.settings import ENVIRONMENT
from langstage_lsp.protocol import frames, methods, refusals
from langstage_lsp.protocol.codec import wire_name
from scripts import protocol_types

DOCS = Path(__file__).parents[2] / "docs"


def table_rows(page):
    """The words in backticks of each row, by the first of them."""
    lines = (DOCS / page).read_text(encoding="utf-8").splitlines()
    rows = [
        re.findall(r"[\w/.]+", " ".join(re.findall("`(.*?)`", line)))
        for line in lines
        if line.startswith("| `")
    ]
    found = {}
    for first, *rest in rows:
        found.setdefault(first, set()).update(rest)
    return found


def fields(*kinds):
    return {wire_name(kind, f.name) for kind in kinds if kind for f in attrs.fields(kind)}


def test_the_typescript_types_are_current():
    assert protocol_types.TARGET.read_text(encoding="utf-8") == protocol_types.typescript()


def test_the_protocol_page_has_every_method_frame_and_refusal():
    rows = table_rows("protocol.md")
    tables = methods.REQUESTS | methods.SERVER_REQUESTS
    tables |= {m: (p,) for m, p in (methods.NOTIFICATIONS | methods.SERVER_NOTIFICATIONS).items()}
    assert {name for name in rows if name.startswith("langstage/")} == tables.keys()
    for method, kinds in tables.items():
        assert fields(*kinds) - {"partialResultToken", "workDoneToken"} <= rows[method], method
    for frame in get_args(frames.Frame):
        name = attrs.fields(frame).type.default
        assert fields(frame) - {"type"} <= rows[name], name
    assert set(get_args(refusals.Reason)) <= rows.keys()


def test_the_configuration_page_has_every_key():
    rows = table_rows("configuration.md")
    assert KEYS.keys() <= rows.keys()
    assert set(ENVIRONMENT.values()) <= set().union(*rows.values())


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings}

    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, file)
