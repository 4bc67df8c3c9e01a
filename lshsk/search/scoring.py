
import numpy as np
from lshsk.search.records import Records
SURE = 0.85
W = dict(soft=.45, lost=1.2, buried=.35, alone=0, extra=.55, cfound=.2, loose=.35, stray=.2, clutter=.03, cover=.14, celse=.06, bold=.5, res=.5, celost=1.2)
def occurrence_score(candidates, e):
    w = W
    soft = (1 - e["found"] - e["buried"] - e["lost"] - e["beyond"]).clip(0)
    alone = 1 - np.minimum(1, 2 * e["elsewhere"] + 30 * np.abs(e["boldness"]))
    missing = w["soft"] * soft + w["lost"] * e["lost"] + (w["buried"] + w["alone"] * alone) * e["buried"] + 0.15 * e["beyond"]
    added = w["extra"] * e["extra"] + w["stray"] * (e["stray"] - e["extra"]) + w["clutter"] * np.minimum(e["clutter"],2)
    plain = 1 - missing - (added + w["stray"] * e["hidden"]) 
    rest = 1 - e["cover"] + 1e-9
    covered = 1 - (w["celost"] * (rest - e["found"]).clip(0) + added) / rest - (w["cover"] + w["loose"] * (1 - e["compact"])) * e["cover"] - w["celse"] * e["elsewhere"]
    pose = candidates["pose"]
    priors = 0.02 * np.sqrt(e["color_gap"]) + 0.004 * ((pose["flip"] < 0) + (np.abs(np.arctan2(pose["b"]*pose["flip"], pose["a"]*pose["flip"])) > 0.03) + np.abs(np.log2(np.hypot(pose["a"], pose["b"])))) + 0.015 * e["elsewhere"] + w["bold"] * np.abs(e["boldness"]) + 0.01 * np.minimum(1, 20 * e["reframed"])
    coarse = w["res"] / (e["resolution"] + 1e-9)
    return np.nan_to_num(np.maximum(plain, np.where(e["cover"] > 0, covered, 0)) - priors - coarse).clip(0, 1)


def copy_score(candidates, e):
    return (occurrence_score(candidates, e) - e["elsewhere"] - e["clutter"] - e["cover"] - 0.5 * (e["buried"] + e["extra"] + e["beyond"])).clip(0, 1)
