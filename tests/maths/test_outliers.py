import numpy as np
from numpy.testing import assert_array_equal

from scclust.maths import outliers


def test_a_tight_group_is_neglected_and_scattered_noise_is_not():
    rng = np.random.default_rng(0)
    noise, group = 1.5 * rng.normal(size=(500, 30)), 3 + rng.normal(size=(40, 30))
    taken = outliers.undersampled(rng.normal(size=(500, 30)), np.vstack([noise, group]), 200)
    assert taken.min() >= 500 and len(taken) >= 30


def test_a_group_that_has_its_share_makes_way_for_the_next():
    rng = np.random.default_rng(0)
    far, near = 20 + rng.normal(size=(300, 30)), -3 + rng.normal(size=(40, 30))
    taken = outliers.undersampled(rng.normal(size=(500, 30)), np.vstack([far, near]), 120)
    assert (taken < 300).sum() >= 30 and (taken >= 300).sum() >= 30


def test_cells_of_a_loose_type_fit_as_well_as_those_of_a_tight_one():
    rng = np.random.default_rng(0)
    spread = np.tile([1, 10], 200)[:, None]
    points = spread * (30 + rng.normal(size=(400, 20)))
    misfits = outliers.outlier_scores(points[:100], points[100:]).reshape(50, 2).mean(axis=0)
    assert abs(misfits - 1).max() < 0.2


def test_shallow_cells_are_not_misfits_for_being_shallow():
    depth = np.arange(1000)
    distance = 1 / (1 + depth // 50) + 0.001 * (depth % 50 == 7)
    assert_array_equal(outliers.worst_outliers(distance, depth, 20), np.arange(7, 1000, 50))
