"""Batch correction: Harmony, on each view, and only where batches do differ."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from ..maths.graphs import nearest_neighbours
from ..maths.leiden import communities
from .views import fused_graph

LEAST_SEPARATION = 0.2  # batches that mix this well are far from forming clusters of their own
OUT_OF_REACH = 0.9  # a separation that Harmony has hardly touched
# The variance between clusters over that between batches. It was 1 or more wherever we tried
# batches that share types, and a quarter or less for batches of one type each.
LEAST_LEFT = 0.5
FEWEST_CELLS = 30  # Harmony makes one soft cluster for every 30 cells


def separation(points: np.ndarray, batch: np.ndarray, k: int = 15) -> float:
    """0 if a cell's neighbours come from its own batch no more often than by chance; 1 if all do.

    It is the value for the median cell of the batch that stands most apart. A protocol marks every
    cell, so a batch whose cells mostly mix has no effect to remove, whatever types it alone holds.
    """
    neighbours, _ = nearest_neighbours(points, k)
    sizes = np.bincount(batch)[batch]
    chance = (sizes - 1) / (len(batch) - 1)
    own = (batch[neighbours] == batch[:, None]).mean(axis=1)
    excess = pd.Series((own - chance) / (1 - chance)).groupby(batch)
    return float(excess.median().max())


def differ(views: list[np.ndarray], batch: np.ndarray) -> bool:
    """Is there anything to correct, and are there enough cells to do it?"""
    if len(set(batch)) < 2 or len(batch) < FEWEST_CELLS:
        return False
    return separation(np.hstack(views), batch) > LEAST_SEPARATION


def harmony(view: np.ndarray, batch: np.ndarray, random_state: int = 0) -> np.ndarray:
    """The view after Harmony, with harmonypy's defaults."""
    from harmonypy import run_harmony

    batches = pd.DataFrame({"batch": batch.astype(str)})
    fitted = run_harmony(view, batches, "batch", random_state=int(random_state), verbose=False)
    return np.asarray(fitted.Z_corr, dtype=np.float32)


def group_means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each point, the mean of its group."""
    return pd.DataFrame(points).groupby(groups).transform("mean").to_numpy()


def shifted(views: list[np.ndarray], batch: np.ndarray) -> list[np.ndarray]:
    """The views with each batch's mean subtracted, unless that would remove most of what differs.

    Harmony only reaches across short distances, and a batch effect can be larger than the
    differences between types. This lays the batches on top of each other. But if hardly any
    clusters are left after that, each batch may well be a type of its own, and they stay put.
    """
    moved = [view - group_means(view, batch) for view in views]
    between_batches = group_means(np.hstack(views), batch).var(axis=0).sum()
    clusters = communities(fused_graph(moved), resolution=0.5)
    between_clusters = group_means(np.hstack(moved), clusters).var(axis=0).sum()
    return moved if between_clusters > LEAST_LEFT * between_batches else views


def correct(
    views: list[np.ndarray], batch: np.ndarray, random_state: int = 0, directions: bool = True
) -> list[np.ndarray]:
    """Harmony on each view, and again from a shifted start if the batches still never meet.

    Views that were ``directions`` are scaled back to unit length.
    """
    corrected = [harmony(view, batch, random_state) for view in views]
    if separation(np.hstack(corrected), batch) > OUT_OF_REACH:
        corrected = [harmony(view, batch, random_state) for view in shifted(views, batch)]
    return [normalize(view) for view in corrected] if directions else corrected
