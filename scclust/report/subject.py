"""The labels that a report describes, and the sample of their cells that it examines."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.utils import make_index_unique
from scipy.sparse import csr_matrix, hstack, issparse
from sklearn.utils import _safe_indexing

from .. import ownership, storage, tl
from ..cells import check_cells, genes
from ..io import batch_column
from ..io.names import listed
from ..maths.contrasts import group_sums
from ..maths.features import log_values
from ..representations.modalities import centred_log_ratio

MOST_CLUSTERS = 200
MOST_CELLS, LEAST_CELLS = 20_000, 200  # in the sample, and of any one cluster in it


class Group(NamedTuple):
    """Some cells of the sample, and the sums from which contrasts are made."""

    cells: np.ndarray  #: True for each of them
    sums: Any

    def without(self, part: "Group") -> "Group":
        return Group(self.cells & ~part.cells, self.sums - part.sums)


class Subject:
    """A column of labels. What is not given is taken from the result stored beside them."""

    def __init__(
        self, adata: AnnData, key: str, batch: str | None, layer: str | None, scale: str, seed: int
    ):
        if key not in adata.obs:
            columns = listed(adata.obs, 20) or "none"
            raise ValueError(f"There is no column {key!r} of labels. The columns are: {columns}.")
        self.adata, self.key, self.seed, self.labels = adata, key, seed, _as_names(adata.obs[key])
        self.names, self.labelled = [*self.labels.categories], np.flatnonzero(self.labels.notna())
        if not 1 <= (n := len(self.names)) <= MOST_CLUSTERS:
            raise ValueError(f"A report takes 1 to {MOST_CLUSTERS} labels, but {key!r} has {n:,}.")
        runs = ((name, ownership.earlier_run(adata, name)) for name in (key, "cluster", *adata.uns))
        run, self.record = next((run for run in runs if "n_clusters" in run[1]), ("", {}))
        self.settings = self.record.get("settings", {})
        self.is_result = run == key and not ownership.was_edited(adata, key, ("obs", key))
        self.layer, use_rep = layer or self.settings.get("layer"), self.settings.get("use_rep")
        if layer is None and scale == "auto":
            scale = self.settings.get("scale", scale)
        stored_batch = self.settings.get("batch_key")
        self.batch_key = batch_column(adata, batch or stored_batch, self.layer or use_rep, scale)
        column = adata.obs.get(self.batch_key, pd.Series()).astype("string").fillna("(none)")
        self.batches = _as_names(column) if column.nunique() > 1 else None
        only_embedding = adata.X is None and self.layer is None
        self.cells = check_cells(adata, scale, self.layer, use_rep if only_embedding else None)

        self.fragment = np.full(adata.n_obs, -1)  # each cell's leaf in the stored tree
        with suppress(ValueError):
            self.fragment = storage.stored_tree(adata, run)[1]
        self.sample = self.draw(MOST_CELLS, LEAST_CELLS, self.labelled)
        self.codes, self.values = self.labels.codes[self.sample], self.cells.rows(self.sample)
        covered = (self.fragment[self.labelled] >= 0).all() and f"X_{run}" in adata.obsm
        if covered and (self.is_result or batch in (None, stored_batch)):
            self.points, self.corrected = adata.obsm[f"X_{run}"], self.record.get("corrected")
        else:  # also for the papers' methods, in whose own embeddings any cluster would look real
            self.points, self.corrected = self._embed()
        self.means = pd.DataFrame(self.points[self.sample]).groupby(self.codes).mean().to_numpy()
        self.depth = self.cells.n_detected[self.sample]
        tags = adata.obsm.get("protein")
        self.tags = pd.DataFrame(tags.toarray() if issparse(tags) else tags).fillna(0)
        self.proteins = centred_log_ratio(self.tags)[self.sample] if self.tags.size else None
        names = [*genes.symbols(self.cells.genes), *(f"{tag} protein" for tag in self.tags)]
        self.features = list(make_index_unique(pd.Index(names)))
        self.clusters = self.groups(self.codes)

    def draw(self, most: int, least: int, among: np.ndarray) -> np.ndarray:
        """About ``most`` cells at random: up to ``least`` of each cluster, and one of each leaf."""
        shuffled = np.random.default_rng(self.seed).permutation(among)
        codes, leaves = (pd.Series(each[shuffled]) for each in (self.labels.codes, self.fragment))
        needed = (codes.groupby(codes).cumcount() < least) | ~leaves.duplicated()
        return np.sort(shuffled[(np.arange(len(among)) < most) | needed])

    def _embed(self) -> tuple[np.ndarray, bool]:
        """Every cell in the views of ``tl.cluster``, and whether it corrected the batches."""
        rows, taken = self.labelled, ("use_rep", "modalities", *["correct"] * self.is_result)
        stored = {name: self.settings[name] for name in taken if name in self.settings}
        options = {name: np.asarray(value).tolist() for name, value in stored.items()}
        part = AnnData(self.cells.rows(rows), var=self.cells.genes.copy())
        for name in filter(None, [options.get("use_rep"), *options.get("modalities", [])]):
            part.obsm[name] = _safe_indexing(self.adata.obsm[name], rows)
        if self.batches is not None and (not self.is_result or "batch_key" in self.settings):
            part.obs["batch"], options["batch_key"] = self.batches[rows], "batch"
        options["scale"] = "auto" if "use_rep" in options else self.cells.scale
        tl.cluster(part, empty_droplets="keep", random_state=self.seed, verbose=False, **options)
        points = storage.expand_to_all_cells(part.obsm["X_cluster"], rows, self.adata.n_obs, 0)
        return points, part.uns["cluster"]["corrected"]

    def groups(self, codes: np.ndarray) -> list[Group]:
        """One for each code from 0, with the sums of its genes and then of its proteins."""
        scale, n = "scaled" if self.cells.is_dense else self.cells.scale, int(codes.max()) + 1
        sums = group_sums(lambda rows: self.values[rows], codes, scale, n)
        if self.proteins is not None:
            stained = np.where(self.tags.to_numpy()[self.sample].any(axis=1), codes, -1)
            sums = np.dstack([sums, group_sums(self.proteins.__getitem__, stained, "scaled", n)])
        return [Group(codes == code, own) for code, own in enumerate(sums)]

    def expression(self, names: list[str]) -> Any:
        """(sample, names), by columns: the log values of these genes or proteins."""
        logs = log_values(csr_matrix(self.values), self.cells.scale, 1e4)
        both = logs if self.proteins is None else hstack([logs, self.proteins], format="csr")
        return both[:, pd.Index(self.features).get_indexer(names)].tocsc()


def _as_names(column: pd.Series) -> pd.Categorical:
    return pd.Categorical(column).remove_unused_categories().rename_categories(str)
