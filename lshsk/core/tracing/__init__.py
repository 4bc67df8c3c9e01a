"""From pixels to curves, a module a step: noise, cores, labeling, chains, tiling, merging."""
