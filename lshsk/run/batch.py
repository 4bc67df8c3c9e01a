"""One piece of work over a stream of inputs: in order, in bounded memory, and on past any input that fails."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from lshsk.errors import LshskError
from lshsk.notices import collect_notices

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Value = TypeVar("Value")
Result = tuple[Any, str | None, list[str]]
TimedResults = tuple[list[Result], float]
Promise = Callable[[], TimedResults | None]
"""Waits for a chunk's results. None if its worker died."""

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
    items: Iterable[Item],
    work: Callable[[Item], Value],
    jobs: int | None = None,
    executor: "Executor | None" = None,
    max_chunk: int = MAX_CHUNK,
) -> Iterator[Outcome[Item, Value]]:
    """Run `work` in `jobs` processes, or on an executor with that many workers. It and its values must pickle.

    Quick items are handed over in chunks. Items that grow costlier as they go need a `max_chunk` of 1.
    """
    remaining = iter(items)
    if executor:
        return _spread(remaining, lambda chunk: executor.submit(_run_chunk, work, chunk).result, jobs or 1, max_chunk)
    first = list(islice(remaining, jobs or usable_cores()))
    if len(first) > 1:
        return _run_in_processes(chain(first, remaining), work, len(first), max_chunk)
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
    items: Iterator[Item], submit: Callable[[list[Item]], Promise], workers: int, max_chunk: int
) -> Iterator[Outcome[Item, Any]]:
    pending: deque[tuple[list[Item], Promise]] = deque()
    size = 1
    while True:
        while len(pending) < CHUNKS_AHEAD * workers and (chunk := list(islice(items, size))):
            pending.append((chunk, submit(chunk)))
        if not pending:
            return
        chunk, promise = pending.popleft()
        if answer := promise():
            results, seconds = answer
            size = max(1, min(max_chunk, 2 * size, int(CHUNK_SECONDS * len(chunk) / (seconds + 1e-9))))
            yield from (Outcome(item, *result) for item, result in zip(chunk, results, strict=True))
        elif len(chunk) > 1:  # Try each alone, to find the one that the worker died on.
            pending.extendleft(reversed([([item], submit([item])) for item in chunk]))
        else:
            yield Outcome(chunk[0], None, "its worker died, perhaps for lack of memory: try fewer --jobs", [])


def _run_in_processes(
    items: Iterator[Item], work: Callable[[Item], Any], jobs: int, max_chunk: int
) -> Iterator[Outcome[Item, Any]]:
    from lshsk.run.workers import Workers

    with closing(Workers(partial(_run_chunk, work), jobs)) as workers:
        yield from _spread(items, lambda chunk: workers.submit(chunk, is_quick=len(chunk) > 1), jobs, max_chunk)
