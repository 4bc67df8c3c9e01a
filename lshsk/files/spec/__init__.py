"""Shape specs: drawings described in JSON."""
