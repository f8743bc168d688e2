"""The tree that the reader moves through: the stored one, or else one of the clusters' means."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import dendrogram, linkage

from ..cluster_tree.tree import level
from .subject import Subject

MOST_LEAVES = 100  # or twice the clusters; each leaf brings genes that the page must hold


class Tree(NamedTuple):
    """Nodes are numbered as in scipy: first the m leaves, and merge i makes node m + i."""

    leaf: np.ndarray  #: each cell's leaf, or −1
    pairs: np.ndarray  #: the two nodes of each merge
    clusters: np.ndarray  #: the node that each cluster is
    is_stored: bool

    def outline(self, **options: object) -> dict:
        """scipy's dendrogram of the part above the clusters."""
        pairs = prune(self.pairs, ancestry(self.pairs)[self.clusters].argmax(axis=1))
        heights = np.arange(len(pairs)) + 1.0  # they also fill the column of sizes, which is unused
        return dendrogram(np.column_stack([pairs, heights, heights]), **options)


def prune(pairs: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The merges among the leaves ``kept``, which are numbered anew in that order."""
    node = {leaf: number for number, leaf in enumerate(kept)}
    found: list[list[int]] = []
    for parent, pair in enumerate(pairs, start=len(pairs) + 1):
        sides = [node[side] for side in pair if side in node]
        if len(sides) == 2:
            node[parent] = len(kept) + len(found)
            found.append(sides)
        elif sides:
            node[parent] = sides[0]
    return np.array(found, int).reshape(-1, 2)


def ancestry(pairs: np.ndarray) -> np.ndarray:
    """(nodes, leaves): True where a leaf lies below a node."""
    below = list(np.eye(len(pairs) + 1, dtype=bool))
    for left, right in pairs:
        below.append(below[left] | below[right])
    return np.array(below)


def overlaps(pairs: np.ndarray, leaf: np.ndarray, codes: np.ndarray, n: int) -> np.ndarray:
    """(nodes, n clusters): the Jaccard index, or cells in both over cells in either."""
    counts = np.zeros((len(pairs) + 1, n))
    np.add.at(counts, (leaf, codes), 1)
    both = ancestry(pairs) @ counts
    return both / np.maximum(both.sum(axis=1, keepdims=True) + both[-1] - both, 1)


def find_tree(subject: Subject) -> Tree:
    """The stored tree serves if each cluster is one of its branches, under whatever name."""
    n, rows = len(subject.names), subject.labelled
    if subject.has_tree:
        merges = subject.record["tree"]
        coarse = level(merges, min(max(MOST_LEAVES, 2 * n), len(merges) + 1))
        stand_in = np.unique(coarse, return_index=True)[1][coarse]  # one fragment for each leaf
        leaf = np.full(subject.adata.n_obs, -1)
        kept, leaf[rows] = np.unique(stand_in[subject.fragment[rows]], return_inverse=True)
        pairs = prune(merges[["left", "right"]].to_numpy(), kept)
        match = overlaps(pairs, leaf[rows], subject.labels.codes[rows], n)
        if (match.max(axis=0) == 1).all():
            return Tree(leaf, pairs, match.argmax(axis=0), True)
    pairs = linkage(subject.means, "average")[:, :2] if n > 1 else np.empty((0, 2))
    return Tree(subject.labels.codes.astype(int), pairs.astype(int), np.arange(n), False)
