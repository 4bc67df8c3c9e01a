# cython kernel
"""Pose clustering: each pair of tokens implies a pose, and pairs that agree on one make a candidate."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import floor, log2
from cython.cimports.lshsk.core.geometry.projective import affine
from cython.cimports.lshsk.core.types import Bytes, Doubles, Flag, Index, Ints, Longs, Real, Words
from cython.cimports.lshsk.search.poses import compose, invert, scale_of, unpack
from cython.cimports.lshsk.search.types import Candidates, Pairs, Pose, Poses, Word

from lshsk.search.records import CANDIDATE, POSE, Records

AGREEMENT = declare(Real, 0.3)
"""Two pairs agree if their poses differ by less than this: in scale, in radians, and in place as a share of the
distance between them. So the pairs of a stretched mark agree, and those of a small one in a large query."""
STIFFNESS = declare(Real, 3)
"""How much more a keypoint's own turn and size tell of the pose than a point at one radius from its center would."""
SIZE_POWER = declare(Real, 0.65)
"""A large keypoint sees more, so its vote counts for more."""
POSES_A_PLACE = declare(Index, 3)
"""A round shape votes for every turn."""
MIN_SEEDS = 1000
"""A real cluster has some strong pair, so past this many the weak ones need not start any."""
X_BITS = declare(Index, 22)


@final
@cclass
class PoseClusters:
    """`probes` are the query's keypoints, within about `radius` of (x, y). Poses take the query to an image."""

    pairs: Pairs
    probes: Poses
    x: Real
    y: Real
    radius: Real
    poses: Poses
    tokens: Poses
    weights: Doubles
    """Of each probe's votes."""
    keys: Words
    counted: Bytes
    members: Ints
    latest: Ints
    """For a library keypoint's hash, its place in `members`."""

    def __init__(self, pairs: Records, probes: Poses, x: Real, y: Real, radius: Real) -> None:
        """Sort the pairs by image and then by x, so that those which may agree are side by side."""
        self.probes, self.x, self.y, self.radius = probes, x, y, radius
        given: Pairs = pairs
        keys = np.empty(len(pairs), np.uint64)
        self.keys = keys
        for i in range(given.shape[0]):
            self.keys[i] = given[i].rank << X_BITS | cast(Word, unpack(given[i].keypoint).x)
        order = keys.argsort()
        self.pairs, self.keys = pairs.take(order), keys.take(order)
        self.poses, self.tokens = np.empty((2, len(pairs)), POSE)
        self.weights = np.empty(probes.shape[0])
        with nogil:
            for i in range(self.pairs.shape[0]):
                self.tokens[i] = unpack(self.pairs[i].keypoint)
                self.poses[i] = compose(self.tokens[i], invert(probes[self.pairs[i].probe]))
            for i in range(probes.shape[0]):
                self.weights[i] = (scale_of(probes[i]) / radius) ** SIZE_POWER
        self.counted, self.members = np.zeros(len(pairs), np.uint8), np.empty(len(pairs), np.int32)
        self.latest = np.zeros(4096, np.int32)

    def candidates(self, most: Index) -> Records:
        """Most votes first, and only a few at one place."""
        seeds: Longs = (-self.pairs.base["vote"]).argsort()[: max(MIN_SEEDS, self.pairs.shape[0] // 5)]
        fitted: Poses = np.empty(seeds.shape[0], POSE)
        votes: Doubles = np.zeros(seeds.shape[0])
        with nogil:
            for i in range(seeds.shape[0]):
                if not self.counted[seeds[i]]:
                    count = self.gather(seeds[i])
                    fitted[i], votes[i] = self.fit(count), self.votes(count)
        found = np.zeros(min(most, seeds.shape[0]), CANDIDATE)
        out: Candidates = found
        order: Longs = np.argsort(-votes.base)
        crowds: dict[tuple[int, float, float, float], int] = {}
        taken: Index = 0
        for i in range(order.shape[0]):
            if taken == most or not votes[order[i]]:
                break
            pair, pose = self.pairs[seeds[order[i]]], fitted[order[i]]
            center, octave = compose(pose, Pose(1, 0, self.x, self.y, 1)), floor(log2(scale_of(pose)) + 0.5)
            cell = self.radius * 2**octave / 2
            place = pair.image, octave, floor(center.x / cell), floor(center.y / cell)
            crowds[place] = crowds.get(place, 0) + 1
            if crowds[place] <= POSES_A_PLACE:
                back = invert(pose)
                out[taken].image, out[taken].rank, out[taken].votes = pair.image, pair.rank, votes[order[i]]
                out[taken].transform = affine(back.a, -back.b * back.flip, back.x, back.b, back.a * back.flip, back.y)
                taken += 1
        return found[:taken]

    @cfunc
    @nogil
    def agree(self, seed: Index, other: Index) -> Flag:
        one, two = self.poses[seed], self.poses[other]
        turned: Flag = (one.a - two.a) ** 2 + (one.b - two.b) ** 2 >= AGREEMENT**2 * (one.a**2 + one.b**2)
        if turned or one.flip != two.flip or self.pairs[seed].image != self.pairs[other].image:
            return False
        start = self.tokens[seed]
        token = self.tokens[other]
        expected = compose(one, self.probes[self.pairs[other].probe])
        apart = (token.x - start.x) ** 2 + (token.y - start.y) ** 2 + token.a**2 + token.b**2
        return (token.x - expected.x) ** 2 + (token.y - expected.y) ** 2 < AGREEMENT**2 * apart

    @cfunc
    @nogil
    def gather(self, seed: Index) -> Index:
        """Put in `members` the pairs that agree with the seed, the best for each library token. Returns how many."""
        reach = cast(Word, min(2 * self.radius * scale_of(self.poses[seed]) + 1, 1 << X_BITS - 1))
        i = seed
        while i and self.keys[seed] - self.keys[i - 1] <= reach:
            i -= 1
        count: Index = 0
        while i <= seed or (i < self.keys.shape[0] and self.keys[i] - self.keys[seed] <= reach):
            pair = address(self.pairs[i])
            if i == seed or (not self.counted[i] and self.agree(seed, i)):
                self.counted[i] = True
                latest = address(self.latest[pair.keypoint % 4093])
                if latest[0] >= count or self.pairs[self.members[latest[0]]].keypoint != pair.keypoint:
                    latest[0], self.members[count] = count, i
                    count += 1
                elif pair.vote > self.pairs[self.members[latest[0]]].vote:
                    self.members[latest[0]] = i
            i += 1
        return count

    @cfunc
    @nogil
    def votes(self, count: Index) -> Real:
        total: Real = 0
        for k in range(count):
            pair = self.pairs[self.members[k]]
            total += pair.vote * self.weights[pair.probe]
        return total

    @cfunc
    @nogil
    def fit(self, count: Index) -> Pose:
        """In complex numbers, minimize Σ w (|a q + t - p|² + STIFFNESS r² |a - aᵢ|²) over keypoints q of radius r."""
        flip = self.poses[self.members[0]].flip
        total = qx = qy = px = py = spread = a = b = 0.0
        for k in range(count):
            pair, pose, seen = self.pairs[self.members[k]], self.poses[self.members[k]], self.tokens[self.members[k]]
            probe = self.probes[pair.probe]
            radius = scale_of(probe)
            u, v, weight, stiffness = probe.x, flip * probe.y, pair.vote / radius, STIFFNESS * radius * radius
            total += weight
            qx, qy, px, py = qx + weight * u, qy + weight * v, px + weight * seen.x, py + weight * seen.y
            spread += weight * (u * u + v * v + stiffness)
            a += weight * (u * seen.x + v * seen.y + stiffness * pose.a)
            b += weight * (u * seen.y - v * seen.x + stiffness * pose.b)
        spread -= (qx * qx + qy * qy) / total
        a, b = (a - (qx * px + qy * py) / total) / spread, (b - (qx * py - qy * px) / total) / spread
        return Pose(a, b, (px - a * qx + b * qy) / total, (py - b * qx - a * qy) / total, flip)
