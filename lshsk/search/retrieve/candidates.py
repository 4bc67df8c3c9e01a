"""Look a variant's probes up, and cluster the poses that their neighbors imply."""

from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.describe.tokens import Probes
from lshsk.search.library import Library
from lshsk.search.records import Records
from lshsk.search.retrieve.lookup import Lookup
from lshsk.search.retrieve.votes import PoseClusters

# These three grow with the depth.
REACH = 16
"""Postings read each way from a key."""
KEEP = 6
"""Neighbors kept for a probe."""
CANDIDATES = 32
"""Twice as many in clutter."""
MAX_PAIRS = 1_000_000


def candidates_for(library: Library, variant: EdgeMap, probes: Probes, depth: int = 1) -> Records:
    """CANDIDATE records, most votes first."""
    probes = probes.at_most(max(1, MAX_PAIRS // (KEEP * depth)))
    pairs = Lookup(library.tables(), REACH * depth).pairs(*probes.keys(), KEEP * depth)
    x, y, width, height = variant.bounds
    clusters = PoseClusters(pairs, probes.keypoints, x + width / 2, y + height / 2, variant.radius)
    candidates = clusters.candidates(CANDIDATES * depth * (1 + variant.is_cluttered))
    if variant.stretch is not None:
        candidates["transform"]["m"] = variant.stretch @ candidates["transform"]["m"]
    return candidates
