"""From sketches and results to files for people and other programs."""
