"""Parallel branches speak at once, and a terminal has one cursor."""

from collections import Counter

from langstage_lsp.protocol.frames import Content, Frame, NodeEnd, NodeStart, Reasoning, TurnEnd

Speech = Content | Reasoning


class Speakers:
    """Lets one message stream, and holds the others' text until its node has finished."""

    def __init__(self) -> None:
        self._running: Counter[str] = Counter()
        self._speaking: Speech | None = None
        self._held: dict[str, list[Speech]] = {}

    def in_turn(self, frames: list[Frame]) -> list[Frame]:
        ordered: list[Frame] = []
        for frame in frames:
            match frame:
                case Content(parent=None) | Reasoning(parent=None):
                    ordered += self._take([frame])
                    continue
                case NodeStart(parent=None):
                    self._running[_name(frame.node)] += 1
                case NodeEnd(parent=None):
                    self._running[_name(frame.node)] -= 1
                    ordered += self._release()
                case TurnEnd():
                    self._running.clear()
                    ordered += self._release()
            ordered.append(frame)
        return ordered

    def _take(self, pieces: list[Speech]) -> list[Speech]:
        """`pieces` are of one message."""
        first, speaking = pieces[0], self._speaking
        if speaking and speaking.message_id != first.message_id:
            others = self._running[_name(speaking.node)] - (speaking.node == first.node)
            if others > 0 or first.message_id in self._held:
                self._held.setdefault(first.message_id, []).extend(pieces)
                return []
        self._speaking = first
        return pieces

    def _release(self) -> list[Speech]:
        if self._speaking and self._running[_name(self._speaking.node)] > 0:
            return []
        held, self._held, self._speaking = self._held, {}, None
        return [piece for pieces in held.values() for piece in self._take(pieces)]


def _name(node: str) -> str:
    """Text names its node without the subgraphs around it."""
    return node.rpartition(":")[2]
