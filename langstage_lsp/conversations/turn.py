"""One message or decision, from its `turn_start` to its `turn_end`."""

import asyncio
import traceback
import uuid
from typing import Any

from attrs import evolve, frozen

from langstage_lsp.conversations import decisions
from langstage_lsp.conversations.ledger import ABANDONED, CANCELLED, Ledger
from langstage_lsp.conversations.proposals import verdicts
from langstage_lsp.conversations.rules import Rules
from langstage_lsp.conversations.supervisor import AgentFailed, Supervisor
from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.conversations.worker import STOPPED_BY_FORCE, Worker
from langstage_lsp.events import background
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol import pipe
from langstage_lsp.protocol.effects import Verdict
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.records import Fingerprint

AGENT_CHANGED = (
    "The agent's source or settings changed after it asked this, so even a rejection could run "
    "the action. Cancel the question, and ask again."
)
_STOP_SECONDS = 1.5


@frozen
class Message:
    """`content` is what the model gets: the text, with any attachments."""

    content: Any


@frozen
class Resume:
    """With no `answers` the pause is dropped. `unanswered` questions keep their ids."""

    answers: dict[str, Any] | None
    verdicts: list[Verdict]
    unanswered: list[pipe.Question]
    asked_by: Fingerprint | None


class Turn:
    """Await `outcome`. It raises a Refusal if the turn was queued and could not begin."""

    def __init__(self, start: f.TurnStart, request: Message | Resume, sink: Sink) -> None:
        self.start = start
        self.request = request
        self.sink = sink
        self.outcome: asyncio.Future[f.Outcome] = asyncio.get_running_loop().create_future()
        self.cancelled = False
        self.error: f.Error | None = None
        self._playing: asyncio.Task[None] | None = None
        self._worker: Worker | None = None
        self._run: int | None = None
        self._early_steering: list[str] = []
        self._began = False
        self._started_from: str | None = None
        self._work_done = False
        self._usage: f.Usage | None = None

    async def play(self, ledger: Ledger, agent: Supervisor, rules: Rules) -> f.Outcome:
        """Runs a turn that the ledger has begun, and ends it."""
        self._ledger, self._agent, self._rules = ledger, agent, rules
        self._playing = asyncio.current_task()
        try:
            return await self._play()
        except asyncio.CancelledError:  # it was still waiting for the agent
            return self._end(pipe.Done(0, stopped=True))
        except AgentFailed as failed:
            error = f.Error(failed.failure.message, failed.failure.traceback)
        except Refusal as refusal:
            error = f.Error(str(refusal))
        except Exception as fault:
            error = f.Error(f"{type(fault).__name__}: {fault}", traceback.format_exc())
        return self._end(pipe.Done(0, error=error))

    def cancel(self) -> None:
        if self.cancelled or self.outcome.done():
            return
        self.cancelled = True
        if self._worker:
            self._stop()
        elif self._playing:
            self._playing.cancel()

    def steer(self, content: str) -> None:
        """Passes on text that the ledger holds. What the agent misses becomes its next input."""
        if self._worker and self._run:
            self._worker.send(pipe.Interject(self._run, content))

    async def _play(self) -> f.Outcome:
        request = self.request
        if isinstance(request, Resume) and request.answers is None:
            memory = evolve(self._ledger.record.memory, unfinished=ABANDONED)
            return self._ledger.end("cancelled", [], memory=memory)
        for last_try in (False, True):
            if self.cancelled:
                break
            async with self._agent.use() as worker:
                self._worker = worker
                done = await self._converse(worker)
                # A worker that died before it took up the turn has run nothing of it.
                if last_try or self._began or self.cancelled or worker.alive:
                    await self._make_safe(worker, done)
                    return self._end(done)
                self._worker = None
        return self._end(pipe.Done(0, stopped=True))

    async def _converse(self, worker: Worker) -> pipe.Done:
        request = self.request
        if isinstance(request, Message):
            self._early_steering += self._take_steering()
            done = await self._run_agent(worker, [request.content, *self._early_steering])
        elif request.asked_by and self._agent.differs(request.asked_by, worker):
            raise Refusal("agentChanged", AGENT_CHANGED)
        else:
            done = await self._run_agent(worker, [], request)
        while (done.questions or self._ledger.record.undelivered) and self._may_go_on(done):
            self._show(done.frames)
            done = evolve(done, frames=[], questions=self._rules.offer(done.questions))
            if resume := self._approve_by_rule(done.questions):
                done = await self._run_agent(worker, [], resume)
            elif self._ledger.record.undelivered and not done.questions:
                self._ledger.record.memory = pipe.Memory(self._ledger.record.memory.thread)
                done = await self._run_agent(worker, self._take_steering())
            else:
                break
        return done

    def _may_go_on(self, done: pipe.Done) -> bool:
        alive = self._worker is not None and self._worker.alive
        return alive and not (done.error or done.stopped or self.cancelled or self._ledger.failure)

    def _approve_by_rule(self, questions: list[pipe.Question]) -> Resume | None:
        allowed = [q for q in questions if self._rules.allows(self._ledger.record, q)]
        self._show([f.AutoApproved(action) for q in allowed for action in q.frame.action_requests])
        approve = [Decision("approve")]
        decided = [(q, approve * len(q.frame.action_requests)) for q in allowed]
        return Resume(decisions.answers(decided), verdicts(decided), [], None) if decided else None

    async def _run_agent(
        self, worker: Worker, messages: list[Any], resume: Resume | None = None
    ) -> pipe.Done:
        finished: asyncio.Future[pipe.Done] = asyncio.get_running_loop().create_future()

        def listen(message: pipe.Began | pipe.Output | pipe.Done) -> None:
            if isinstance(message, pipe.Done):
                self._run = None
                finished.set_result(message)
                return
            if isinstance(message, pipe.Output):
                self._show(message.frames)
            else:
                self._started_from = self._started_from if self._began else message.checkpoint
                self._began = True
                self._ledger.began(message)
            if self._ledger.failure:
                self.cancel()

        record, self._run = self._ledger.record, worker.listen(listen)
        answers, given = (resume.answers, resume.verdicts) if resume else (None, [])
        worker.send(pipe.Run(self._run, record.memory, messages, answers, record.open_calls, given))
        for content in record.undelivered:
            self.steer(content)
        done = await finished
        self._usage = f.total(self._usage, done.usage)
        return done

    def _take_steering(self) -> list[str]:
        taken = self._ledger.record.undelivered.copy()
        self._ledger.add([f.Steer(content) for content in taken])
        return taken

    def _show(self, frames: list[f.Frame]) -> None:
        self._work_done = self._work_done or _any_success(frames)
        self._ledger.add(frames)

    def _stop(self) -> None:
        worker, run = self._worker, self._run

        async def insist() -> None:
            await asyncio.sleep(_STOP_SECONDS)
            if worker and self._run == run:
                worker.kill(STOPPED_BY_FORCE)

        if worker and run:
            worker.send(pipe.Stop(run))
            background(insist())

    async def _make_safe(self, worker: Worker, done: pipe.Done) -> None:
        """A tool that was stopped by force may have stranded a lock, or still be in C code."""
        if done.restart:
            worker.outdated = True
            if worker.turns == 1 or done.restart == "now":
                worker.kill(STOPPED_BY_FORCE)
                await asyncio.shield(worker.ended)

    def _end(self, done: pipe.Done) -> f.Outcome:
        ledger, thread, usage = self._ledger, self._ledger.record.memory.thread, self._usage
        if done.stopped or (self.cancelled and (done.error or done.questions)):
            return ledger.end("cancelled", done.frames, memory=self._rolled_back(done), usage=usage)
        if done.error:
            self.error = done.error
            return ledger.end("error", done.frames, error=done.error, usage=usage)
        if done.questions and self._worker:
            pause = self._named(done.questions), self._agent.fingerprint(self._worker)
            return ledger.end("interrupted", done.frames, usage=usage, pause=pause)
        return ledger.end("complete", done.frames, memory=pipe.Memory(thread), usage=usage)

    def _rolled_back(self, done: pipe.Done) -> pipe.Memory | None:
        """A cancelled message leaves the agent's memory, unless one of its tools has finished."""
        thread = self._ledger.record.memory.thread
        if not self._began:
            return None
        if isinstance(self.request, Resume) or self._work_done or _any_success(done.frames):
            return pipe.Memory(thread, unfinished=CANCELLED)
        return pipe.Memory(thread, checkpoint=self._started_from)

    def _named(self, questions: list[pipe.Question]) -> list[pipe.Question]:
        """LangGraph uses an id again for a node's next question. Ours are never used again."""
        earlier = self.request.unanswered if isinstance(self.request, Resume) else []
        named = []
        for question in questions:
            same = (q for q in earlier if _with_id(question, q.frame.id) == q)
            named.append(next(same, None) or _with_id(question, uuid.uuid4().hex))
        return named


def _with_id(question: pipe.Question, id: str) -> pipe.Question:
    return evolve(question, frame=evolve(question.frame, id=id))


def _any_success(frames: list[f.Frame]) -> bool:
    return any(isinstance(frame, f.ToolEnd) and frame.status == "success" for frame in frames)
