import errno
import os
from pathlib import Path

import pytest

from lshsk import InputError
from lshsk.files import atomic
from lshsk.files.atomic import ExistsError, write_file


def refuse(code):
    def call(*_):
        raise OSError(code, os.strerror(code))

    return call


@pytest.mark.parametrize("has_links", [True, False])
def test_without_replace_only_the_same_bytes_succeed(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", refuse(errno.EPERM))
    path = tmp_path / "new" / "a"
    write_file(path, b"one", replace=False)
    write_file(path, b"one", replace=False)
    with pytest.raises(ExistsError):
        write_file(path, b"two", replace=False)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"one"]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def write_half(path, data):
        Path(path).write_bytes(data[:1])
        refuse(errno.ENOSPC)()

    write_file(tmp_path / "a", b"one")
    monkeypatch.setattr(atomic, "_write", write_half)
    with pytest.raises(InputError, match="No space"):
        write_file(tmp_path / "a", b"two")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"one"]


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    write_file(tmp_path / "link", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
