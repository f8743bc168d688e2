"""The real cells that a chapter's parameters name."""

import numpy as np
from anndata import AnnData

from scclust import datasets, io, toys


def real_cells(data: str, labels: str = "cell_type") -> AnnData:
    """The labelled cells of "blood", a data set or a file: 2,000 at random, if there are more."""
    load = datasets.load if data in datasets.NAMES else io.read
    adata = toys.blood() if data == "blood" else load(data)
    if labels not in adata.obs:
        raise ValueError(f"Set `labels` to a column of known types: {data} has {[*adata.obs]}.")
    adata.obs["cell_type"] = adata.obs[labels].astype("category")
    labelled = np.flatnonzero(adata.obs[labels].notna())
    return adata[np.sort(np.random.default_rng(0).permutation(labelled)[:2000])].copy()
