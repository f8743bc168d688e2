"""Numbers in a table that may not be expression: lengths, totals, scores and coordinates."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.sparse import csr_matrix

EDGE = 10  # annotation stands among the first or last few rows or columns


def in_doubt(adata: AnnData, set_apart: list[str]) -> list[str]:
    """What is named like annotation but has a cell's values, and the reverse.

    A length, a total or a mean has a value for every gene that is seen. A cell seldom has.
    """
    seen, detected = adata.X.getnnz(axis=0) > 0, adata.X.getnnz(axis=1)
    has_fractions, doubtful = (adata.X.data % 1).any(), []
    for name in adata.var.columns.intersection(set_apart):
        numbers = pd.to_numeric(adata.var[name], errors="coerce")
        has_gaps = (numbers[seen] == 0).any() or np.median(detected) == seen.sum()
        if has_gaps and numbers.notna().all() and (has_fractions or not (numbers % 1).any()):
            doubtful.append(name)
    if adata.n_obs >= 10 and adata.n_vars >= 50:  # in fewer, any of this may be an accident
        complete = _few_at_edge(detected >= 0.9 * seen.sum()) & (detected == seen.sum())
        doubtful += [*adata.obs_names[complete | _alone_odd(adata.X, axis=1)]]
        doubtful += [*adata.var_names[_alone_odd(adata.X, axis=0)]]
    position = adata.var_names[adata.var_names.str.fullmatch("[xyXY]")]
    return [*doubtful, *position] if len(position) == 2 else doubtful


def _alone_odd(values: csr_matrix, axis: int) -> np.ndarray:
    """The few cells (axis 1) or genes (axis 0) that alone have negative values, or fractions."""
    found = np.full(values.shape[1 - axis], False)
    for marked in (values.data < 0, values.data % 1 != 0):
        marks = csr_matrix((marked, values.indices, values.indptr), values.shape)
        shares = np.ravel(marks.sum(axis=axis)) / values.shape[axis]
        found |= _few_at_edge(shares > 0) & (shares > 0.1)
    return found


def _few_at_edge(chosen: np.ndarray) -> np.ndarray:
    reach = max(EDGE, chosen.sum())
    return chosen & (chosen.sum() <= len(chosen) / 5) & ~chosen[reach:-reach].any()
