"""Two views of the cells that do not depend on depth, and the graph that fuses them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import inplace_row_scale, mean_variance_axis

from ..maths.features import Matrix, fit_pca
from ..maths.graphs import adaptive_graph, symmetrise
from ..maths.outliers import worst_outliers
from ..maths.threads import in_threads
from .counts import find_recovery

VIEWS = ("residuals", "logs")
OUTLIERS_PER_AXIS = 100  # an axis learnt from fewer cells would mostly be their noise


@dataclass(frozen=True)
class Recipe:
    """The constants of the views. The book's table of sensitivity moves each of them."""

    n_genes: int = 1000  #: enough for dozens of types to have a few markers each
    n_components: int = 30  #: about as many as a tissue has types
    theta: float = 10  #: a gene's level varies by about a third between cells of one type
    fewest_cells: float = 30  #: clipping leaves a gene's variance to no fewer cells than this
    largest_z: float = 10  #: scanpy's and Seurat's clip on scaled values
    n_trends: int = 5  #: curves of abundance that are taken to be the effect of depth
    outlier_share: float = 0.05  #: a rare type is up to 20 times commoner among these cells


def scaled_logs(counts: csr_matrix, totals: np.ndarray, total: float) -> csr_matrix:
    """log(1 + x), after scaling each cell from its own total to ``total``."""
    scaled = counts.copy()
    inplace_row_scale(scaled, total / totals)
    np.log1p(scaled.data, out=scaled.data)
    return scaled


def excess_variance(cells: csr_matrix) -> np.ndarray:
    """Each gene's variance, less the median variance of the genes that have about its mean."""
    mean, variance = mean_variance_axis(cells, axis=0)
    seen = np.flatnonzero(mean > 0)
    by_mean = seen[np.argsort(mean[seen], kind="stable")]
    bins = np.array_split(by_mean, np.clip(len(seen) // 50, 1, 40))
    centres = [0, *(np.median(mean[genes]) for genes in bins)]
    typical = [0, *(np.median(variance[genes]) for genes in bins)]
    return np.where(variance > 0, variance - np.interp(mean, centres, typical), -np.inf)


def pearson_residuals(
    counts: np.ndarray, totals: np.ndarray, shares: np.ndarray, theta: float
) -> np.ndarray:
    """(x − μ) / √(μ + μ²/θ), where μ is the cell's total times the gene's share of all counts."""
    expected = np.outer(totals, shares)
    variance = expected / theta + 1
    variance *= expected
    residuals = np.subtract(counts, expected, out=expected)  # large tables are slow to allocate
    residuals /= np.sqrt(variance, out=variance)
    return residuals


def depth_trends(abundance: np.ndarray, n_trends: int) -> np.ndarray:
    """(genes, trends): orthonormal polynomials in each gene's rank by abundance.

    Depth moves all genes of one abundance alike, and a cell type does not. So whatever part of a
    cell lies along these curves is put down to depth. A small panel can spare few or none.
    """
    n_trends = min(n_trends, len(abundance) // 50)
    rank = np.argsort(np.argsort(abundance, kind="stable")) / len(abundance)
    return np.linalg.qr(np.vander(2 * rank - 1, n_trends, increasing=True))[0]


def principal_axes(centred: np.ndarray, excluded: np.ndarray, n_components: int) -> np.ndarray:
    """(genes, components): the principal axes at right angles to the ``excluded`` ones."""
    n, n_genes = centred.shape
    n_components = max(min(n_components, n - 1, n_genes - excluded.shape[1]), 1)
    excluded = excluded.astype(centred.dtype)
    if n < n_genes:  # the cells × cells matrix is the smaller, and has the same eigenvalues
        rest = centred - (centred @ excluded) @ excluded.T
        _, vectors = eigh(rest @ rest.T, subset_by_index=(n - n_components, n - 1))
        return np.linalg.qr(rest.T @ vectors[:, ::-1])[0].astype(np.float32)
    scatter = centred.T @ centred
    scatter -= excluded @ (excluded.T @ scatter)
    scatter -= (scatter @ excluded) @ excluded.T
    _, axes = eigh(scatter, subset_by_index=(n_genes - n_components, n_genes - 1))
    return axes[:, ::-1].astype(np.float32)


def choose_axes(
    centred: np.ndarray, trends: np.ndarray, totals: np.ndarray, recipe: Recipe
) -> np.ndarray:
    """(genes, components): the leading axes, and a few more from the cells that they explain least.

    A rare type adds too little variance to earn an axis among all cells. The leading axes then
    explain little of its cells, and among such outliers it is common enough to earn one.
    """
    leading = principal_axes(centred, trends, recipe.n_components)
    taken = np.hstack([trends, leading])
    n_outliers = int(recipe.outlier_share * len(centred))
    n_further = min(n_outliers // OUTLIERS_PER_AXIS, centred.shape[1] - taken.shape[1])
    if n_further <= 0:
        return leading
    explained = row_norms(centred @ leading) / row_norms(centred)
    outliers = worst_outliers(-explained, totals, n_outliers)
    return np.hstack([leading, principal_axes(centred[outliers], taken, n_further)])


class CountViews:
    """Learns genes and axes from some cells, whose views are ``fitted``; then places any others.

    One view is of Pearson residuals and the other of scaled log values. In both, only a cell's
    direction from the mean is kept, since its distance from the mean grows with its depth.
    """

    def __init__(self, values: csr_matrix, scale: str, names: Sequence[str], recipe: Recipe):
        self.names, self.recipe, self.recover = names, recipe, find_recovery(values, scale)
        counts = self.recover(values)
        totals = np.ravel(counts.sum(axis=1))
        self.total = float(np.median(totals))
        self.clip = max(float(np.sqrt(len(totals) / recipe.fewest_cells)), 1)

        excess = excess_variance(scaled_logs(counts, totals, self.total))
        n_genes = min(recipe.n_genes, max(np.isfinite(excess).sum(), 2))
        self.genes = np.sort(np.argsort(-excess, kind="stable")[:n_genes])
        counts = counts[:, self.genes]
        self.shares = np.maximum(np.ravel(counts.sum(axis=0)) / totals.sum(), 1e-12)
        self.mean, variance = mean_variance_axis(scaled_logs(counts, totals, self.total), axis=0)
        self.spread = np.sqrt(np.maximum(variance, 1e-12))

        trends = depth_trends(self.mean, recipe.n_trends)

        def learn(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            table = self.table(name, counts, totals)
            centre = table.mean(axis=0)
            table -= centre
            axes = choose_axes(table, trends, totals, recipe)
            return centre, axes, normalize(table @ axes)

        self.centres, self.axes, self.fitted = map(
            list, zip(*in_threads(learn, names), strict=True)
        )

    def table(self, name: str, counts: csr_matrix, totals: np.ndarray) -> np.ndarray:
        """Cells × chosen genes: what the view ``name`` takes its components from."""
        if name == "residuals":
            residuals = pearson_residuals(counts.toarray(), totals, self.shares, self.recipe.theta)
            return residuals.clip(-self.clip, self.clip, out=residuals)
        z = scaled_logs(counts, totals, self.total).toarray()
        z -= self.mean
        z /= self.spread
        return z.clip(-self.recipe.largest_z, self.recipe.largest_z, out=z)

    def __call__(self, values: csr_matrix) -> list[np.ndarray]:
        counts = self.recover(values)
        totals, counts = np.ravel(counts.sum(axis=1)), counts[:, self.genes]
        tables = (self.table(name, counts, totals) for name in self.names)
        return [
            normalize(table @ axes - centre @ axes)
            for table, centre, axes in zip(tables, self.centres, self.axes, strict=True)
        ]


class SingleView:
    """For values that have no counts behind them: an embedding as it is, or scaled values' PCA."""

    def __init__(self, values: np.ndarray, scale: str, recipe: Recipe):
        self.pca = fit_pca(values, recipe.n_components) if scale == "scaled" else None
        self.fitted = self(values)

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        return [normalize(self.pca.transform(values)) if self.pca else values]


def fit_views(
    values: Matrix, scale: str, names: Sequence[str] = VIEWS, recipe: Recipe | None = None
) -> CountViews | SingleView:
    """A function that takes cells like these, and returns their views, each (cells, components)."""
    if scale in ("scaled", "embedding"):
        return SingleView(values, scale, recipe or Recipe())
    return CountViews(values, scale, names, recipe or Recipe())


def fused_graph(views: Sequence[np.ndarray], k: int = 15) -> csr_matrix:
    """The symmetric mean of the views' adaptive-neighbour graphs (MVGSC Eqs. 4 and 5)."""
    return symmetrise(csr_matrix(sum(adaptive_graph(view, k) for view in views)) / len(views))
