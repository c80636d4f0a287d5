"""Runs a command, then keeps its terminal open so that its last lines can be read.

The arguments are percent-encoded.
"""

import signal
import subprocess
import sys
from urllib.parse import unquote

# Ctrl-C is for the command. A handler, unlike SIG_IGN, is not inherited.
signal.signal(signal.SIGINT, lambda *_: None)
code = subprocess.call([unquote(word) for word in sys.argv[1:]])
print(f"\nExited with code {code}. Press Enter to close.", flush=True)
sys.stdin.readline()
