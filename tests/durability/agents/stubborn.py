"""Tools that do their best not to stop, or that leave processes behind."""

import asyncio
import contextlib
import os
import re
import subprocess
import sys
import time

from fault_kit import log, obedient
from fault_slow import note, waits
from scripted import Scripted

SLEEPER = [
    sys.executable,
    "-c",
    "import os, time; print(os.getpid(), file=open('ran.log', 'a'), flush=True); time.sleep(600)",
]


def here():
    log(str(os.getpid()))


def sleeps():
    """Sit in a system call."""
    here()
    time.sleep(600)


def swallows():
    """Catch everything, in a thread."""
    here()
    while True:
        with contextlib.suppress(BaseException):
            while True:
                time.sleep(0.2)


async def shrugs():
    """Catch everything, on the loop."""
    here()
    while True:
        with contextlib.suppress(BaseException):
            await asyncio.sleep(1)


async def shields():
    """Go on in a task that the cancel does not reach."""
    here()
    await asyncio.shield(asyncio.sleep(600))


def thinks():
    """Wait for a slow model, in a thread."""
    Scripted(reply=lambda _: here() or "slow", delay=3).invoke("go")
    log("too late")


def hogs():
    """Hold the interpreter's lock inside C code."""
    here()
    re.match(r"(a+)+$", "a" * 99 + "b")


def spawns():
    """Wait for a child in a session of its own."""
    subprocess.run(SLEEPER, start_new_session=True)


async def spawns_async():
    """Wait for a child without a thread."""
    await (await asyncio.create_subprocess_exec(*SLEEPER)).wait()


def shells():
    """Start a child without Popen."""
    os.system("echo $$ >> ran.log; exec sleep 600")


graph = obedient(
    note, waits, sleeps, swallows, shrugs, shields, thinks, hogs, spawns, spawns_async, shells
)
