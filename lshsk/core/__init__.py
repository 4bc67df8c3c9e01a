"""Sketchers and renderers: arrays in, arrays out, no files and no printing."""
