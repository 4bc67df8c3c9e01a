"""The `lshsk` program: its commands, and the one place where an error becomes a line and an exit status."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from lshsk import explain, notices_to
from lshsk.cli.printing import FAILED, say, show_traceback

COMMANDS = (
    "sketch",
    "reconstruct",
    "index",
    "query",
    "detect",
    "classify",
    "inspect",
)


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that is about to run is imported."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_lshsk)
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"lshsk.cli.{name}"), name))
    return app


def expand_wildcards(arguments: Sequence[str]) -> list[str]:
    """As a Unix shell would have. Brackets are left alone: no name on Windows has a * or a ?, but many have those."""
    from glob import glob

    matches = (sorted(glob(word.replace("[", "[[]"))) if {"*", "?"} & set(word) else [] for word in arguments)  # noqa: PTH207
    return [name for word, names in zip(arguments, matches, strict=True) for name in names or [word]]


def run(app: typer.Typer, arguments: Sequence[str]) -> int:
    try:
        with notices_to(say):
            app(arguments, prog_name="lshsk")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return int(stop.code or 0)
    except Exception as error:
        name = getattr(error, "filename", None)
        say(f"{name}: {explain(error)}" if name else explain(error))
        show_traceback(error)
        return FAILED
    return 0


def _print_version(wanted: bool) -> None:
    if wanted:
        from lshsk import __version__

        typer.echo(f"lshsk {__version__}")
        raise typer.Exit


def _lshsk(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Sketch flat graphics as curves. Rebuild them at any size, find copies, crops and symbols, classify shapes.

    Exit status: 0 done, 1 query or detect found nothing, 2 an input or an option failed.

    Example: lshsk index icons/ --index db/ && lshsk query crop.png --index db/
    """
