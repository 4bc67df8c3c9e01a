"""How well a legend is counted on drawn schematics, in hands that the score was not fitted on.

python benchmarks/detect_schematics.py [FIRST_SEED]
"""

import sys
import time

from detect_pairs import schematic_case

import lshsk
from lshsk.search.hits import overlap

SHEETS = 40
SAME_PLACE = 0.3


def main(first="10000"):
    right = given = due = seconds = 0
    for seed in range(int(first), int(first) + SHEETS):
        sheet, instances, legend = schematic_case(seed)
        start = time.process_time()
        found = lshsk.detect(sheet, {label: image for label, image, _ in legend})
        seconds += time.process_time() - start
        for label, box in instances:
            right += any(one.label == label and overlap(one.box, lshsk.Box(*box)) > SAME_PLACE for one in found)
        given, due = given + len(found), due + len(instances)
    print(f"{right / due:.1%} of {due} symbols found, {right / given:.1%} of the marks right", end=", ")
    print(f"F1 {2 * right / (given + due):.3f}, {seconds / SHEETS:.2f} CPU s a sheet")


if __name__ == "__main__":
    main(*sys.argv[1:])
