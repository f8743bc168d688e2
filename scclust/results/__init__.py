"""The book's result tables, and ways to summarise them.

They ship with the package so that a downloaded chapter runs on its own.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from scclust.datasets import catalogue

#: A difference in a score smaller than this is a tie.
TIE = 0.01
#: The data sets that had no say in any design. They are for scoring, and never for choosing.
TEST = list(catalogue().query("role == 'test'").index)
#: The design sets, which shaped ``tl.cluster``, with labels that are cell types and one batch.
CELL_TYPES = list(catalogue().query("role == 'design' and tests == 'cell types'").index)
#: Those whose labels are the age of the animal or the phase of the cell cycle.
CELL_STATES = list(catalogue().query("tests == 'cell states'").index)
#: Those with several batches.
BATCHES = list(catalogue().query("role == 'design' and tests == 'batches'").index)
#: The design sets with one batch, on which every method is scored.
DESIGN = CELL_TYPES + CELL_STATES


def table(name: str) -> pd.DataFrame:
    """Return the table ``scclust/results/<name>.csv``."""
    return pd.read_csv(Path(__file__).parent / f"{name}.csv")


def by_size(runs: pd.DataFrame) -> pd.DataFrame:
    """The same rows, from the data set with the fewest cells to that with the most."""
    cells = catalogue()["cells"]
    return runs.sort_values("dataset", key=lambda names: names.map(cells), kind="stable")


def means(runs: pd.DataFrame, column: str = "ari") -> pd.DataFrame:
    """Data sets × methods: the mean of a column over seeds."""
    return runs.pivot_table(column, "dataset", "method", sort=False)


def paired(scores: pd.DataFrame, method: str) -> pd.DataFrame:
    """By how much ``method`` leads each other column of :func:`means`, on the sets that both have.

    ``low`` and ``high`` bound a 95% bootstrap interval of the mean, resampling data sets.
    """
    rows = {}
    for rival in scores.columns.drop(method):
        lead = (scores[method] - scores[rival]).dropna()
        rng = np.random.default_rng(0)
        low, high = bootstrap([lead], np.mean, method="percentile", rng=rng).confidence_interval
        rows[rival] = {"mean lead": lead.mean(), "low": low, "high": high, "median": lead.median()}
        rows[rival] |= {"wins": (lead >= TIE).sum(), "losses": (lead <= -TIE).sum()}
    return pd.DataFrame(rows).T.astype({"wins": int, "losses": int})
