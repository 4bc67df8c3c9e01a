"""A pool of processes that share nothing, so that any of them can die, or be killed, at any moment.

ProcessPoolExecutor's workers share a queue and its lock. Losing one fails every task, and can hang the rest.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from queue import SimpleQueue
from typing import Any, cast

from lshsk.errors import LshskError, WorkerError

TASKS_A_WORKER = 3
SPARE_DEATHS = 10


@dataclass(eq=False)
class _Task:
    argument: Any
    is_quick: bool
    """Near the end, only quick tasks queue up in a worker: a slow one waits for whichever is free first."""
    is_done: bool = False
    value: Any = None


class Workers:
    """They work only on what was handed out during the last call: there is no thread in this process."""

    def __init__(self, work: Callable[[Any], Any], count: int) -> None:
        self._work = work
        self._workers = [_Worker(work) for _ in range(count)]
        self._waiting: deque[_Task] = deque()
        self._spare_deaths = SPARE_DEATHS + count

    def submit(self, argument: Any, is_quick: bool) -> Callable[[], Any]:
        """Returns a function that waits for `work(argument)`. That gives a WorkerError if the worker died on it."""
        task = _Task(argument, is_quick)
        self._waiting.append(task)
        self._hand_out()

        def result() -> Any:
            self._collect(timeout=0)
            while not task.is_done:
                self._collect(timeout=None)
            return task.value

        return result

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()

    def _hand_out(self) -> None:
        while self._waiting:
            worker = min(self._workers, key=lambda worker: len(worker.tasks))
            # While many wait, even slow tasks queue up, so that no worker idles when this process is busy.
            may_queue = self._waiting[0].is_quick or len(self._waiting) > len(self._workers)
            if len(worker.tasks) >= (TASKS_A_WORKER if may_queue else 1):
                return
            worker.tasks.append(self._waiting.popleft())
            with suppress(ConnectionError):  # Its death is met when its answer is read.
                worker.pipe.send(worker.tasks[-1].argument)

    def _collect(self, timeout: float | None) -> None:
        busy = {worker.pipe: worker for worker in self._workers if worker.tasks}
        for pipe in wait(list(busy), timeout):
            worker = busy[pipe]
            task = worker.tasks.popleft()
            task.is_done = True
            try:
                task.value = worker.pipe.recv()
                self._spare_deaths += 1
            except (EOFError, OSError):
                task.value = WorkerError("its worker died, perhaps for lack of memory: try fewer --jobs")
                self._replace(worker)
        self._hand_out()

    def _replace(self, worker: "_Worker") -> None:
        self._spare_deaths -= 1
        if self._spare_deaths < 0:
            raise LshskError("the workers keep dying, perhaps for lack of memory: try fewer --jobs")
        worker.kill()
        self._waiting.extendleft(reversed(worker.tasks))
        self._workers[self._workers.index(worker)] = _Worker(self._work)


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        # A fork starts at once with everything imported, but is safe only on Linux and with no other thread running.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.tasks: deque[_Task] = deque()
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(work: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    arguments: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, arguments), daemon=True).start()
    with suppress(ConnectionError):
        while True:
            pipe.send(work(arguments.get()))


def _listen(pipe: Any, arguments: SimpleQueue[Any]) -> None:
    """Always ready to receive, so that the parent never blocks on a worker that is itself sending. Ends with it."""
    parent = cast(Any, multiprocessing.parent_process()).sentinel
    try:
        while parent not in wait([pipe, parent]):
            arguments.put(pipe.recv())
    finally:
        os._exit(1)
