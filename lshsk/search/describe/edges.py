# cython kernel
"""An outline's edges, arranged to answer two questions: where does this ray land, and which edge is at this place?"""

from cython import address, cast, cclass, cfunc, final, nogil
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Flag, Index, Real
from cython.cimports.lshsk.search.describe.edges import Landing, Ray
from cython.cimports.lshsk.search.types import LIGHT, EdgePtr

from lshsk.search.records import Records

PARALLEL = 0.85
"""The least cosine between the normals of two edges that match."""


@final
@cclass
class Edges:
    """`step` is the usual length of an edge."""

    def __init__(self, edges: Records, step: Real) -> None:
        self.items = edges
        self.grid = Grid(edges["x"], edges["y"], 4 * step, min(0.56 * edges["length"].max(initial=0), step))

    def measure_chords(self) -> None:
        """Fill in `chords`, `landings` and `opposite`. A ray that leaves the outline is infinitely long."""
        with nogil:
            for i in range(self.items.shape[0]):
                edge = address(self.items[i])
                for side in range(2):
                    landing = self.across(edge, side, INFINITY)
                    edge.chords[side], edge.landings[side] = landing.distance, fabs(landing.cosine)
                    edge.opposite[side] = landing.edge

    @cfunc
    @nogil
    def across(self, edge: EdgePtr, side: Index, length: Real) -> Landing:
        """From an edge along its normal, on the DARK or the LIGHT side."""
        sign: Real = 1 if side == LIGHT else -1
        return self.shoot(Ray(edge.x, edge.y, sign * edge.nx, sign * edge.ny, length))

    @cfunc
    @nogil
    def around(self, place: EdgePtr) -> Landing:
        """The first edge met from another outline's edge, along or across it. It tells what paint lies there."""
        dx, dy = place.nx, place.ny
        best = Landing(-1, INFINITY, 0)
        for _ in range(4):
            landing = self.shoot(Ray(place.x, place.y, dx, dy, best.distance))
            best = landing if landing.edge >= 0 else best
            dx, dy = -dy, dx
        return best

    @cfunc
    @nogil
    def shoot(self, ray: Ray) -> Landing:
        """The first edge on the ray, or edge -1. The cosine is positive if the ray comes from its dark side."""
        cell = self.grid.around(ray.x, ray.y, 0)
        column, row, side = cell.left, cell.top, self.grid.side
        x_pace, y_pace = 1 / (fabs(ray.dx) + 1e-12), 1 / (fabs(ray.dy) + 1e-12)
        x_exit = fabs(self.grid.x + (column + (ray.dx > 0)) * side - ray.x) * x_pace
        y_exit = fabs(self.grid.y + (row + (ray.dy > 0)) * side - ray.y) * y_pace
        best = Landing(-1, ray.length, 0)
        while 0 <= column < self.grid.columns and 0 <= row < self.grid.rows:
            best = self.land_in_cell(ray, row * self.grid.columns + column, best)
            if best.distance <= min(x_exit, y_exit):
                break
            if x_exit < y_exit:
                column += 1 if ray.dx > 0 else -1
                x_exit += side * x_pace
            else:
                row += 1 if ray.dy > 0 else -1
                y_exit += side * y_pace
        return best

    @cfunc
    @nogil
    def land_in_cell(self, ray: Ray, cell: Index, best: Landing) -> Landing:
        for member in range(self.grid.starts[cell], self.grid.starts[cell + 1]):
            edge = address(self.items[self.grid.members[member]])
            x, y = edge.x - ray.x, edge.y - ray.y
            cosine = ray.dx * edge.nx + ray.dy * edge.ny
            if fabs(x * ray.dy - y * ray.dx) < 0.56 * edge.length * fabs(cosine):
                distance = (x * edge.nx + y * edge.ny) / cosine
                if 1e-3 < distance < best.distance:
                    best = Landing(self.grid.members[member], distance, cosine)
        return best

    @cfunc
    @nogil
    def nearest(self, normal: Ray, either_way: Flag) -> Landing:
        """The nearest edge within `normal.length` that faces the same way, or edge -1."""
        best = Landing(-1, normal.length, 0)
        cells = self.grid.around(normal.x, normal.y, normal.length)
        for row in range(cells.top, cells.bottom):
            first = row * self.grid.columns
            for member in range(self.grid.starts[first + cells.left], self.grid.starts[first + cells.right]):
                edge = address(self.items[self.grid.members[member]])
                x, y = edge.x - normal.x, edge.y - normal.y
                cosine = normal.dx * edge.nx + normal.dy * edge.ny
                beyond = max(0.0, fabs(x * edge.ny - y * edge.nx) - 0.5 * edge.length)
                distance = fabs(x * edge.nx + y * edge.ny) + 0.5 * beyond
                if distance < best.distance and (fabs(cosine) if either_way else cosine) > PARALLEL:
                    best = Landing(cast(Index, self.grid.members[member]), distance, cosine)
        return best
