"""Things worth telling the user that are not errors, such as that only an animation's first frame was read."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def notice(message: str) -> None:
    """Commands print it beside the input's name. A program that uses the API can read it from the `lshsk` logger."""
    (_listener.get() or logging.getLogger("lshsk").info)(message)


@contextmanager
def notices_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Within the block, notices go to the listener and not to the logger."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    collected: list[str] = []
    with notices_to(collected.append):
        yield collected
