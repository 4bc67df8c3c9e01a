"""Curves, polygons and ellipses, with no knowledge of images or sketches."""
