"""Where each input's output goes, and what it may replace."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from os.path import normpath
from typing import Any, NamedTuple

from lshsk import STANDARD_STREAM, ExistsError, InputError, Outcome, Source, write_file
from lshsk.cli.printing import Printer

Product = tuple[bytes, dict[str, Any]]
"""An output's bytes, and the rest of its record."""
LEADS_OUT = re.compile(r"^[/\\]|^\w:|(^|[/\\])\.\.[/\\]")
"""A path that is absolute, or has `..` in it."""


class Destination(NamedTuple):
    """One `file`, or a `folder`, or neither: beside each input."""

    file: str | None = None
    folder: str | None = None

    @classmethod
    def choose(cls, output: str | None, inputs: list[str] | None, files_from: str | None) -> "Destination":
        is_one_file = files_from is None and inputs is not None and len(inputs) == 1 and not os.path.isdir(inputs[0])
        if output is None:
            return cls(file=STANDARD_STREAM) if is_one_file and inputs == [STANDARD_STREAM] else cls()
        if not output:
            raise InputError("-o is empty")
        if is_one_file and (output == STANDARD_STREAM or not (output.endswith(("/", os.sep)) or os.path.isdir(output))):
            return cls(file=output)
        if output == STANDARD_STREAM:
            raise InputError("-o - takes one input file; name a folder for several")
        if os.path.exists(output) and not os.path.isdir(output):
            raise InputError(f"{output} is a file, but these outputs need a folder")
        return cls(folder=output)


class Outputs:
    """Names and writes a batch's outputs, in the order of the inputs, so that a clash always ends the same way.

    An output's name depends on the other inputs, and none of them may be replaced. So all are listed first.
    """

    def __init__(
        self,
        sources: Iterable[Source],
        destination: Destination,
        suffix: str,
        force: bool,
        option: str = "-o",
        also_read: Iterable[str] = (),
    ) -> None:
        self.destination, self.suffix, self.force, self.option = destination, suffix, force, option
        self.stream = sys.stderr if destination.file == STANDARD_STREAM else sys.stdout
        self._sources: list[Source] = []
        self._extensions: defaultdict[str, set[str]] = defaultdict(set)
        self._kept: set[tuple[int, int] | None] = {_identity(name) for name in also_read}
        for source in sources:
            self._add(source)
        if destination.file == STANDARD_STREAM and len(self._sources) > 1:
            raise InputError(f"-o - takes one image, and this file has {len(self._sources)} pages")
        if destination.file == STANDARD_STREAM and suffix != ".svg" and sys.stdout.isatty():
            raise InputError("the output is binary: name a file with -o, or redirect it")

    def produce(
        self, run: Callable[[Iterator[Source]], Iterator[Outcome[Source, Product]]], as_json: bool, columns: list[str]
    ) -> None:
        """Write and report what `run` makes of the sources. A terminal shows the records' `columns` too."""
        with Printer(as_json, ["input", "output", *columns], 2, self.stream) as printer:
            for source, (data, details) in printer.successes(run(iter(self._sources)), len(self._sources)):
                try:
                    output = self.write(source, data)
                except InputError as error:
                    printer.fail(source, error)
                else:
                    printer.print({**source.record(), "output": output, "bytes": len(data), **details})

    def _add(self, source: Source) -> None:
        stem, extension = os.path.splitext(source.name)
        if extension != self.suffix:
            self._extensions[normpath(stem)].add(extension)
        elif source.folder and normpath(self.destination.folder or source.folder) == normpath(source.folder):
            return  # An earlier output, which would be written onto itself.
        self._sources.append(source)
        if self.force or self.destination.file:
            self._kept.add(_identity(source.name))

    def name_for(self, source: Source) -> str:
        page = f"-p{source.page}" if source.page and source.page > 1 else ""
        if self.destination.file:
            return (page if len(self._sources) > 1 else "").join(os.path.splitext(self.destination.file))
        stem, extension = os.path.splitext("stdin" if source.name == STANDARD_STREAM else source.name)
        namesakes = len(self._extensions.get(normpath(stem), ()))
        beside = f"{stem}{extension if namesakes > 1 else ''}{page}{self.suffix}"
        if self.destination.folder is None:
            return beside
        if source.folder:
            inside = beside.removeprefix(source.folder).lstrip(os.sep)
        else:
            inside = os.path.basename(beside) if LEADS_OUT.search(beside) else normpath(beside)
        return inside if self.destination.folder == os.curdir else os.path.join(self.destination.folder, inside)

    def write(self, source: Source, data: bytes) -> str:
        name = self.name_for(source)
        if name == STANDARD_STREAM:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return name
        may_replace = self.force or name == self.destination.file
        try:
            write_file(name, data, replace=may_replace and not (os.path.exists(name) and _identity(name) in self._kept))
        except ExistsError:
            if may_replace:
                raise InputError(
                    f"{name} is one of this run's inputs or outputs: choose another {self.option}"
                ) from None
            raise InputError(
                f"{name} exists and differs: choose another {self.option}, or replace it with --force"
            ) from None
        if self.force:
            self._kept.add(_identity(name))
        return name


def _identity(name: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(name)
        return status.st_dev, status.st_ino
    return None
