"""A run's frames so far, and where they leave it. Kept in memory, on both sides of the socket."""

import time
from typing import Literal

from langstage_lsp.events import Signal
from langstage_lsp.protocol import frames as f


class Story:
    def __init__(self) -> None:
        self.frames: list[f.Frame] = []
        self.grew = Signal[[list[f.Frame]]]()
        self.turn = 0
        self.running = False
        self.pending: dict[str, f.Interrupt] = {}
        self.updated_ns = time.time_ns()
        self._open_calls: dict[tuple[str, str | None], f.ToolStart] = {}

    @property
    def state(self) -> Literal["idle", "running", "paused"]:
        return "running" if self.running else "paused" if self.pending else "idle"

    def add(self, *frames: f.Frame) -> None:
        for frame in frames:
            self.frames.append(frame)
            self._track(frame)
        self.updated_ns = time.time_ns()
        self.grew.emit(list(frames))

    def cut_off(self, outcome: f.Outcome, why: str) -> None:
        """Closes whatever is open, as if the run had done so."""
        closing: list[f.Frame] = [
            f.ToolEnd(call.id, call.name, why, "error", 0, call.parent)
            for call in reversed(self._open_calls.values())
        ]
        if self.running:
            note = f.Error(why) if outcome == "error" else f.Progress(why)
            self.add(*closing, note, f.TurnEnd(self.turn, outcome))
        elif self.pending:
            self.add(*closing, f.Abandoned(list(self.pending)), f.Progress(why))

    def start_over(self) -> None:
        self.add(f.Rewound(1))

    def _track(self, frame: f.Frame) -> None:
        match frame:
            case f.TurnStart():
                self.turn, self.running, self.pending = frame.turn, True, {}
            case f.TurnEnd():
                self.running = False
                self.pending = self.pending if frame.outcome == "interrupted" else {}
            case f.Interrupt():
                self.pending[frame.id] = frame
            case f.Abandoned():
                for id in frame.interrupt_ids:
                    self.pending.pop(id, None)
            case f.ToolStart():
                self._open_calls[frame.id, frame.parent] = frame
            case f.ToolEnd():
                self._open_calls.pop((frame.id, frame.parent), None)
            case f.Rewound():
                self.frames, self.turn, self.running = [], 0, False
                self.pending, self._open_calls = {}, {}
