"""The simple sketch (Definition 3.1): a number in every bucket of a few LSH tables."""
