"""Damaged cells and doublets among the cells of one batch."""

import warnings

import numpy as np
from anndata import AnnData
from scipy.stats import median_abs_deviation

from ..cells import Cells
from ..maths.features import Matrix

DEVIATIONS = 3
HEALTHY_PCT_MT = 10  # no cell is called damaged for a mitochondrial percentage below this
HEALTHY_GENES = 1 / 3  # nor for detecting more than this share of the median cell's genes

HIGHEST_DOUBLET_RATE = 1 / 3
SCRUBLET_CELLS = 200
SCRUBLET_GENES = 200
PORTION = 10_000  # Scrublet holds three dense rows for each cell, so it gets this many at most


def damage_limits(n_detected: np.ndarray, pct_mt: np.ndarray) -> tuple[float, float]:
    """The fewest genes and the highest mitochondrial percentage of a cell that is not damaged.

    Each lies three median absolute deviations from the batch's median, or further.
    """
    log_genes = np.log(n_detected)
    drop = max(DEVIATIONS * median_abs_deviation(log_genes, scale="normal"), -np.log(HEALTHY_GENES))
    highest = np.median(pct_mt) + DEVIATIONS * median_abs_deviation(pct_mt, scale="normal")
    return np.exp(np.median(log_genes) - drop), np.maximum(highest, HEALTHY_PCT_MT)


def doublets(cells: Cells, index: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, str]:
    """Scrublet's scores and calls for the cells ``index``, and the reason if it made no calls."""
    scores, calls, reason = np.full(len(index), np.nan), np.full(len(index), False), ""
    if len(index) < SCRUBLET_CELLS or len(cells.genes) < SCRUBLET_GENES:
        return scores, calls, f"Scrublet needs {SCRUBLET_CELLS} cells and {SCRUBLET_GENES} genes"
    shuffled = np.random.default_rng(seed).permutation(len(index))
    for portion in map(np.sort, np.array_split(shuffled, -(-len(index) // PORTION))):
        try:
            scores[portion], simulated, threshold = _scrublet(cells.rows(index[portion]), seed)
        except ValueError:
            reason = "Scrublet found too few variable genes"
            continue
        # Scrublet sets a threshold even in a single population, where doublets look like cells.
        # The rate that its calls imply, allowing for the doublets it would miss, is then absurd.
        called, detectable = scores[portion] > threshold, np.mean(simulated > threshold)
        if called.mean() < HIGHEST_DOUBLET_RATE * detectable:
            calls[portion] = called
        else:
            reason = "simulated doublets look too much like the cells"
    return scores, calls, reason


def _scrublet(counts: Matrix, seed: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The scores of the cells, those of the simulated doublets, and the threshold."""
    from scanpy.preprocessing import scrublet  # slow to import

    sample = AnnData(counts)
    k = max(15, round(np.sqrt(sample.n_obs) / 2))  # its default, but never so few as to be noisy
    with warnings.catch_warnings(action="ignore"):  # about its own private copies
        scrublet(
            sample, n_neighbors=k, use_approx_neighbors=False, random_state=seed, verbose=False
        )
    run = sample.uns["scrublet"]
    return (
        sample.obs["doublet_score"].to_numpy(),
        run["doublet_scores_sim"],
        run.get("threshold", 1),
    )
