import numpy as np
import pytest
import scanpy as sc
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA

import scclust
from scclust.representations import counts, views

X = scclust.toys.counts(200, 600).X
TOTALS = np.ravel(X.sum(axis=1))


def test_excess_variance_picks_out_the_markers():
    X = scclust.toys.counts(400, 1000, (1,)).X.toarray()
    X[:200, :5], X[200:, :5] = 0, 6
    excess = views.excess_variance(csr_matrix(np.log1p(X)))
    assert set(np.argsort(-excess)[:5]) == set(range(5))


def test_each_view_is_what_scanpy_and_scikit_learn_give():
    seen = X[:, X.getnnz(axis=0) > 0]
    residuals, logs = sc.AnnData(seen.toarray()), sc.AnnData(seen.toarray())
    sc.experimental.pp.normalize_pearson_residuals(residuals, theta=10, clip=np.sqrt(200 / 30))
    sc.pp.normalize_total(logs)
    sc.pp.log1p(logs)
    sc.pp.scale(logs, max_value=10)
    recipe = views.Recipe(n_components=2, n_trends=0)
    ours = views.fit_views(X, "counts", recipe=recipe)(X)
    for view, table in zip(ours, (residuals, logs), strict=True):
        theirs = PCA(2, svd_solver="full").fit_transform(table.X)
        theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
        assert_allclose(view @ view.T, theirs @ theirs.T, atol=0.01)


def test_the_axes_ignore_what_follows_abundance():
    abundance = np.random.default_rng(0).random(300)
    trends = views.depth_trends(abundance, 5)
    table = np.random.default_rng(1).normal(size=(100, 300))
    table += np.outer(np.linspace(-50, 50, 100), abundance.argsort().argsort() / 300)
    axes = views.principal_axes(table - table.mean(axis=0), trends, 3)
    assert abs(np.corrcoef((table @ axes).T, np.arange(100))[-1, :3]).max() < 0.4


@pytest.mark.parametrize(
    ("scale", "transform"),
    [
        ("normalised", lambda X: X / TOTALS[:, None] * 1e6),
        ("log", np.log1p),
        ("log", lambda X: np.log1p(X / TOTALS[:, None] * 1e4)),
        ("log", lambda X: np.log2(1 + X / TOTALS[:, None] * 1e6)),
        ("log", lambda X: np.log10(1 + X / TOTALS[:, None] * 1e4)),
    ],
)
def test_counts_are_recovered(scale, transform):
    values = csr_matrix(transform(X.toarray()), dtype=np.float32)
    assert_allclose(counts.find_recovery(values, scale)(values).toarray(), X.toarray(), rtol=1e-4)


def test_values_with_no_counts_behind_them_are_only_unlogged():
    tpm = X.toarray() / np.random.default_rng(0).uniform(0.5, 5, 600)
    tpm *= 1e6 / tpm.sum(axis=1, keepdims=True)
    logged = csr_matrix(np.log2(1 + tpm), dtype=np.float32)
    assert_allclose(counts.find_recovery(logged, "log")(logged).toarray(), tpm, rtol=1e-4)


def test_no_fitted_axis_follows_abundance():
    fitted = views.fit_views(X, "counts")
    rank = fitted.mean.argsort(kind="stable").argsort() / len(fitted.mean)
    for axes in fitted.axes:
        assert_allclose(np.vander(rank, 5).T @ axes, 0, atol=1e-3)


def test_a_rare_type_earns_an_axis_among_the_outliers():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(2000, 20)) * np.repeat([5, 1.5, 1], [3, 5, 12])
    table[:10, -1] += 12  # in all cells, this gene varies less than eight others
    recipe = views.Recipe(n_components=3)
    axes = views.choose_axes(table, np.empty((20, 0)), rng.random(2000), recipe)
    assert axes.shape == (20, 4) and abs(axes[-1, :3]).max() < 0.1 and abs(axes[-1, 3]) > 0.9


@pytest.mark.parametrize("shape", [(40, 200), (200, 40)])
def test_axes_are_scikit_learns_for_few_cells_and_for_many(shape):
    table = np.random.default_rng(0).normal(size=shape)
    axes = views.principal_axes(table - table.mean(axis=0), np.empty((shape[1], 0)), 3)
    assert_allclose(
        abs(PCA(3, svd_solver="full").fit(table).components_ @ axes), np.eye(3), atol=1e-4
    )


def test_the_fitted_cells_lie_where_any_other_would_be_placed():
    fitted = views.fit_views(X, "counts")
    assert_allclose(np.hstack(fitted.fitted), np.hstack(fitted(X)), atol=1e-4)
