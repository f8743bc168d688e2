"""Tell empty droplets from cells, by the shape of the barcode rank plot.

Ranked by total count, the barcodes of an unfiltered run form a *plateau* of droplets that hold
only ambient RNA, and above it a *cliff* that rises to the cells. A filtered matrix has plateaus
too, made of cells. Mistaking one of those would lose most of a sample, so in doubt all are kept.
"""

import numpy as np
from scipy.stats import median_abs_deviation

from ..cells import Cells

FEWEST_CELLS = 10
FEWEST_DROPLETS = 100
WHOLE_RUN = 10_000  # a plateau this long is likelier to be a run's droplets than one cell type
PANEL_GENES = 30  # with so few genes detected, a low total says more about type than content


def empty(totals: np.ndarray, n_detected: np.ndarray) -> np.ndarray:
    """Which barcodes of one batch hold no cell, from their total counts and detected genes.

    In a filtered matrix, those are only the barcodes with no count at all.
    """
    levels, n_barcodes = np.unique(totals[totals > 0], return_counts=True)
    n_above = n_barcodes.sum() - np.cumsum(n_barcodes)
    # The curve is steep where most of the barcodes that exceed a level also exceed its double.
    n_above_double = n_above[np.searchsorted(levels, 2 * levels, side="right") - 1]
    steepness = n_above_double / np.maximum(n_above, 1)
    steep = (steepness >= 0.5) & (n_above >= FEWEST_CELLS)
    feet = np.flatnonzero(steep[1:] & ~steep[:-1]) + 1

    cut = 0.0
    for foot in feet:  # misread barcodes may form a plateau of their own, below the droplets'
        # Cut near the foot: further up, the same cliff may part small cells from large ones.
        reach = np.searchsorted(levels, 3 * levels[foot], side="right")
        steepest = levels[foot + steepness[foot:reach].argmax()]
        above = totals > steepest
        plateau = totals[~above & (totals > max(cut, levels[foot] / 5))]
        if _is_ambient(plateau, totals[above]) and np.median(n_detected[above]) > PANEL_GENES:
            cut = steepest
    return totals <= cut


def _is_ambient(plateau: np.ndarray, cells: np.ndarray) -> bool:
    """Whether the totals below a cliff are those of empty droplets, given the totals above it."""
    if len(plateau) < max(2 * len(cells), FEWEST_DROPLETS):
        return False
    if cells.sum() < 0.02 * plateau.sum():  # a few outliers above the real cells
        return False
    highest_level, least_drop = (700, 8) if len(plateau) >= WHOLE_RUN else (200, 15)
    level = np.median(plateau)
    far_below = np.median(cells) >= least_drop * level
    # Droplets are all of one size, and cells are not.
    uniform = len(plateau) >= 5 * len(cells) and _spread(plateau) < min(0.3, _spread(cells) / 2)
    return bool(level <= highest_level and (far_below or uniform))


def _spread(totals: np.ndarray) -> float:
    return median_abs_deviation(np.log(totals), scale="normal")


def find_empty(cells: Cells) -> np.ndarray:
    """Which barcodes of a matrix of counts hold no cell."""
    found = np.full(len(cells.totals), False)
    for batch in np.unique(cells.batch):
        rows = np.flatnonzero(cells.batch == batch)
        found[rows] = empty(cells.totals[rows], cells.n_detected[rows])
    return found
