"""`lshsk index`."""

from pathlib import Path
from typing import Annotated

import typer

from lshsk import Index, InputError
from lshsk.cli.options import AsJson, Dpi, FilesFrom, Inputs, Jobs, Null, Pages, Scheduler, named_paths
from lshsk.cli.printing import Printer

COUNTS = ("added", "updated", "unchanged", "removed", "failed")


def index(
    folders: Annotated[list[Path], typer.Option("--index", metavar="DIR", help="The index. It is made if need be.")],
    inputs: Inputs = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the inputs out of the index.")] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Also drop the files that are gone from the folders.")] = False,
    verify: Annotated[bool, typer.Option("--verify", help="First check every byte of the index for damage.")] = False,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Add new and changed images to an index. An input that is itself an index is merged in.

    Example: lshsk index icons/ --index db/ --sync
    """
    if len(folders) > 1:
        raise InputError("give --index once: to merge other indexes into it, name them as inputs")
    if remove and pages is not None:
        raise InputError("--remove takes out whole files, so it goes without --pages")
    if remove and sync:
        raise InputError("give --remove or --sync, not both")
    if verify:
        Index.open(folders[0]).verify()
        if not inputs and files_from is None:
            return
    paths = named_paths(inputs, files_from, null)
    with Printer(as_json, COUNTS) as printer:
        if remove:
            changes = Index.open(folders[0]).remove(paths, watcher=printer)
        else:
            changes = Index.create(folders[0]).add(
                paths, sync=sync, dpi=dpi, pages=pages, jobs=jobs, scheduler=scheduler, watcher=printer
            )
        counts = {name: getattr(changes, name) for name in COUNTS}
        if inputs and not any(counts.values()):
            printer.say(f"{', '.join(inputs)}: no images found")
        printer.print(counts)
