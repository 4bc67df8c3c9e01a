"""Everything between a path and a value: finding inputs, reading them, and writing outputs."""
