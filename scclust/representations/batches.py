"""Batch correction: Harmony, on each view, and only where batches do differ."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from ..maths.graphs import edge_graph, membership, nearest_neighbours
from ..maths.leiden import communities
from .views import fused_graph

LEAST_SEPARATION = 0.3  # chance alone gave up to 0.26, in twenty batches of twenty cells
OUT_OF_REACH = 0.9  # a separation that Harmony has hardly touched
# The variance between clusters over that between batches. It was 1 or more wherever we tried
# batches that share types, and a quarter or less for batches of one type each.
LEAST_LEFT = 0.5
FEWEST_CELLS = 30  # Harmony makes one soft cluster for every 30 cells


def separation(points: np.ndarray, batch: np.ndarray, quantile: float = 0.5) -> float:
    """0 if the batches around a cell are in their overall shares; 1 if only its own is there.

    It is that ``quantile`` among the cells of the batch that stands most apart. A cell's
    surroundings reach three steps through its 15 neighbours, which evens out chance.
    """
    neighbours, _ = nearest_neighbours(points, 15)
    step = edge_graph(neighbours, np.full(neighbours.shape, 1 / neighbours.shape[1]))
    around = step @ (step @ (step @ membership(batch).toarray()))
    overall = np.bincount(batch) / len(batch)
    misplaced = np.abs(around - overall).sum(axis=1) / 2
    return float(
        pd.Series(misplaced / (1 - overall[batch])).groupby(batch).quantile(quantile).max()
    )


def differ(views: list[np.ndarray], batch: np.ndarray) -> bool:
    """Whether some batch stands apart as a whole.

    A protocol marks every cell. So if even a tenth of each batch mixes with the others, what sets
    the rest apart is more likely biology, such as the response of one type to a treatment.
    """
    return separation(np.hstack(views), batch, quantile=0.1) > LEAST_SEPARATION


def harmony(view: np.ndarray, batch: np.ndarray, random_state: int = 0) -> np.ndarray:
    """The view after Harmony, with harmonypy's defaults."""
    from harmonypy import run_harmony

    batches = pd.DataFrame({"batch": batch.astype(str)})
    n_cells, n_columns = view.shape
    if n_cells == n_columns:  # harmonypy would take a square matrix to have its cells in columns
        view = np.column_stack([view, np.zeros(n_cells)])
    fitted = run_harmony(view, batches, "batch", random_state=int(random_state), verbose=False)
    return np.asarray(fitted.Z_corr, dtype=np.float32)[:, :n_columns]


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
