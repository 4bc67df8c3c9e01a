"""From a candidate to a hit: align it, measure how well it agrees, and score that."""
