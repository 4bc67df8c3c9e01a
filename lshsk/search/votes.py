# cython kernel
"""Each pair of tokens implies a pose. Pairs that agree on one make a candidate."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Ints, Longs, Real, Words
from cython.cimports.lshsk.search.poses import compose, invert, scale_of, unpack
from cython.cimports.lshsk.search.types import Candidate, Candidates, Pairs, Pose, Poses, Word

from lshsk.search.records import CANDIDATE, POSE, Records

AGREEMENT = declare(Real, 0.2)
"""Poses agree if they differ by less than this: in scale, in radians, and in place as a share of the query's radius."""
STIFFNESS = declare(Real, 3)
"""How much more a frame's own turn and size tell of the pose than a point at one radius from its center would."""
REPEAT = declare(Real, 0.04)
POSES_A_PLACE = declare(Index, 4)
SIZE_POWER = declare(Real, 0.65)
"""A large frame sees more, so its vote counts for more."""
X_BITS = declare(Index, 22)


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
    """`probes` are the query's frames, in its centered coordinates, and `radius` is its size."""

    pairs: Pairs
    probes: Poses
    radius: Real
    poses: Poses
    keys: Words
    counted: Bytes
    members: Ints
    latest: Ints

    def __init__(self, pairs: Records, probes: Poses, radius: Real) -> None:
        """Sort the pairs by image and then by x, so that those which may agree are side by side."""
        self.pairs, self.probes, self.radius = pairs, probes, radius
        poses, keys = np.empty(len(pairs), POSE), np.empty(len(pairs), np.uint64)
        self.poses, self.keys = poses, keys
        i: Index
        with nogil:
            for i in range(self.pairs.shape[0]):
                self.poses[i] = compose(unpack(self.pairs[i].frame), invert(probes[self.pairs[i].probe]))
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
        seeds: Longs = (-self.pairs.base["vote"]).argsort()[: max(2000, self.pairs.shape[0] // 4)]
        count: Index = 0
        i: Index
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
                latest = address(self.latest[pair.frame % 4093])
                if latest[0] >= count or self.pairs[self.members[latest[0]]].frame != pair.frame:
                    latest[0], self.members[count] = count, i
                    count += 1
                elif pair.vote > self.pairs[self.members[latest[0]]].vote:
                    self.members[latest[0]] = i
            i += 1
        return count

    @cfunc
    @nogil
    def fit(self, count: Index) -> Candidate:
        """Least squares, in complex numbers: Σ w (|a q + t - p|² + STIFFNESS r² |a - aᵢ|²) over frames q of radius r."""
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
        return Candidate(self.pairs[first].image, self.pairs[first].rank, votes, fitted, 0, 1, 0, 0)


def uncrowded(candidates: Records, radius: Real, settled: Index, most: Index) -> Records:
    """Up to `most` candidates, in order, with only a few at any one place: a round shape votes for every turn.

    The first `settled` have been tried. They are left out, with their repeats, and with all others at the place of one
    that has infinite votes.
    """
    items: Candidates = candidates
    chosen = np.empty(settled + most, np.int32)
    kept: Ints = chosen
    earlier: Ints = np.empty(settled + most, np.int32)
    latest: Ints = np.full(1021, -1, np.int32)
    count: Index = 0
    i: Index
    with nogil:
        for i in range(items.shape[0]):
            if count == kept.shape[0]:
                break
            pose, crowd = items[i].pose, cast(Index, 0)
            link = latest[items[i].rank % 1021]
            while link >= 0 and i >= settled and crowd < POSES_A_PLACE:
                other = address(items[kept[link]])
                if other.image == items[i].image and same_place(pose, other.pose, radius, AGREEMENT):
                    alike: Flag = fabs(scale_of(other.pose) / scale_of(pose) - 1) < AGREEMENT
                    taken: Flag = other.votes == INFINITY or agree(pose, other.pose, radius, REPEAT)
                    crowd += alike * (POSES_A_PLACE * taken if link < settled else 1)
                link = earlier[link]
            if crowd < POSES_A_PLACE:
                kept[count], earlier[count] = i, latest[items[i].rank % 1021]
                latest[items[i].rank % 1021] = count
                count += 1
    return candidates.take(chosen[settled:count])
