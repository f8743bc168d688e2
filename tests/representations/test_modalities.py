import numpy as np
import pytest

from scclust.representations import modalities


def test_the_centred_log_ratio_of_a_worked_case():
    found = modalities.centred_log_ratio([[0, 3, 15], [0, 0, 0]])
    np.testing.assert_allclose(found, np.log(4) * np.array([[-1, 0, 1], [0, 0, 0]]), atol=1e-6)


@pytest.mark.parametrize("normalised", [[[-1.0, 2.0], [40.0, 0.0]], [[0.5, 2.5], [3.0, 0.0]]])
def test_normalised_tags_are_not_logged_again(normalised):
    np.testing.assert_array_equal(modalities.centred_log_ratio(normalised), normalised)
