"""`lshsk sketch --table`: the workers make whole sketches, and this process moves their nodes into the table."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from lshsk import InputError, Outcome, SharedTable, Source, TreeSketch, load
from lshsk.cli.outputs import Product

Made = Outcome[Source, Product]
SECONDS_A_WRITE = 2


def through_table(path: str, name_for: Callable[[Source], str], outcomes: Iterator[Made]) -> Iterator[Made]:
    """In the inputs' order, so that --jobs changes no byte. A sketch goes on only once the table has its nodes."""
    waiting: list[Made] = []
    table, due = SharedTable(path), time.monotonic() + SECONDS_A_WRITE
    for outcome in outcomes:
        waiting.append(outcome)
        if time.monotonic() > due:
            yield from _stored(table, name_for, waiting)
            waiting, due = [], time.monotonic() + SECONDS_A_WRITE
    yield from _stored(table, name_for, waiting)


def _stored(table: SharedTable, name_for: Callable[[Source], str], outcomes: list[Made]) -> Iterator[Made]:
    sketches = [None if outcome.error else load(outcome.value[0]) for outcome in outcomes]
    table.add(sketch for sketch in sketches if isinstance(sketch, TreeSketch))
    for outcome, sketch in zip(outcomes, sketches, strict=True):
        try:
            if isinstance(sketch, TreeSketch):
                outcome = replace(outcome, value=(table.pointer(sketch, name_for(outcome.item)), outcome.value[1]))
        except InputError as error:
            outcome = replace(outcome, error=error)
        yield outcome
