"""How many processes can really run at once."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """A container sees all of its host's cores, whatever its quota."""
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *map(math.ceil, _quotas())])
    return os.cpu_count() or 1


def _quotas() -> Iterator[float]:
    """In cores, for this process's control group and each one above it, in cgroup version 2 or 1."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            group = Path(name.lstrip("/"))
            for folder in (GROUPS / controllers / each for each in (group, *group.parents)):
                with suppress(OSError, ValueError):  # No such limit, or "max".
                    quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                    if quota > 0:
                        yield quota / period
