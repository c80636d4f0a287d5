"""Tools that do their best not to stop, or that leave processes behind."""

import asyncio
import contextlib
import multiprocessing
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from fault_kit import log, obedient, wait_for_file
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


async def blocks():
    """The same, with the loop blocked."""
    spawns()


async def spawns_async():
    """Wait for a child without a thread."""
    await (await asyncio.create_subprocess_exec(*SLEEPER)).wait()


async def pools():
    """Block in a thread pool of its own."""
    await asyncio.get_running_loop().run_in_executor(ThreadPoolExecutor(), sleeps)


async def forks():
    """Leave a multiprocessing child going."""
    multiprocessing.get_context("fork").Process(target=sleeps).start()
    await asyncio.sleep(600)


async def detaches():
    """Leave a shell's background job going."""
    subprocess.run("sleep 600 & echo $! >> ran.log", shell=True)
    await asyncio.sleep(600)


def deserts():
    """Die, leaving a child in a session of its own."""
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    log(str(child.pid))
    wait_for_file("go", seconds=90)
    os._exit(1)


def shells():
    """Start a child without Popen."""
    os.system("echo $$ >> ran.log; exec sleep 600")


graph = obedient(
    note,
    waits,
    sleeps,
    swallows,
    shrugs,
    shields,
    thinks,
    hogs,
    spawns,
    blocks,
    spawns_async,
    shells,
    pools,
    forks,
    detaches,
    deserts,
)
