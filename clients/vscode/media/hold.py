"""Runs a command, then keeps its terminal open so that its last lines can be read."""

import signal
import subprocess
import sys

# Ctrl-C is for the command. A handler, unlike SIG_IGN, is not inherited.
signal.signal(signal.SIGINT, lambda *_: None)
code = subprocess.call(sys.argv[1:])
print(f"\nExited with code {code}. Press Enter to close.", flush=True)
sys.stdin.readline()
