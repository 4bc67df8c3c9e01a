"""Sketches as `.npz` files, which lshsk both writes and reads."""
