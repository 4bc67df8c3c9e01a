"""One piece of work over a stream of inputs: in order, in bounded memory, and on past any input that fails."""

import pickle
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from lshsk.errors import WorkerError
from lshsk.notices import collect_notices, notice
from lshsk.run.cores import usable_cores

Item = TypeVar("Item")
Value = TypeVar("Value")
Result = tuple[Any, Exception | None, list[str]]
"""An Outcome less its item, which need not travel back from a worker."""

CHUNK_SECONDS = 0.04
"""Long enough to hide the cost of handing a chunk over, short enough that the workers finish together."""
MAX_CHUNK = 64
CHUNKS_AHEAD = 4


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    item: Item
    value: Value
    """Meaningful only when `error` is None."""
    error: Exception | None
    """As it was raised, with its traceback as a note."""
    notices: list[str]


class Watcher:
    """Follows a batch. This one passes notices on and raises the first failure; a subclass may report and go on."""

    def see(self, outcome: Outcome[Any, Any]) -> None:
        for message in outcome.notices:
            notice(message)
        if outcome.error:
            raise outcome.error

    def progress(self, done: int, total: int | None) -> None:
        """Called after each input."""

    def follow(
        self, outcomes: Iterable[Outcome[Item, Value]], total: int | None = None
    ) -> Iterator[Outcome[Item, Value]]:
        """See every outcome, and pass it on."""
        for done, outcome in enumerate(outcomes, 1):
            self.see(outcome)
            yield outcome
            self.progress(done, total)

    def successes(
        self, outcomes: Iterable[Outcome[Item, Value]], total: int | None = None
    ) -> Iterator[tuple[Item, Value]]:
        return ((outcome.item, outcome.value) for outcome in self.follow(outcomes, total) if not outcome.error)


def run_batch(
    items: Iterable[Item], work: Callable[[Item], Value], jobs: int | None = 1, scheduler: str | None = None
) -> Iterator[Outcome[Item, Value]]:
    """Run `work` on each item in `jobs` processes (None is every core), or on a Dask cluster. All must pickle."""
    remaining, size = iter(items), 1
    largest = 1 if jobs == 1 and not scheduler else MAX_CHUNK
    chunks = iter(lambda: list(islice(remaining, size)), [])
    for chunk, answer in run_chunks(chunks, partial(_timed_attempts, work), jobs, scheduler, are_quick=True):
        results: list[Result]
        results, seconds = ([(None, answer, [])], CHUNK_SECONDS) if isinstance(answer, WorkerError) else answer
        size = max(1, min(largest, 2 * size, int(CHUNK_SECONDS * len(chunk) / (seconds + 1e-9))))
        yield from (Outcome(item, *result) for item, result in zip(chunk, results, strict=True))


def run_chunks(
    chunks: Iterator[list[Item]],
    work: Callable[[list[Item]], Value],
    jobs: int | None,
    scheduler: str | None,
    are_quick: bool = False,
) -> Generator[tuple[list[Item], Value | WorkerError], None, None]:
    """Each chunk with its answer. One that kills its worker is tried an item at a time, and only the culprit fails."""
    with ExitStack() as stack:
        submit: Callable[[list[Item]], Callable[[], Any]]
        if scheduler:
            from lshsk.run.cluster import connect

            cluster = stack.enter_context(connect(scheduler))
            submit, count = partial(cluster.submit, work), cluster.count
        else:
            first = list(islice(chunks, jobs or usable_cores()))
            chunks, count = chain(first, chunks), len(first)
            if count <= 1:
                yield from ((chunk, work(chunk)) for chunk in chunks)
                return
            from lshsk.run.workers import Workers

            workers = stack.enter_context(closing(Workers(work, count)))
            submit = lambda chunk: workers.submit(chunk, are_quick and len(chunk) > 1)  # noqa: E731
        pending = deque((chunk, submit(chunk)) for chunk in islice(chunks, CHUNKS_AHEAD * count))
        while pending:
            chunk, promise = pending.popleft()
            answer = promise()
            if isinstance(answer, WorkerError) and len(chunk) > 1:
                pending.extendleft(reversed([([item], submit([item])) for item in chunk]))
            else:
                yield chunk, answer
            pending.extend((more, submit(more)) for more in islice(chunks, max(0, CHUNKS_AHEAD * count - len(pending))))


def attempt(work: Callable[[Item], Any], item: Item) -> Result:
    with collect_notices() as notices:
        try:
            return work(item), None, notices
        except Exception as error:
            return None, _portable(error), notices


def _timed_attempts(work: Callable[[Item], Any], chunk: list[Item]) -> tuple[list[Result], float]:
    start = time.perf_counter()
    return [attempt(work, item) for item in chunk], time.perf_counter() - start


def _portable(error: Exception) -> Exception:
    """A copy that can leave its process, and that keeps no frame's arrays alive."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note("".join(traceback.format_exception(error)).rstrip())
    return copy
