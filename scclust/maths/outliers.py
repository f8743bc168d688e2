"""Find the cells that are unlike any cell of a random sample."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from .graphs import nearest_neighbours

K = 30  # twice a graph's neighbours: enough cells of a type for it to hold together
LEAST_RATIO = 1.25
ROUNDS = 25
DEPTH_BANDS = 20


def outlier_scores(points: np.ndarray, pilot: np.ndarray) -> np.ndarray:
    """Each point's distance to its nearest ``pilot`` points, over their distance to their own.

    It is about 1 inside any type that the pilot holds enough of, be that type tight or loose.
    """
    usual = nearest_neighbours(pilot, K // 2)[1].mean(axis=1) + np.finfo(np.float32).eps
    neighbours, distances = nearest_neighbours(pilot, K // 2, points)
    return distances.mean(axis=1) / np.median(usual[neighbours], axis=1)


def worst_outliers(scores: np.ndarray, depth: np.ndarray, count: int) -> np.ndarray:
    """The ``count`` cells with the highest score among cells of about their depth.

    Shallow cells are noisy and lie far from everything, so only like depths are compared.
    """
    band = np.argsort(np.argsort(depth, kind="stable")) * DEPTH_BANDS // len(depth)
    rank = pd.Series(scores).groupby(band).rank(pct=True).to_numpy()
    return np.sort(np.argsort(-rank, kind="stable")[:count])


def undersampled(sample: np.ndarray, candidates: np.ndarray, most: int) -> np.ndarray:
    """Up to ``most`` candidates that lie much nearer to one another than to the sample.

    A cell's ratio is its mean squared distance to its nearest sampled cells, over that to its
    nearest cells of any kind. It is about 1 for a noisy cell, which is far from all, and large for
    a cell of a type that the sample has too few of. The highest ratios join the sample in rounds,
    so that a type which has got its share makes way for the next.
    """
    _, to_sample = nearest_neighbours(sample, K, candidates)
    _, to_candidates = nearest_neighbours(candidates, K)
    k = to_sample.shape[1]
    to_any = _nearest(to_sample, to_candidates, k).mean(axis=1) + np.finfo(np.float32).eps

    taken = np.full(len(candidates), False)
    for size in map(len, np.array_split(np.arange(most), min(ROUNDS, max(most // K, 1)))):
        ratio = np.where(taken, 0, to_sample.mean(axis=1) / to_any)
        waiting = np.flatnonzero(ratio > LEAST_RATIO)
        new = waiting[np.argsort(-ratio[waiting], kind="stable")[:size]]
        taken[new] = True
        to_new = cdist(candidates[waiting], candidates[new], "sqeuclidean")
        to_sample[waiting] = _nearest(to_sample[waiting], to_new, k)
    return np.flatnonzero(taken)


def _nearest(distances: np.ndarray, more: np.ndarray, k: int) -> np.ndarray:
    return np.partition(np.hstack([distances, more]), k - 1, axis=1)[:, :k]
