import numpy as np
import pytest

import scclust
from scclust.quality.droplets import empty


def barcodes(*groups):
    """Totals of groups given as (number, typical total, spread of its logarithm)."""
    rng = np.random.default_rng(0)
    return np.concatenate([rng.poisson(t * rng.lognormal(0, s, n)) for n, t, s in groups])


def called(totals):
    return empty(totals, np.minimum(totals, np.ceil(1.6 * totals**0.82)))


@pytest.mark.parametrize("level", [10, 100, 500])
@pytest.mark.parametrize("misread", [0, 900_000])
def test_a_whole_run_is_cut_above_its_ambient_plateau(level, misread):
    found = called(barcodes((4000, 6000, 0.5), (80_000, level, 0.25), (misread, 1, 0.5)))
    assert found[:4000].mean() < 0.005
    assert found[4000:84_000].mean() > 0.999 and found[84_000:].all()


def test_small_cells_between_the_plateau_and_the_large_cells_stay():
    found = called(barcodes((3000, 12_000, 0.3), (1500, 400, 0.4), (60_000, 30, 0.3)))
    assert found[:4500].mean() < 0.005 and found[4500:].mean() > 0.999


def test_a_narrow_plateau_close_under_the_cells():
    cells = np.geomspace(110, 900, 60).round()
    found = called(np.r_[cells, np.random.default_rng(0).integers(55, 100, 1200)])
    assert list(found) == [False] * 60 + [True] * 1200


@pytest.mark.parametrize("depth", [30, 150, 600, 5000])
@pytest.mark.parametrize(
    "groups",
    [
        [(20_000, 1, 0.4)],
        [(5000, 1, 1.2)],
        [(1000, 1, 0.35), (1000, 10, 0.35)],
        [(1200, 1, 0.15), (800, 50, 0.35)],
        [(3000, 1, 0.35), (300, 10, 0.35)],
        [(30_000, 1, 0.35), (12, 20, 0.35)],
        [(10_000, 1, 0), (200, 4, 0)],
        [(40, 1, 0.3), (12, 50, 0.3)],
    ],
    ids=["even", "broad", "tenfold", "near half", "large type", "outliers", "simulated", "few"],
)
def test_a_filtered_matrix_loses_no_barcode_that_has_counts(depth, groups):
    totals = barcodes(*[(n, depth * factor, spread) for n, factor, spread in groups])
    assert (called(totals) == (totals == 0)).all()


def test_a_panel_in_which_one_type_has_most_of_the_counts():
    totals = barcodes((200, 600, 0.4), (2000, 20, 0.3))
    assert called(totals)[200:].all()
    assert not empty(totals, np.minimum(totals, 20)).any()


def test_nothing_but_zeros():
    assert empty(np.zeros(5), np.zeros(5)).all()


@pytest.mark.parametrize("name", ["human_kidney", "hashing_cell_lines"])
def test_real_shallow_cells_stay(needs_data, name):
    counts = needs_data(scclust.datasets.load, name).X
    assert not empty(np.ravel(counts.sum(axis=1)), counts.getnnz(axis=1)).any()
