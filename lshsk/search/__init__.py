"""Find copies, crops and symbols: sketch -> tokens -> votes -> verified hits."""
