"""The labels that a report describes, and how to get at their cells without changing them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import ownership, tl
from ..cells import Cells, check_cells
from ..io import batch_column
from ..io.names import listed

MOST_CLUSTERS = 200


@dataclass
class Subject:
    """A column of labels, and what is known of how it was made."""

    adata: AnnData
    key: str
    labels: pd.Categorical
    batch_key: str | None
    batches: pd.Categorical | None  #: None unless there are several
    run: str | None  #: the scclust result that the labels are, or were probably edited from
    is_result: bool  #: whether they are that result, unchanged
    settings: Mapping[str, Any]  #: that result's
    layer: str | None
    cells: Cells
    seed: int

    @property
    def corrected(self) -> bool:
        """Whether batches are corrected in the checks: as in the result, if there is one."""
        return self.batches is not None and (
            not self.is_result
            or ("batch_key" in self.settings and self.settings.get("correct", True))
        )

    def draw(self, most: int, least: int, among: np.ndarray | None = None) -> np.ndarray:
        """About ``most`` labelled cells at random, with up to ``least`` of every cluster."""
        index = np.flatnonzero(self.labels.codes >= 0) if among is None else among
        shuffled = np.random.default_rng(self.seed).permutation(index)
        codes = pd.Series(self.labels.codes[shuffled])
        turn = codes.groupby(codes).cumcount().to_numpy()
        return np.sort(shuffled[(np.arange(len(index)) < most) | (turn < least)])

    def cluster_again(self, index: np.ndarray, seed: int, **options: Any) -> AnnData:
        """A private copy of these cells, clustered from their values up by ``tl.cluster``."""
        part = AnnData(self.cells.rows(index), var=self.cells.genes.copy())
        if self.corrected and self.batches is not None and len(set(self.batches[index])) > 1:
            part.obs["batch"] = self.batches[index].remove_unused_categories()
            options["batch_key"] = "batch"
        if use_rep := self.settings.get("use_rep"):
            part.obsm["given"], options["use_rep"] = (
                np.asarray(self.adata.obsm[use_rep])[index],
                "given",
            )
        else:
            options["scale"] = self.cells.scale
        tl.cluster(part, random_state=seed, verbose=False, **options)
        return part


def find(
    adata: AnnData, key: str, batch_key: str | None, layer: str | None, scale: str, seed: int
) -> Subject:
    """Check the labels, and take whatever was not given from the stored result."""
    if key not in adata.obs:
        columns = listed(adata.obs, 20) or "none"
        raise ValueError(f"There is no column {key!r} of labels. The columns are: {columns}.")
    labels = _as_names(adata.obs[key])
    if not 1 <= len(labels.categories) <= MOST_CLUSTERS:
        raise ValueError(
            f"The column {key!r} has {len(labels.categories):,} different labels; a report "
            f"describes from 1 to {MOST_CLUSTERS}."
        )
    names = (key, "cluster", *adata.uns)
    runs = (name for name in names if "n_clusters" in ownership.earlier_run(adata, name))
    run = next(runs, None)
    record = adata.uns[run] if run else {}
    settings = record.get("settings", {})
    is_result = run == key and not ownership.was_edited(adata, key, ("obs", key))
    if layer is None:
        layer = settings.get("layer")
        scale = settings.get("scale", scale) if scale == "auto" else scale
    batch_key = batch_column(
        adata, batch_key or settings.get("batch_key"), layer or settings.get("use_rep"), scale
    )
    batches = _as_names(adata.obs[batch_key]) if batch_key else None
    if batches is not None and batches.isna().any():
        batches = batches.add_categories("(none)").fillna("(none)")
    if adata.X is None and layer is None and "use_rep" in settings:
        cells = check_cells(adata, use_rep=settings["use_rep"])
    else:
        cells = check_cells(adata, scale, layer)
    if batches is not None and len(batches.categories) < 2:
        batches = None
    return Subject(
        adata, key, labels, batch_key, batches, run, is_result, settings, layer, cells, seed
    )


def _as_names(column: pd.Series) -> pd.Categorical:
    return pd.Categorical(column).remove_unused_categories().rename_categories(str)
