"""The paper's matrix A, which takes the mean of each piece's buckets."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]


class Averaging:
    """Pieces come in reading order, so the next one mostly differs in a single bucket. Only those changes are kept.

    A product is then a running sum, and costs about as much for a hundred tables as for one.
    """

    def __init__(self, buckets: NDArray[np.int32], count: int) -> None:
        """`buckets` is (pieces, tables), with numbers below `count`."""
        pieces, tables = buckets.shape
        before, table = np.nonzero(buckets[1:] != buckets[:-1])
        rows = np.concatenate([np.zeros(tables, np.intp), before + 1, before + 1])
        columns = np.concatenate([buckets[0], buckets[before + 1, table], buckets[before, table]])
        changes = np.repeat([1 / tables, -1 / tables], [tables + len(before), len(before)])
        self.count = count
        self._changes = sparse.csr_array((changes, (rows, columns)), shape=(pieces, count))
        self._transposed = self._changes.T.tocsr()

    def means(self, values: Floats) -> Floats:
        """Aᵀ z: (buckets, ...) -> (pieces, ...)."""
        return np.asarray((self._changes @ values).cumsum(axis=0))

    def spread(self, amounts: Floats) -> Floats:
        """A r: (pieces, ...) -> (buckets, ...). Each piece's amount is shared among its buckets."""
        return np.asarray(self._transposed @ amounts[::-1].cumsum(axis=0)[::-1])
