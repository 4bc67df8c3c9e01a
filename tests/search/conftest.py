import pytest
from search.artwork import icon, mark

from lshsk.search.memory import MemoryLibrary


@pytest.fixture(scope="package")
def library():
    """Image i is mark(i)."""
    return MemoryLibrary([icon(mark(seed)) for seed in range(30)])
