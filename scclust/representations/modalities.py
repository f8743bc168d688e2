"""Views from what was measured beside the genes: surface proteins and open chromatin."""

import numpy as np
from numpy.typing import ArrayLike

from ..maths.features import LARGEST_LOG


def centred_log_ratio(tags: ArrayLike) -> np.ndarray:
    """(cells, tags): log(1 + x) less each cell's mean, which removes how strongly it was stained.

    Give it the whole table. One with negative values, or with small ones that are not whole, has
    been normalised already, and passes unchanged.
    """
    tags = np.asarray(tags, dtype=np.float32)
    if tags.min() < 0 or (tags.max() <= LARGEST_LOG and (tags % 1).any()):
        return tags
    logs = np.log1p(tags)
    return logs - logs.mean(axis=1, keepdims=True)
