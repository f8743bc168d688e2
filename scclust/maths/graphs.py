"""Sparse cell graphs: neighbours, edge weights and projection onto the simplex."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors


def nearest_neighbours(
    points: np.ndarray, k: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and squared distances, both (n, k), of the nearest ``points``, nearest first.

    Without ``queries``, each point's own neighbours are found. A point is left out of its own
    list by index, so an identical cell counts as a neighbour. ``k`` is capped at what there is.
    """
    k = min(k, len(points) - (queries is None))
    search = NearestNeighbors(n_neighbors=k, algorithm="brute", metric="sqeuclidean").fit(points)
    squared_distances, neighbours = search.kneighbors(queries)
    return neighbours, squared_distances.astype(float)


def edge_graph(
    neighbours: np.ndarray, weights: np.ndarray, n_columns: int | None = None
) -> csr_matrix:
    """The graph with ``weights[i, h]`` on the edge from cell i to ``neighbours[i, h]``."""
    n, k = neighbours.shape
    graph = csr_matrix(
        (weights.flatten(), neighbours.flatten(), np.arange(n + 1) * k), shape=(n, n_columns or n)
    )
    graph.eliminate_zeros()
    graph.sort_indices()
    return graph


def edge_values(graph: csr_matrix, neighbours: np.ndarray) -> np.ndarray:
    """The entries ``graph[i, neighbours[i, h]]``, shaped like ``neighbours``."""
    return graph[np.arange(len(neighbours))[:, None], neighbours].toarray()


def adaptive_weights(costs: np.ndarray) -> np.ndarray:
    """MVGSC Eq. 4: weigh each neighbour by how much nearer it is than the first non-neighbour.

    ``costs`` is (n, k + 1), its last column that first non-neighbour. Rows of the result sum to 1.
    """
    margins = np.maximum(costs[:, -1:] - costs, 0)
    margins[margins.sum(axis=1) == 0, :-1] = 1  # none is nearer: share the weight equally
    return margins / margins.sum(axis=1, keepdims=True)


def adaptive_graph(points: np.ndarray, k: int = 15) -> csr_matrix:
    """MVGSC Eq. 4 as a graph: each point spreads a weight of 1 over its k nearest."""
    neighbours, squared_distances = nearest_neighbours(points, k + 1)
    return edge_graph(neighbours, adaptive_weights(squared_distances))


def project_simplex(rows: np.ndarray) -> np.ndarray:
    """Δ: for each row, the nearest vector that is non-negative and sums to 1.

    Entries of −∞ stand for absent edges, and come out as 0.
    """
    rows = rows - rows.max(axis=1, keepdims=True)  # same answer, and no digits lost on huge rows
    descending = -np.sort(-rows, axis=1)
    thresholds = (descending.cumsum(axis=1) - 1) / np.arange(1, rows.shape[1] + 1)
    return np.maximum(rows - thresholds.max(axis=1, keepdims=True), 0)


def symmetrise(graph: csr_matrix) -> csr_matrix:
    """The mean of a graph and its transpose."""
    return ((graph + graph.T) / 2).tocsr()


def components(graph: csr_matrix) -> tuple[int, np.ndarray]:
    """The number of connected components, and the component of each cell."""
    return connected_components(graph != 0, directed=False)


def membership(labels: np.ndarray) -> csr_matrix:
    """(n, c), with a 1 where a cell belongs to a cluster."""
    return csr_matrix((np.ones(len(labels)), (np.arange(len(labels)), labels)))


def majority(graph: csr_matrix, labels: np.ndarray) -> np.ndarray:
    """For each row, the label that holds most of its edge weight. ``labels`` are the columns'."""
    return np.ravel((graph @ membership(labels)).argmax(axis=1))


def _within(graph: csr_matrix, column_labels: np.ndarray, row_labels: np.ndarray) -> csr_matrix:
    same = column_labels[graph.indices] == np.repeat(row_labels, np.diff(graph.indptr))
    return csr_matrix((graph.data * same, graph.indices, graph.indptr), graph.shape)


def nearest_with_same_label(
    graph: csr_matrix, column_labels: np.ndarray, row_labels: np.ndarray
) -> np.ndarray:
    """For each row, the column with its heaviest edge among those that share its label."""
    return np.ravel(_within(graph, column_labels, row_labels).argmax(axis=1))


def label_confidence(graph: csr_matrix, labels: np.ndarray) -> np.ndarray:
    """The share of each cell's edge weight that stays in its cluster; NaN if it has no edge."""
    inside, total = (np.ravel(part.sum(axis=1)) for part in (_within(graph, labels, labels), graph))
    return inside / np.where(total > 0, total, np.nan)
