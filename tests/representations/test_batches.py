import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

from scclust.representations import batches

POINTS, BATCH = np.random.default_rng(0).normal(size=(200, 5)) + 3, np.arange(200) % 2
SHIFT = np.outer(BATCH, [1, 0, 0, 0, -1])


def test_separation_runs_from_chance_to_one():
    assert batches.separation(POINTS, BATCH) == pytest.approx(0, abs=0.05)
    assert batches.separation(POINTS + 100 * SHIFT, BATCH) == 1
    assert batches.differ([POINTS + SHIFT], BATCH) and not batches.differ([POINTS], BATCH)


def test_corrected_directions_are_directions_again():
    (view,) = batches.correct([normalize(POINTS + SHIFT)], BATCH)
    assert_allclose(np.linalg.norm(view, axis=1), 1, rtol=1e-5)
