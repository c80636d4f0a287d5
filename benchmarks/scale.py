"""Times the server through LSP, at a usual size and at ten times that.

python -m benchmarks.scale [disk] [turns] [cancel] [crowd] [listing] [reload] [memory] [idle]
"""

import sys
import time
from statistics import median

from benchmarks.bench import (
    finished,
    hosted,
    kilobyte_prompts,
    number,
    print_header,
    print_row,
    resident_mb,
)


def ms(*calls):
    assert all(call.refusal is None for call in calls), calls
    return number(median(call.seconds for call in calls) * 1000)


def restart(host):
    """A clean stop, which folds SQLite's log into the files."""
    host.request("shutdown", None)
    host.notify("exit", None)
    host.process.wait()
    host.start().ready()


def disk():
    """One conversation of 1 KB prompts."""
    print_header(
        "Agent",
        "Turns",
        "Disk, MB",
        "A turn, ms",
        "First after a restart, ms",
        "Replay, ms",
        "Fork, ms",
        "Rewind and send, ms",
    )
    for agent, label in [("graph", "`create_agent`"), ("deep", "deepagents")]:
        for count in (200, 2000):
            with hosted(agent) as host:
                turns = [finished(host.begin(prompt)) for prompt in kilobyte_prompts(count)]
                restart(host)
                files = [path for path in host.state.rglob("*") if path.is_file()]
                size = number(sum(path.stat().st_size for path in files) / 2**20)
                cold, replay = finished(host.begin("hello")), host.about("watch")
                fork = host.about("rewind", turn=count, into="fork")
                rewind, again = host.about("rewind", turn=count), finished(host.begin("hello"))
                both = number((rewind.seconds + again.seconds) * 1000)
                print_row(
                    label, count, size, ms(*turns[-11:]), ms(cold), ms(replay), ms(fork), both
                )


def turns():
    """Large turns."""
    print_header("Turn", "`create_agent`, ms", "deepagents, ms")
    prompts = {
        "A short reply": "hello",
        "5,000 tokens": "tokens 5000",
        "50,000 tokens": "tokens 50000",
        "A 1 MB tool result": "fetch 1000000",
        "A 10 MB tool result": "fetch 10000000",
        "100 tool calls": "calls 100",
        "1,000 tool calls": "calls 1000",
    }
    with hosted("graph") as plain, hosted("deep") as deep:
        for host in (plain, deep):
            finished(host.begin("calls 1", "warm"))
        for label, prompt in prompts.items():
            runs = [
                [finished(h.begin(prompt, f"{prompt} {n}")) for n in range(3)]
                for h in (plain, deep)
            ]
            print_row(label, *(ms(*run) for run in runs))


def cancel():
    """From `langstage/cancel` to the turn's response."""
    print_header("Cancelled while", "Median, ms", "Worst of 10, ms")
    cases = {
        "Streaming": ("tokens 5000", "content"),
        "In an async tool": ("nap", "tool_start"),
        "In a blocked thread": ("block", "tool_start"),
    }
    with hosted("paced") as host:
        for label, (prompt, sign) in cases.items():
            times = []
            for _ in range(10):
                turn = host.begin(prompt).wait_for(sign)
                time.sleep(0.1)
                began = time.perf_counter()
                host.cancel()
                times.append((finished(turn, "cancelled").ended - began) * 1000)
            print_row(label, number(median(times)), number(max(times)))


def crowd():
    """Each conversation streams 200 tokens, at 100 a second."""
    print_header("At once", "All done, s", "Slowest first token, ms")
    with hosted("paced") as host:
        finished(host.begin("hello", "warm"))
        for count in (1, 5, 50):
            running = [host.begin("tokens 200", f"{count} {n}") for n in range(count)]
            took = max(finished(turn).ended for turn in running) - running[0].started
            wait = max(turn.first_text_at - turn.started for turn in running)
            print_row(count, number(took), number(wait * 1000))


def listing():
    """The list of conversations."""
    print_header("Conversations", "List, ms", "Delete, ms")
    with hosted() as host:
        for count in (100, 1000):
            for n in range(count):
                finished(host.begin("hello", f"c{n}"))
            lists = [host.request("langstage/conversations", {}) for _ in range(5)]
            deletes = [host.about("deleteConversation", f"c{n}") for n in range(5)]
            print_row(count, ms(*lists), ms(*deletes))


def reload():
    """From saving the agent's source to its next reply."""
    print_header("Agent", "Reload and reply, ms")
    for agent in ("graph", "deep"):
        with hosted(agent) as host:
            replies = []
            for _ in range(5):
                finished(host.begin("hello"))
                with (host.workspace / "subject.py").open("a") as source:
                    source.write("# saved\n")
                replies.append(finished(host.begin("hello")))
            print_row("deepagents" if agent == "deep" else "`create_agent`", ms(*replies))


def memory():
    """Conversations of 20 turns of 1 KB, one after another."""
    print_header("Turns", "Resident, MB")
    with hosted() as host:
        for count, prompt in enumerate(kilobyte_prompts(5000), 1):
            finished(host.begin(prompt, f"c{count // 20}"))
            if count in (500, 2500, 5000):
                print_row(count, number(resident_mb(host)))


def idle():
    """All processes, for a minute after a turn."""
    with hosted() as host:
        finished(host.begin("hello"))
        time.sleep(1)
        before = cpu_seconds(host)
        time.sleep(60)
        print(f"{(cpu_seconds(host) - before) / 60:.2%} of one core")


def cpu_seconds(host):
    return sum(sum(process.cpu_times()[:2]) for process in host.processes())


if __name__ == "__main__":
    for benchmark in (disk, turns, cancel, crowd, listing, reload, memory, idle):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{benchmark.__doc__}\n")
            benchmark()
