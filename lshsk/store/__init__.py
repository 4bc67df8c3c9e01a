"""The index on disk: a small catalog that lists immutable, checksummed, memory-mapped segments."""
