"""Writes and edits files, keeping their line endings."""

import contextlib
import re
import threading
from abc import abstractmethod
from collections import defaultdict
from pathlib import Path

from attrs import evolve, field, frozen

from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.protocol.values import readable
from langstage_lsp.tools.buffers import workspace
from langstage_lsp.tools.gate import Operation
from langstage_lsp.tools.limits import capped
from langstage_lsp.tools.target import Target, digest_of
from langstage_lsp.worker.approvals import Preview, current_approvals
from langstage_lsp.workspace.diffs import keeping_endings, unified
from langstage_lsp.workspace.files import MAX_FILE_BYTES, FileProblem, with_endings_of, with_lf

_locks = defaultdict[Path, threading.Lock](threading.Lock)


@frozen
class Changed:
    """`note` tells the model what the user amended, if anything."""

    name: str
    replacements: int
    note: str


@frozen
class _Change(Operation):
    capability = "edit"

    path: Path
    given: str = field(eq=False)

    @property
    def name(self) -> str:
        return workspace().name(self.path)

    @abstractmethod
    def applied_to(self, before: str | None) -> tuple[str, int]:
        """The new text, and the number of replacements."""

    def does_the_same(self, shown: str, now: str) -> bool:
        """Whether its diff against `shown` is still true, now that other edits have been made."""
        return False

    def question(self) -> str:
        if workspace().is_private(self.path, self.given):  # even a failure would tell of its text
            return f"Change {self.name}? It is an env file or is ignored by git."
        before = Target.at(self.path).text
        self.applied_to(before)
        return f"Create {self.name}?" if before is None else f"Change {self.name}?"

    def preview(self) -> Preview:
        private = workspace().is_private(self.path, self.given)
        effect = Effect("edit", self.name, str(self.path), private, ours=True, base="unreadable")
        with contextlib.suppress(FileProblem):
            before = Target.at(self.path).text
            effect = evolve(effect, base=digest_of(before))
            return Preview.of_edit(effect, before, self.applied_to(before)[0])
        return Preview(effect)

    def run(self, verdict: Verdict | None) -> Changed:
        approvals = current_approvals.get()
        edited = approvals.edited if approvals else {}
        with _locks[self.path]:
            target = Target.at(self.path)
            now = digest_of(target.text)
            seen = verdict.base if verdict and verdict.path == str(self.path) else now
            # Edits that were approved together each apply on top of the others. A write does not.
            original, last = edited.get(self.path, ("", None))
            if last != now:
                original = target.text or ""
            if seen != now and not (
                seen == digest_of(original) and self.does_the_same(original, target.text or "")
            ):
                raise FileProblem(
                    f"{self.name} changed after the user saw the diff, so the edit is stale and "
                    "was not made. Read the file again, and propose a new edit."
                )
            after, replacements = self.applied_to(target.text)
            after = readable(after)
            if after != target.text:
                target.change_to(after)
            if isinstance(self, Edit):
                edited[self.path] = original, digest_of(after)
        note = ""
        if verdict and verdict.amended:
            diff = capped(unified(self.name, target.text, after))
            note = f"\nThe user amended your change. This is what was applied:\n{diff}"
        return Changed(self.name, replacements, note)


@frozen
class Write(_Change):
    content: str

    def applied_to(self, before: str | None) -> tuple[str, int]:
        if before is None:
            return self.content, 1
        after = with_endings_of(before, self.content.removeprefix("\ufeff"))
        return keeping_endings(before, after), 1


@frozen
class Edit(_Change):
    old: str
    new: str
    everywhere: bool

    def does_the_same(self, shown: str, now: str) -> bool:
        old = with_lf(self.old)
        return with_lf(shown).count(old) == with_lf(now).count(old)

    def applied_to(self, before: str | None) -> tuple[str, int]:
        if before is None:
            raise FileProblem(f"There is no file {self.name}. Create it with write_file.")
        old, new = with_lf(self.old), with_endings_of(before, self.new)
        if not old:
            raise FileProblem("old_string is empty. Give the exact text to replace.")
        count = with_lf(before).count(old)
        if count == 0:
            raise FileProblem(f"old_string was not found in {self.name}. Read the file again.")
        if count > 1 and not self.everywhere:
            raise FileProblem(
                f"old_string appears {count} times in {self.name}. Add the lines around it, "
                "or set replace_all."
            )
        if len(before) + count * (len(new) - len(old)) > MAX_FILE_BYTES:
            raise FileProblem(f"The file would be over the limit of {MAX_FILE_BYTES // 2**20} MB.")
        if "\r\n" not in before or "\n" not in old:
            return before.replace(old, new), count
        either_ending = "\r?\n".join(map(re.escape, old.split("\n")))
        return keeping_endings(before, re.sub(either_ending, lambda _: new, before)), count
