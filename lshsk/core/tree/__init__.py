"""The paper's LSH-DAG (Definition 3.2, Algorithms 1 and 2), in two or three dimensions.

Coordinates are in the array's own order, (y, x) or (z, y, x), and the middle of each voxel is a whole number.
"""
