"""Results to standard output, as JSON, tab-separated lines or a table; messages and progress to standard error."""

import json
import os
import sys
import traceback
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TextIO

import typer

from lshsk import Outcome, Source, Watcher, explain
from lshsk.cli.terminal import ProgressBar, Table, visible

if TYPE_CHECKING:
    from lshsk import Detection, Hit

NO_HIT, FAILED = 1, 2
TSV_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def say(message: str) -> None:
    print(f"lshsk: {visible(message)}", file=sys.stderr, flush=True)


def show_traceback(error: Exception) -> None:
    if os.environ.get("LSHSK_TRACEBACK"):
        traceback.print_exception(error)


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 4) + 0:.10g}"
    if isinstance(value, list | tuple):
        return ",".join(map(cell, value))
    return "" if value is None else str(value)


def placement_record(found: "Hit | Detection") -> dict[str, Any]:
    """The score and the pose, to no more digits than they have."""
    return {
        "score": rounded(found.score, 4),
        "transform": [[rounded(a, 6), rounded(b, 6), rounded(shift, 3)] for a, b, shift in found.transform],
        "box": [rounded(number, 1) for number in found.box],
        "scale": rounded(found.scale, 4),
        "angle": rounded(found.angle, 2),
        "mirrored": bool(found.mirrored),
    }


def rounded(number: float, places: int) -> float:
    return round(float(number), places) + 0  # Adding 0 turns -0.0 into 0.0.


class Printer(Watcher):
    """Prints a batch's results as they come. On leaving, it ends the command with status 2 if any input failed.

    A pipe gets the first `piped` of the `columns`, and a terminal as many more as fit.
    """

    def __init__(
        self, as_json: bool, columns: Sequence[str], piped: int | None = None, stream: TextIO | None = None
    ) -> None:
        self.as_json, self.columns, self.piped = as_json, columns, piped
        self.stream = stream or sys.stdout
        self.failed = 0
        self._on_terminal = self.stream.isatty()
        self._table = Table(columns, piped or len(columns), self.stream)
        self._bar = ProgressBar()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        self._bar.hide()
        self._table.flush()
        if self.failed and kind is None:
            raise typer.Exit(FAILED)

    def see(self, outcome: Outcome[Source, Any]) -> None:
        for notice in outcome.notices:
            self.say(f"{outcome.item}: {notice}")
        if outcome.error:
            self.fail(outcome.item, outcome.error)

    def progress(self, done: int, total: int | None) -> None:
        self._bar.update(done, total)

    def print(self, record: Mapping[str, Any], rows: Iterable[Sequence[object]] | None = None) -> None:
        """`rows` are the record as lines of a table; by default, one line of its values under the columns.

        In a pipe, a line about a page ends with its number, and then with any page that a row gives past the columns.
        """
        if self.as_json:
            self._write(json.dumps(record) + "\n")
            return
        lines = [list(row) for row in ([map(record.get, self.columns)] if rows is None else rows)]
        page = None if "page" in self.columns else record.get("page")
        if not self._on_terminal:
            self._write("".join(_tab_separated(self._piped_cells(line, page)) for line in lines))
        elif self._table.add([self._shown_cells(line, record.get("input"), page) for line in lines]):
            self._bar.hide()
            self._table.flush()

    def say(self, message: str) -> None:
        self._bar.hide()
        say(message)

    def fail(self, source: Source, error: Exception) -> None:
        message = explain(error)
        self.failed += 1
        self.say(f"{source}: {message}")
        show_traceback(error)
        if self.as_json:
            self.print({**source.record(), "error": message})

    def _piped_cells(self, line: list[object], page: int | None) -> list[object]:
        pages = [*([page] if "input" in self.columns else []), *line[len(self.columns) :]]
        return [*line[: self.piped or len(self.columns)], *(pages if any(pages) else ())]

    def _shown_cells(self, line: list[object], name: str | None, page: int | None) -> list[str]:
        first = str(Source(name, page)) if name and line[0] == name else line[0]
        return [_shown(value) for value in (first, *line[1 : len(self.columns)])]

    def _write(self, text: str) -> None:
        """As bytes, so that a name which is not UTF-8 comes out as it went in."""
        if self._on_terminal:
            self._bar.hide()
        self.stream.buffer.write(os.fsencode(text))
        self.stream.buffer.flush()


def _shown(value: object) -> str:
    """For a person: a path from the working folder, and numbers that line up."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{round(value, 2) + 0:.2f}"
    if isinstance(value, list | tuple):
        return cell([round(part) if isinstance(part, float) else part for part in value])
    return cell(value).removeprefix(f"{Path.cwd()}{os.sep}")


def _tab_separated(values: Iterable[object]) -> str:
    return "\t".join(cell(value).translate(TSV_ESCAPES) for value in values) + "\n"
