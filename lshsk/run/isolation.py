"""Calls into native code that an input can crash or hang, made in a helper process with limits of time and memory.

A helper is a bare interpreter, started once and used again, so the modules that it runs should import little.
"""

import atexit
import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, cast

from lshsk.errors import LimitError

START = """
import sys
sys.modules["lshsk"] = package = type(sys)("lshsk")  # Its public names are not needed, and cost a third of the start.
package.__path__, sys.path[:] = sys.argv[1:2], sys.argv[2:]
from lshsk.run.isolation import serve
serve()
"""
BASE_SECONDS, SECONDS_A_MEGAPIXEL, SECONDS_A_MEGABYTE = 10, 4, 1
BASE_BYTES, BYTES_A_PIXEL, BYTES_A_BYTE = 10**9, 40, 40
MAX_PRINTED = 1 << 20
TOO_COSTLY = (
    "it is circular, or too costly to draw: "
    f"the limits are {BASE_SECONDS} s and {BASE_BYTES // 10**9} GB, with more for a large picture"
)


def isolated(function: str, file_bytes: int, *arguments: object) -> Any:
    """Call the `module:function` on a file of this size. A LimitError if it crashes or overruns what `allow` gives."""
    helper = _idle_helper()
    try:
        _send(helper.requests, (function, file_bytes, arguments))
        value, error = pickle.load(helper.answers)
    except BaseException as interruption:
        helper.end()
        if isinstance(interruption, EOFError | OSError | pickle.UnpicklingError):
            raise LimitError(TOO_COSTLY) from None
        raise
    _idle.append(helper)
    if error:
        raise error
    return value


class _Helper:
    def __init__(self) -> None:
        from subprocess import PIPE, Popen
        from tempfile import TemporaryFile

        command = [sys.executable, "-S", "-P", "-c", START, sys.modules["lshsk"].__path__[0], *map(str, sys.path)]
        with TemporaryFile() as log:
            self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=log)
        self.requests, self.answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def end(self, gently: bool = False) -> None:
        """An idle one can be asked to, and then tidies up."""
        with suppress(OSError), self.process:
            if gently:
                _send(self.requests, None)
            else:
                self.process.kill()


_idle: list[_Helper] = []


def _idle_helper() -> _Helper:
    """Each thread takes one of its own."""
    with suppress(IndexError):
        while (helper := _idle.pop()).process.poll() is not None:
            helper.end()
        return helper
    return _Helper()


@atexit.register
def end_helpers() -> None:
    while _idle:
        _idle.pop().end(gently=True)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """A helper's life. It ends when its parent does, or with the same Ctrl-C."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    bytes(16 << 20)  # Having freed one large block, glibc keeps smaller ones for reuse: a tenth of an icon's time.
    with suppress(EOFError):
        while request := pickle.load(sys.stdin.buffer):
            _send(answers, _answer(*request))


def _answer(function: str, file_bytes: int, arguments: tuple[object, ...]) -> tuple[Any, Exception | None]:
    module, _, name = function.partition(":")
    printed()
    allow(file_bytes, 0)
    try:
        return getattr(import_module(module), name)(*arguments), None
    except (MemoryError, RecursionError):
        return None, LimitError(TOO_COSTLY)
    except Exception as error:
        return None, error
    finally:
        _impose(0, 0)


def allow(file_bytes: int, pixels: float) -> None:
    """In a helper: set the limits anew, once the size of the picture is known."""
    seconds = BASE_SECONDS + (SECONDS_A_MEGAPIXEL * pixels + SECONDS_A_MEGABYTE * file_bytes) / 10**6
    _impose(seconds, int(BASE_BYTES + BYTES_A_PIXEL * pixels + BYTES_A_BYTE * file_bytes))


def printed() -> str:
    """In a helper: what native code has printed since this was last asked."""
    if not os.lseek(2, 0, os.SEEK_CUR):
        return ""
    os.lseek(2, 0, os.SEEK_SET)
    text = os.read(2, MAX_PRINTED).decode(errors="replace")
    os.ftruncate(2, os.lseek(2, 0, os.SEEK_SET))
    return text


if sys.platform == "win32":

    def _impose(seconds: float, memory: int) -> None:
        import faulthandler

        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()

else:
    os.register_at_fork(before=end_helpers)  # Or two processes would share one.

    def _impose(seconds: float, memory: int) -> None:
        """By signals whose default is to end the process, since no handler can run while native code does."""
        import fcntl
        import resource

        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (memory or most, most))
        # The parent writes nothing meanwhile, so SIGIO can only mean that it is gone.
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC if seconds else 0)
