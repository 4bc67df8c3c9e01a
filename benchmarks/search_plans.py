"""Mean average precision of search on floor plans, at default settings with all hits.

python benchmarks/search_plans.py [SEED]
"""

import random
import sys
import time

import numpy as np
import plans
from marks import picture_of

from lshsk.core.picture import Box
from lshsk.search.describe.pictures import outlines_in
from lshsk.search.hits import Hit, overlap
from lshsk.search.memory import MemoryLibrary
from lshsk.search.query import Request, search

SHEETS, QUERIES_A_SYMBOL = 6, 3


def average_precision(hits: list[Hit], wanted: list[tuple[int, Box]]) -> float:
    """A hit counts if its box has an IoU of 0.5 or more with an occurrence that no better hit has."""
    waiting, total = list(wanted), 0.0
    for rank, hit in enumerate(hits, 1):
        right = [(sheet, box) for sheet, box in waiting if str(sheet) == hit.path and overlap(box, hit.box) >= 0.5]
        if right:
            waiting.remove(right[0])
            total += (len(wanted) - len(waiting)) / rank
    return total / len(wanted)


def main() -> None:
    rng = random.Random(int(sys.argv[1]) if sys.argv[1:] else 1)
    images, sightings = zip(*(plans.sheet(rng) for _ in range(SHEETS)), strict=True)
    start = time.process_time()
    library = MemoryLibrary([outlines_in(picture_of(image)) for image in images])
    print(f"indexing: {(time.process_time() - start) / SHEETS:.2f} s a sheet")
    precisions, seconds = [], 0.0
    for symbol in plans.SYMBOLS:
        wanted = [(sheet, one.box) for sheet, all_ in enumerate(sightings) for one in all_ if one.symbol == symbol]
        for _ in range(QUERIES_A_SYMBOL):
            picture, start = picture_of(plans.query(symbol, rng)), time.process_time()
            precisions.append(average_precision(search(library, outlines_in(picture), Request(top=None)).hits, wanted))
            seconds += time.process_time() - start
        print(f"{symbol:<12}{len(wanted):>4}", *(f"{one:6.2f}" for one in precisions[-QUERIES_A_SYMBOL:]))
    print(f"mean average precision: {np.mean(precisions):.3f}, in {seconds / len(precisions):.2f} s a query")


if __name__ == "__main__":
    main()
