"""The files that lshsk writes: sketches, PNG, SVG and reports."""
