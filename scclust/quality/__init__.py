"""What can be wrong with cells: empty droplets, damage, doublets, and batches left unnamed."""

from dataclasses import replace

import numpy as np

from ..cells import Cells
from . import droplets


def without_empty(cells: Cells, empty_droplets: str = "auto") -> Cells:
    """The same cells, with the empty droplets of an unfiltered matrix no longer usable."""
    if empty_droplets == "keep" or cells.scale != "counts":
        return cells
    empty = droplets.find_empty(cells)
    if n_found := (empty & cells.usable).sum():
        cells.say(
            f"Taking {n_found:,} barcodes for empty droplets. To cluster them too, pass "
            "--keep-empty, or empty_droplets='keep' in Python."
        )
    elif (
        len(cells.index) > droplets.FEWEST_DROPLETS and np.median(cells.totals[cells.usable]) < 200
    ):
        cells.say(
            "Most barcodes have under 200 counts, but may be cells, so all are kept. If this "
            "matrix is unfiltered, use the filtered one, or leave them out with mask_obs."
        )
    return replace(cells, empty=empty, usable=cells.usable & ~empty)
