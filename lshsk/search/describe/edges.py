# cython kernel
"""An outline's edges, arranged to answer two questions: where does this ray land, and which edge is at this place?"""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY, fabs, fabsf
from cython.cimports.lshsk.core.geometry.curves import Bounds
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Flag, Index, Real, Single
from cython.cimports.lshsk.search.describe.edges import PLACE_BITS, Int, Landing, Ray
from cython.cimports.lshsk.search.types import LIGHT, EdgePtr

from lshsk.search.records import Records

PARALLEL = declare(Single, 0.85)
"""The least cosine between the normals of two edges that match."""
HALF_LENGTH = declare(Real, 0.56)
"""A little over a half, so that no ray slips between two edges at a bend."""
KEY_STEPS = declare(Single, 511)


@final
@cclass
class Edges:
    """`step` is the usual length of an edge. `table` has rows of x, y, nx, ny and half the length, cell by cell."""

    def __init__(self, edges: Records, step: Real, steps_a_cell: Real = 3) -> None:
        self.items = edges
        self.grid = Grid(edges["x"], edges["y"], steps_a_cell * step, HALF_LENGTH * step)
        self.table = np.zeros((5, self.grid.members.shape[0] + 4), np.float32)
        for member in range(self.grid.members.shape[0]):
            edge = address(self.items[self.grid.members[member]])
            self.table[0, member], self.table[1, member], self.table[4, member] = edge.x, edge.y, edge.length / 2
            self.table[2, member], self.table[3, member] = edge.nx, edge.ny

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
            if fabs(x * ray.dy - y * ray.dx) < HALF_LENGTH * edge.length * fabs(cosine):
                distance = (x * edge.nx + y * edge.ny) / cosine
                if 1e-3 < distance < best.distance:
                    best = Landing(self.grid.members[member], distance, cosine)
        return best

    @cfunc
    @nogil
    def weight_in(self, window: Bounds) -> Real:
        total: Real = 0
        first, last = self.grid.around(window.left, window.top, 0), self.grid.around(window.right, window.bottom, 0)
        for row in range(first.top, last.bottom):
            for column in range(first.left, last.right):
                cell, left, top = row * self.grid.columns + column, column * self.grid.side, row * self.grid.side
                for member in range(self.grid.starts[cell], self.grid.starts[cell + 1]):
                    edge = address(self.items[self.grid.members[member]])
                    x, y = edge.x - self.grid.x - left, edge.y - self.grid.y - top
                    is_home: Flag = (min(x, y) >= 0) & (max(x, y) < self.grid.side)  # It is in its neighbors too.
                    is_inside: Flag = (
                        min(edge.x - window.left, window.right - edge.x, edge.y - window.top, window.bottom - edge.y)
                        > 0
                    )
                    total += edge.weight * (is_home & is_inside)
        return total

    @cfunc
    @nogil
    def is_in_wall(self, place: EdgePtr) -> Flag:
        """Whether another outline's edge could run on, one way or the other, and never meet this one."""
        return (
            self.shoot(Ray(place.x, place.y, place.ny, -place.nx, INFINITY)).edge < 0
            or self.shoot(Ray(place.x, place.y, -place.ny, place.nx, INFINITY)).edge < 0
        )

    @cfunc
    @nogil
    def nearest(self, normal: Ray, penalty: Single) -> Landing:
        """The nearest parallel edge within `normal.length`, or edge -1. One that faces the other way pays `penalty`.

        Most of a search's time is spent here, so the loop is written for vector registers: single floats, no branch, a
        count that is a multiple of four, and a key that holds the distance above the edge's place.
        """
        x: Single = normal.x
        y: Single = normal.y
        dx: Single = normal.dx
        dy: Single = normal.dy
        pace: Single = KEY_STEPS / normal.length
        half_pace: Single = pace / 4
        flip_cost: Single = pace * penalty / 2
        parallel, farthest = PARALLEL, KEY_STEPS
        cells = self.grid.around(normal.x, normal.y, normal.length)
        base = self.grid.starts[cells.top * self.grid.columns + cells.left]
        xs, ys, halves = address(self.table[0, base]), address(self.table[1, base]), address(self.table[4, base])
        nxs, nys = address(self.table[2, base]), address(self.table[3, base])
        best: Int = cast(Int, KEY_STEPS) << PLACE_BITS
        place: Int
        for row in range(cells.top, cells.bottom):
            start: Int = self.grid.starts[row * self.grid.columns + cells.left] - base
            count: Int = self.grid.starts[row * self.grid.columns + cells.right] - base - start + 3 & ~3
            for place in range(start, start + count):
                u, v, cosine = xs[place] - x, ys[place] - y, dx * nxs[place] + dy * nys[place]
                beyond = fabsf(u * nys[place] - v * nxs[place]) - halves[place]
                steps: Single = fabsf(u * nxs[place] + v * nys[place]) * pace + (beyond + fabsf(beyond)) * half_pace
                steps = min(steps + (fabsf(cosine) - cosine) * flip_cost, farthest)
                best = min(best, cast(Int, steps if fabsf(cosine) > parallel else farthest) << PLACE_BITS | place)
        if best >> PLACE_BITS >= KEY_STEPS:
            return Landing(-1, normal.length, 0)
        place = best & (1 << PLACE_BITS) - 1
        return Landing(self.grid.members[base + place], (best >> PLACE_BITS) / pace, dx * nxs[place] + dy * nys[place])
