import contextlib
import io
import json
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from lshsk.cli import app

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
# A background job starts with Ctrl-C ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Result:
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return os.fsdecode(self.data)

    @property
    def records(self):
        return [json.loads(line) for line in self.data.splitlines()]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `lshsk` in this process, in an empty folder. `status=None` accepts any exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", status=0):
        words = list(map(str, arguments))
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with (
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            code = app.run(app.build_app(words), words)
        result = Result(code, out.buffer.getvalue(), os.fsdecode(err.buffer.getvalue()))
        assert status in (None, code), result.err
        return result

    return run


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent.parent / "sample_images"
