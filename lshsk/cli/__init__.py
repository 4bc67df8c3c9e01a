"""The command line: one thin module for each command, and the parts that they share."""

import gc
import os
import sys
import warnings


def main() -> None:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # Closed by the shell, as with 2>&-.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    # Work is spread over processes. A pool of BLAS threads in each would only burn time, starting at import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    bytes(16 << 20)  # Having freed this, glibc keeps smaller blocks, and need not fault them in for each picture.
    gc.disable()  # Imports make many objects and no garbage. Not scanning them saves a sixth of a short run.
    from lshsk.cli.app import build_app, expand_wildcards, run

    # Pillow's remarks on odd metadata are for programmers.
    warnings.filterwarnings("ignore", module="PIL")
    arguments = expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    app = build_app(arguments)
    gc.freeze()
    gc.set_threshold(20_000)  # Later imports and arrays make few cycles either.
    gc.enable()
    status = run(app, arguments)
    gc.freeze()  # Nor need Python scan them as it exits.
    sys.exit(status)
