"""One piece of work over a stream of inputs: in order, in bounded memory, and on past any input that fails."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from lshsk.errors import LshskError
from lshsk.notices import collect_notices

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Value = TypeVar("Value")
Result = tuple[Any, str | None, list[str]]
TimedResults = tuple[list[Result], float]

CHUNK_SECONDS = 0.04
"""Long enough to hide the cost of handing a chunk over, short enough that the workers finish together."""
MAX_CHUNK = 64
CHUNKS_AHEAD = 4


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    item: Item
    value: Value
    """Meaningful only when `error` is None."""
    error: str | None
    notices: list[str]


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def explain(error: Exception) -> str:
    """One line for the user."""
    if isinstance(error, LshskError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"a fault in lshsk itself: {error!r}"


def run_batch(
    items: Iterable[Item], work: Callable[[Item], Value], jobs: int | None = None, executor: "Executor | None" = None
) -> Iterator[Outcome[Item, Value]]:
    """Run `work` in `jobs` processes, or on an executor with that many workers. It and its values must pickle."""
    remaining = iter(items)
    if executor:
        return _spread(remaining, lambda chunk: executor.submit(_run_chunk, work, chunk), jobs or 1)
    first = list(islice(remaining, jobs or usable_cores()))
    if len(first) > 1:
        return _run_in_processes(chain(first, remaining), work, len(first))
    return (Outcome(item, *_attempt(work, item)) for item in chain(first, remaining))


def _attempt(work: Callable[[Item], Any], item: Item) -> Result:
    with collect_notices() as notices:
        try:
            return work(item), None, notices
        except Exception as error:
            return None, explain(error), notices


def _run_chunk(work: Callable[[Item], Any], chunk: list[Item]) -> TimedResults:
    start = time.perf_counter()
    return [_attempt(work, item) for item in chunk], time.perf_counter() - start


def _spread(
    items: Iterator[Item], submit: Callable[[list[Item]], "Future[TimedResults]"], workers: int
) -> Iterator[Outcome[Item, Any]]:
    pending: deque[tuple[list[Item], Future[TimedResults]]] = deque()
    size = 1
    while True:
        while len(pending) < CHUNKS_AHEAD * workers and (chunk := list(islice(items, size))):
            pending.append((chunk, submit(chunk)))
        if not pending:
            return
        chunk, future = pending.popleft()
        results, seconds = future.result()
        size = max(1, min(MAX_CHUNK, 2 * size, int(CHUNK_SECONDS * len(chunk) / (seconds + 1e-9))))
        yield from (Outcome(item, *result) for item, result in zip(chunk, results, strict=True))


def _run_in_processes(items: Iterator[Item], work: Callable[[Item], Any], jobs: int) -> Iterator[Outcome[Item, Any]]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A fork starts at once with everything imported, but is safe only on Linux and with no other thread running.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    listener, stopper = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (work, listener))
    try:
        yield from _spread(items, lambda chunk: pool.submit(_run_own_chunk, chunk), jobs)
    except BrokenProcessPool as error:
        raise LshskError("a worker was killed, perhaps for lack of memory: try fewer --jobs") from error
    except BaseException:
        stopper.send(None)
        raise
    finally:
        pool.shutdown()


_own_work: Callable[[Any], Any]
"""In a worker process, the work that it was started for: sent once, since it may hold a large model."""
_working = threading.Event()


def _start_worker(work: Callable[[Any], Any], listener: Any) -> None:
    global _own_work
    _own_work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_unwanted, args=(listener,), daemon=True).start()


def _exit_when_unwanted(listener: Any) -> None:
    """A worker outlives neither a parent that was killed nor a batch that was abandoned."""
    from multiprocessing import connection, parent_process

    parent = cast(Any, parent_process())
    connection.wait([listener, parent.sentinel])
    while parent.is_alive() and not _working.wait(0.1):
        pass  # To exit halfway through sending a result would leave the parent waiting for the rest.
    os._exit(1)


def _run_own_chunk(chunk: list[Any]) -> TimedResults:
    _working.set()
    results = _run_chunk(_own_work, chunk)
    _working.clear()
    return results
