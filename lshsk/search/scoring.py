"""From evidence to a score."""

import numpy as np
from numpy.typing import NDArray

from lshsk.search.records import Records

SURE = 0.85


def occurrence_score(candidates: Records, evidence: Records) -> NDArray[np.float64]:
    e = evidence
    found = e["found"] + 0.5 * e["buried"]
    stray = e["stray"] + 0.15 * e["clutter"]
    plain = (found / (1 - e["beyond"] * 0.9)).clip(0, 1) ** 0.75 * (e["explained"] / (e["explained"] + stray + e["hidden"] + 1e-9)) ** 0.25
    covered = (e["found"] / (1 - e["cover"] + 1e-9)).clip(0, 1) ** 0.75 * (e["explained"] / (e["explained"] + stray + 1e-9)) ** 0.75 - 0.2 * e["cover"]
    pose = candidates["pose"]
    priors = 0.04 * e["color_gap"] + 0.004 * ((pose["flip"] < 0) + (np.abs(np.arctan2(pose["b"]*pose["flip"], pose["a"]*pose["flip"])) > 0.03) + np.abs(np.log2(np.hypot(pose["a"], pose["b"]))) ) + 0.015 * e["elsewhere"] + 0.5 * np.abs(e["boldness"]) + 0.005 * np.minimum(1, 20 * e["reframed"])
    return np.nan_to_num(np.maximum(plain, covered) - priors).clip(0, 1)
