"""From a query's tokens to candidates: the images that may hold it, each with a rough pose."""
