"""A Dask cluster as a pool of workers."""

import logging
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from typing import Any

from lshsk.errors import InputError, LshskError, WorkerError

KILLED = "it killed its workers, perhaps for lack of memory"
CONNECT_SECONDS = 10
WORKER_SECONDS, CHECK_SECONDS = 60, 5


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """Dask gives a lost worker's tasks to the others."""
    try:
        from distributed import Client
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("--scheduler needs Dask: install lshsk with its `cluster` extra") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: cannot reach a Dask scheduler there: {error}") from error
    with _without_client_log(), client:
        try:
            yield Cluster(client, address)
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise LshskError(f"{address}: the Dask scheduler was lost: run the command again") from error


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._running: set[Future[Any]] = set()
        self._await_workers()
        self.count = sum(client.nthreads().values())

    def submit(self, work: Callable[[Any], Any], argument: Any) -> Callable[[], Any]:
        """Returns a function that waits for `work(argument)`. That gives a WorkerError if it kills its workers."""
        first = self._start(work, argument)

        def result() -> Any:
            if not isinstance(answer := first(), WorkerError):
                return answer
            self._finish(self._running)  # It may only have shared its worker with the culprit, so it is tried alone.
            return self._start(work, argument)()

        return result

    def _start(self, work: Callable[[Any], Any], argument: Any) -> Callable[[], Any]:
        from distributed import Event, KilledWorker

        started = Event(client=self._client)
        self._running.add(future := self._executor.submit(_once, started, work, argument))

        def result() -> Any:
            self._finish([future])
            self._running.remove(future)
            started.clear()
            return WorkerError(KILLED) if isinstance(future.exception(), KilledWorker) else future.result()

        return result

    def _finish(self, futures: Collection[Future[Any]]) -> None:
        while wait(futures, CHECK_SECONDS).not_done:
            self._await_workers()

    def _await_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"{self._address}: the Dask scheduler has no workers") from None


def _once(started: Any, work: Callable[[Any], Any], argument: Any) -> Any:
    """Dask would run it again and again, at the cost of a worker each time."""
    if started.is_set():
        return WorkerError(KILLED)
    started.set()
    return work(argument)


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask logs tracebacks for the faults that are raised above as one line."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled
