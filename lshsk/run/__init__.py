"""One piece of work over many inputs: in this process, in a pool of them, or on a cluster."""
