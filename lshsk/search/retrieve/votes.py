# cython kernel
"""Each pair of tokens implies a pose. Pairs that agree on one make a candidate."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import fabs, floor
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Ints, Longs, Real, Void, Words
from cython.cimports.lshsk.search.poses import compose, invert, scale_of, unpack
from cython.cimports.lshsk.search.types import Candidate, CandidatePtr, Candidates, Pairs, Pose, Poses, Word

from lshsk.core.arrays import join
from lshsk.search.records import CANDIDATE, POSE, Records

AGREEMENT = declare(Real, 0.2)
"""Poses agree if they differ by less than this: in scale, in radians, and in place as a share of the query's radius."""
STIFFNESS = declare(Real, 3)
"""How much more a keypoint's own turn and size tell of the pose than a point at one radius from its center would."""
REPEAT = declare(Real, 0.04)
"""Poses as near as this would be aligned to the same result."""
POSES_A_PLACE = declare(Index, 4)
SIZE_POWER = declare(Real, 0.65)
"""A large keypoint sees more, so its vote counts for more."""
X_BITS = declare(Index, 22)
STRIP = declare(Real, 64)
"""Candidates are looked up by image and by upright strips this many pixels wide."""


@cfunc
@nogil
def same_place(one: Pose, other: Pose, radius: Real, slack: Real) -> Flag:
    return (one.x - other.x) ** 2 + (one.y - other.y) ** 2 < (slack * radius) ** 2 * (one.a**2 + one.b**2)


@cfunc
@nogil
def agree(one: Pose, other: Pose, radius: Real, slack: Real) -> Flag:
    turned: Flag = (one.a - other.a) ** 2 + (one.b - other.b) ** 2 >= slack**2 * (one.a**2 + one.b**2)
    return not turned and one.flip == other.flip and same_place(one, other, radius, slack)


@final
@cclass
class Ballot:
    """`probes` are the query's keypoints, in its centered coordinates, and `radius` is its size."""

    pairs: Pairs
    probes: Poses
    radius: Real
    poses: Poses
    keys: Words
    counted: Bytes
    members: Ints
    latest: Ints
    """For a library keypoint's hash, its place in `members`."""

    def __init__(self, pairs: Records, probes: Poses, radius: Real) -> None:
        """Sort the pairs by image and then by x, so that those which may agree are side by side."""
        self.pairs, self.probes, self.radius = pairs, probes, radius
        poses, keys = np.empty(len(pairs), POSE), np.empty(len(pairs), np.uint64)
        self.poses, self.keys = poses, keys
        with nogil:
            for i in range(self.pairs.shape[0]):
                self.poses[i] = compose(unpack(self.pairs[i].keypoint), invert(probes[self.pairs[i].probe]))
                x = cast(Word, min(max(self.poses[i].x + 4096, 0), (1 << X_BITS) - 1))
                self.keys[i] = self.pairs[i].rank << X_BITS | x
        order = keys.argsort()
        self.pairs, self.poses, self.keys = pairs.take(order), poses.take(order), keys.take(order)
        self.counted, self.members = np.zeros(len(pairs), np.uint8), np.empty(len(pairs), np.int32)
        self.latest = np.zeros(4096, np.int32)

    def candidates(self) -> Records:
        """Most votes first."""
        found = np.zeros(self.pairs.shape[0], CANDIDATE)
        out: Candidates = found
        # A real cluster has some strong pair, so the weak ones need not start any.
        seeds: Longs = (-self.pairs.base["vote"]).argsort()[: max(2000, self.pairs.shape[0] // 4)]
        count: Index = 0
        with nogil:
            for i in range(seeds.shape[0]):
                if not self.counted[seeds[i]]:
                    out[count] = self.fit(self.gather(seeds[i]))
                    count += 1
        return found.take((-found["votes"][:count]).argsort())

    @cfunc
    @nogil
    def gather(self, seed: Index) -> Index:
        """Put in `members` the pairs that agree with the seed, the best for each library token. Returns how many."""
        pose = self.poses[seed]
        reach = cast(Word, min(AGREEMENT * self.radius * scale_of(pose) + 1, 1 << X_BITS))
        i = seed
        while i and self.keys[seed] - self.keys[i - 1] <= reach:
            i -= 1
        count: Index = 0
        while i <= seed or (i < self.keys.shape[0] and self.keys[i] - self.keys[seed] <= reach):
            pair = address(self.pairs[i])
            near: Flag = pair.image == self.pairs[seed].image and agree(pose, self.poses[i], self.radius, AGREEMENT)
            if i == seed or (near and not self.counted[i]):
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
    def fit(self, count: Index) -> Candidate:
        """In complex numbers, minimize Σ w (|a q + t - p|² + STIFFNESS r² |a - aᵢ|²) over keypoints q of radius r."""
        first = self.members[0]
        flip = self.poses[first].flip
        votes = total = qx = qy = px = py = spread = a = b = 0.0
        for k in range(count):
            pair, pose = self.pairs[self.members[k]], self.poses[self.members[k]]
            probe = self.probes[pair.probe]
            seen = compose(pose, probe)
            radius = scale_of(probe)
            u, v, weight, stiffness = probe.x, flip * probe.y, pair.vote / radius, STIFFNESS * radius * radius
            votes, total = votes + pair.vote * (radius / self.radius) ** SIZE_POWER, total + weight
            qx, qy, px, py = qx + weight * u, qy + weight * v, px + weight * seen.x, py + weight * seen.y
            spread += weight * (u * u + v * v + stiffness)
            a += weight * (u * seen.x + v * seen.y + stiffness * pose.a)
            b += weight * (u * seen.y - v * seen.x + stiffness * pose.b)
        spread -= (qx * qx + qy * qy) / total
        a, b = (a - (qx * px + qy * py) / total) / spread, (b - (qx * py - qy * px) / total) / spread
        fitted = Pose(a, b, (px - a * qx + b * qy) / total, (py - b * qx - a * qy) / total, flip)
        return Candidate(self.pairs[first].image, self.pairs[first].rank, votes, fitted, 0, 1, 0)


@final
@cclass
class Shortlist:
    """Hands out candidates to try: none twice, and only a few at one place at a time, since a round shape votes for
    every turn.

    Those handed out are chained by strip: `latest` has each chain's last, and `earlier` the one before each.
    """

    radius: Real
    tried: Candidates
    taken: Bytes
    count: Index
    latest: Ints
    earlier: Ints

    def __init__(self, radius: Real) -> None:
        self.radius, self.count, self.latest = radius, 0, np.full(4093, -1, np.int32)
        self.tried, self.taken, self.earlier = np.empty(0, CANDIDATE), np.empty(0, np.uint8), np.empty(0, np.int32)

    def next(self, candidates: Candidates, most: Index) -> Records:
        """The first `most` that are worth trying."""
        self.make_room(most)
        start = self.count
        with nogil:
            for i in range(candidates.shape[0]):
                if self.count < start + most and not self.is_crowded(address(candidates[i]), start):
                    self.add(candidates[i], False)
        batch: Records = self.tried.base[start : self.count].copy()
        return batch

    def close(self, hits: Candidates) -> None:
        """No other pose need be tried at the places of these."""
        self.make_room(hits.shape[0])
        for i in range(hits.shape[0]):
            self.add(hits[i], True)

    def make_room(self, more: Index) -> None:
        if self.count + more > self.tried.shape[0]:
            more = max(more, self.count)
            self.tried = join([self.tried.base, np.empty(more, CANDIDATE)])
            self.taken = np.concatenate([self.taken.base, np.empty(more, np.uint8)])
            self.earlier = np.concatenate([self.earlier.base, np.empty(more, np.int32)])

    @cfunc
    @nogil
    def chain(self, candidate: CandidatePtr, shift: Real) -> Index:
        return (candidate.rank + cast(Word, cast(Index, floor((candidate.pose.x + shift) / STRIP)))) % 4093

    @cfunc
    @nogil
    def add(self, candidate: Candidate, taken: Flag) -> Void:
        chain = self.chain(address(candidate), 0)
        self.tried[self.count], self.taken[self.count] = candidate, taken
        self.earlier[self.count], self.latest[chain] = self.latest[chain], self.count
        self.count += 1

    @cfunc
    @nogil
    def is_crowded(self, candidate: CandidatePtr, start: Index) -> Flag:
        """Those from `start` on are of the same round."""
        pose, scale = candidate.pose, scale_of(candidate.pose)
        strips = cast(Index, min(AGREEMENT * self.radius * scale / STRIP, 64)) + 1
        crowd: Index = 0
        for strip in range(-strips, strips + 1):
            link = self.latest[self.chain(candidate, strip * STRIP)]
            while link >= 0:
                other = address(self.tried[link])
                beside: Flag = other.image == candidate.image and same_place(pose, other.pose, self.radius, AGREEMENT)
                if beside and fabs(scale_of(other.pose) / scale - 1) < AGREEMENT:
                    crowd += link >= start
                    if crowd == POSES_A_PLACE or self.taken[link] or agree(pose, other.pose, self.radius, REPEAT):
                        return True
                link = self.earlier[link]
        return False
