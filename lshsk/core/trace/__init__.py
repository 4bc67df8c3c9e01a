"""From pixels to curves.

`regions` gives each pixel a paint, through noise, lighting, calm, cores, palette and labeling (blends, features).
`tracer` turns the regions into curves, through chains, points, cover, joints (corners, vertices),
merging (fitting) and strokes.
"""
