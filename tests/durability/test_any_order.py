"""Sends, decisions, cancels, steering, rewinds and kills in any order, on the real processes."""

import contextlib
import itertools

import psutil
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.waiting import until

AGENT = """
from approvals import *

def slowly(messages):
    last = messages[-1]
    asks = last.type == "human" and last.text.startswith("deploy")
    return reply(messages) if asks else "word " * 10

graph = gated("approve", "reject", model=Scripted(reply=slowly, delay=0.01))
"""


def test_any_order(launch, workspace, ran):
    (workspace / "mixed.py").write_text(AGENT)
    host, numbers = launch("mixed.py:graph"), itertools.count()
    approved = set()

    class Conversation(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.id = f"c{next(numbers)}"
            self.turns, self.steered, self.dropped = [], [], set()

        def transcript(self):
            return host.about("watch", self.id)

        def settle(self):
            for turn in self.turns:
                turn.wait()

        @initialize(verb=st.sampled_from(["approve", "reject", None]), wait=st.booleans())
        def ask(self, verb, wait):
            self.send(gated=True, wait=True)
            if verb:
                self.decide(verb, 1, wait)

        @rule(gated=st.booleans(), wait=st.booleans())
        def send(self, gated, wait):
            turn = host.begin(f"{'deploy' if gated else 'chat'}{next(numbers)}", self.id)
            self.turns.append(turn.wait() if wait else turn)

        @precondition(lambda self: self.turns)
        @rule(
            verb=st.sampled_from(["approve", "reject"]), which=st.integers(1, 2), wait=st.booleans()
        )
        def decide(self, verb, which, wait):
            """Clicks on the latest question or, too late, on an earlier one."""
            for asked in self.transcript().of("interrupt")[-which:][:1]:
                turn = host.begin_decision(verb, conversation=self.id, interrupt_id=asked["id"])
                until(lambda turn=turn: turn.frames or turn.outcome)
                if verb == "approve" and turn.frames:
                    approved.add(asked["action_requests"][0]["args"]["target"])
                self.turns.append(turn.wait() if wait else turn)

        @rule()
        def cancel(self):
            host.cancel(self.id)

        @rule()
        def steer(self):
            text = f"steer{next(numbers)}"
            if host.about("steer", self.id, content=text).refusal is None:
                self.steered.append(text)

        @precondition(lambda self: self.turns)
        @rule(turn=st.integers(1, 3))
        def rewind(self, turn):
            self.settle()
            before = said(self.transcript())
            if host.about("rewind", self.id, turn=turn).refusal is None:
                self.dropped |= before - said(self.transcript())
                assert len(self.transcript().prompts) == turn - 1

        @precondition(lambda self: self.turns)
        @rule(everything=st.booleans())
        def kill(self, everything):
            if everything:
                host.restart()
            elif host.ready() and (worker := host.worker()):
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker.kill()

        def teardown(self):
            self.settle()
            for turn in self.turns:
                if turn.outcome not in ("refused", "died"):
                    assert (len(turn.prompts), turn.outcomes) == (1, [turn.outcome])
            transcript = self.transcript()
            edges = [(f["type"], f["turn"]) for f in transcript.frames if "turn" in f]
            numbered = range(1, len(transcript.prompts) + 1)
            assert edges == [(edge, n) for n in numbered for edge in ("turn_start", "turn_end")]
            acknowledged = {*self.steered, *(text for turn in self.turns for text in turn.prompts)}
            assert acknowledged - {None} <= said(transcript) | self.dropped
            assert set(ran()) <= approved and len(set(ran())) == len(ran())
            host.cancel(self.id)
            assert host.send("chat", self.id).outcome == "complete"

    limits = settings(
        max_examples=20,
        stateful_step_count=12,
        derandomize=True,
        deadline=None,
        database=None,
        phases=["generate"],  # each step takes real time, so shrinking would take hours
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Conversation, settings=limits)
    assert approved


def said(transcript):
    """All that the user wrote, wherever it ended up."""
    returned = [f.get("undelivered", "").split() for f in transcript.of("turn_end")]
    steered = [frame["content"] for frame in transcript.of("steer")]
    return {*transcript.prompts, *steered, *itertools.chain(*returned)}
