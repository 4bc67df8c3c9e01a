"""Calls into native code that an input can crash or hang, made in a helper process with limits of time and memory.

A helper is a bare interpreter, started once and used again, so the functions that it runs should import little.
"""

import atexit
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeVar, cast

from lshsk.errors import LimitError

Value = TypeVar("Value")
START = "import sys; sys.path[:] = sys.argv[1:]; from lshsk.run.isolation import serve; serve()"

BASE_SECONDS, SECONDS_A_MEGAPIXEL, SECONDS_A_MEGABYTE = 10, 4, 1
BASE_BYTES, BYTES_A_PIXEL, BYTES_A_BYTE = 10**9, 40, 20


class Budget(NamedTuple):
    seconds: float
    """Of CPU time, where the system can count it."""
    memory: int

    @classmethod
    def to_draw(cls, pixels: float, file_bytes: int) -> "Budget":
        seconds = BASE_SECONDS + (SECONDS_A_MEGAPIXEL * pixels + SECONDS_A_MEGABYTE * file_bytes) / 10**6
        return cls(seconds, int(BASE_BYTES + BYTES_A_PIXEL * pixels + BYTES_A_BYTE * file_bytes))


def isolated(budget: Budget, function: Callable[..., Value], *arguments: object) -> Value:
    """`function(*arguments)`, which must pickle. A LimitError if it crashes or overruns the budget."""
    helper = _idle_helper()
    try:
        _send(helper.requests, (budget, function, arguments))
        value, error = pickle.load(helper.answers)
    except BaseException as interruption:
        helper.end()
        if not isinstance(interruption, EOFError | OSError | pickle.UnpicklingError):
            raise
        limits = f"{budget.seconds:.0f} s and {budget.memory / 10**9:.1f} GB"
        raise LimitError(f"it cannot be drawn within the limits of {limits}: it is too costly, or circular") from None
    _idle.append(helper)
    if error:
        raise error
    return cast(Value, value)


class _Helper:
    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        home = os.path.dirname(sys.modules["lshsk"].__path__[0])  # noqa: PTH120 (a helper never imports pathlib)
        command = [sys.executable, "-S", "-P", "-c", START, *map(str, sys.path), home]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        self.requests, self.answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def end(self) -> None:
        with suppress(OSError), self.process:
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
def _end_helpers() -> None:
    while _idle:
        _idle.pop().end()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """A helper's life. It ends when its parent does, or with the same Ctrl-C."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print.
    while True:
        budget, function, arguments = pickle.load(sys.stdin.buffer)
        _impose(budget)
        answer: tuple[Any, Exception | None]
        try:
            answer = function(*arguments), None
        except MemoryError:
            return
        except Exception as error:
            answer = None, error
        _impose(None)
        _send(answers, answer)
        del answer, arguments


if sys.platform == "win32":

    def _impose(budget: Budget | None) -> None:
        import faulthandler

        if budget:
            faulthandler.dump_traceback_later(budget.seconds, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()

else:
    os.register_at_fork(before=_end_helpers)  # Or two processes would share one.

    def _impose(budget: Budget | None) -> None:
        """By signals whose default is to end the process, since no handler can run while native code does."""
        import fcntl
        import resource

        signal.setitimer(signal.ITIMER_PROF, budget.seconds if budget else 0)
        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (budget.memory if budget else most, most))
        # The parent writes nothing meanwhile, so SIGIO can only mean that it is gone.
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC if budget else 0)
