"""Things worth telling the user that are not errors, such as that only an animation's first frame was read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def notice(message: str) -> None:
    """Commands print it beside the input's name. A program that uses the API can read it from the `lshsk` logger."""
    collected = _collected.get()
    if collected is None:
        logging.getLogger("lshsk").info(message)
    else:
        collected.append(message)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
