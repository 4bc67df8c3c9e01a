"""Sketch flat graphics as polynomial curves: enlarge them, search them, classify them."""
