"""A Dask cluster as an ordinary executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from lshsk.errors import InputError, LshskError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor and how many tasks it runs at once. Dask gives a lost worker's tasks to the others."""
    try:
        from distributed import Client, KilledWorker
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
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"{address}: the Dask scheduler has no workers") from None
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except KilledWorker as error:
            raise LshskError(f"{address}: one task killed several workers, perhaps for lack of memory") from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise LshskError(f"{address}: the Dask scheduler was lost: run the command again") from error


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask logs tracebacks for the faults that are raised above as one line."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled
