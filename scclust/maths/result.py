"""What every clustering method returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix


@dataclass
class Clustering:
    """One method's answer for n cells."""

    labels: np.ndarray  #: (n,) integers
    embedding: np.ndarray  #: (n, b) the points that were clustered
    graph: csr_matrix  #: (n, n) symmetric
    details: dict[str, Any] = field(default_factory=dict)  #: histories and evidence
    fragments: np.ndarray | None = None  #: (n,) the leaves of its tree, where the method has one
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))  #: (n,) which cells they are

    def __post_init__(self) -> None:
        if not len(self.rows):  # all that the method was given
            self.rows = np.arange(len(self.labels))
