import os
import subprocess
from contextlib import suppress


def on_terminal(command, folder=None, columns=200):
    """What a command shows when its output and its messages go to a terminal."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": str(columns)}
    shown = b""
    with subprocess.Popen(command, cwd=folder, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
            while block := screen.read(4096):
                shown += block
    return shown.decode()
