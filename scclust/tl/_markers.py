import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.sparse import csr_matrix

from .. import keywords
from ..cells import Cells, check_cells, genes, selection
from ..cells.blocks import BLOCK_CELLS
from ..maths.features import log_values

SHARE_OFFSET = 0.1  # lets the effect size rank genes that every cell expresses
LEAST_VARIANCE = 1e-4  # keeps the effect size finite for a gene that is constant on both sides
STATISTICS = ["score", "cohens_d", "log_fold_change", "share_inside", "share_outside"]


def markers(
    adata: AnnData,
    key: str = "cluster",
    *,
    n_genes: int | None = 25,
    layer: str | None = None,
    scale: str = "auto",
) -> pd.DataFrame:
    """The genes that best tell each cluster from all other labelled cells.

    There are no p-values, because clusters that were made from these genes differ in them even
    in pure noise.

    Parameters
    ----------
    adata
        Cells × genes. It is not changed.
    key
        The column of ``obs`` with the labels. Cells with no label are left out.
    n_genes
        The most genes to list for each cluster, or None for no limit. Only genes that are higher
        inside the cluster are listed, so a single cluster has none.
    layer
        A layer, or ``"raw"``, to read in place of ``X``.
    scale
        What the values are, as for :func:`cluster`. Counts and normalised values are scaled to
        10,000 for each cell, and log(1 + x) is taken.

    Returns
    -------
    A table with the best genes first in each cluster, and these columns:

    ``cluster``, ``gene``, ``symbol``
        The label, the gene's row name in ``var``, and its symbol (or the row name again).
    ``log_fold_change``
        The mean log value inside the cluster, minus the mean outside.
    ``cohens_d``
        That difference, divided by the root of the mean of the two variances.
    ``share_inside``, ``share_outside``
        The share of cells in which the gene is detected. NaN for scaled values.
    ``score``
        ``cohens_d × (0.1 + max(share_inside − share_outside, 0))``. A gene that every cell
        expresses, such as a ribosomal one, thus ranks below one that is switched on.

    Examples
    --------
    >>> import scclust
    >>> adata = scclust.toys.three_types()  # genes 10 to 19 mark type B
    >>> table = scclust.tl.markers(adata, "cell_type", n_genes=3)
    >>> table.query("cluster == 'B'")["gene"].str.fullmatch("gene1.").tolist()
    [True, True, True]
    """
    keywords.check(**locals())
    cells = check_cells(adata, scale, layer)
    labels = pd.Categorical(selection.column(adata, "key", key)).remove_unused_categories()
    if len(labels.categories) < 2:
        return pd.DataFrame(columns=["cluster", "gene", "symbol", *STATISTICS])

    sums, sizes = _sums(cells, labels), labels.value_counts().to_numpy()
    every, symbols, tables = sums.sum(axis=0), genes.symbols(cells.genes), []
    for cluster, own, size in zip(labels.categories, sums, sizes, strict=True):
        table = _contrast(own / size, (every - own) / (sizes.sum() - size))
        if cells.scale == "scaled":  # a zero no longer means that a gene was not detected
            table[["share_inside", "share_outside"]] = np.nan
        gap = np.fmax(table["share_inside"] - table["share_outside"], 0)
        table["score"] = table["cohens_d"] * (SHARE_OFFSET + gap)
        table = table.assign(cluster=cluster, gene=cells.genes.index, symbol=symbols)
        ranked = table[table["score"] > 1e-9].sort_values("score", ascending=False, kind="stable")
        tables.append(ranked.iloc[:n_genes][["cluster", "gene", "symbol", *STATISTICS]])
    return pd.concat(tables, ignore_index=True)


def _sums(cells: Cells, labels: pd.Categorical) -> np.ndarray:
    """(clusters, 3, genes): the sums of log values, of their squares, and of detections."""
    labelled, n_clusters = np.flatnonzero(labels.codes >= 0), len(labels.categories)
    sums = np.zeros((n_clusters, 3, len(cells.genes)))
    for block in np.split(labelled, range(BLOCK_CELLS, len(labelled), BLOCK_CELLS)):
        values = log_values(csr_matrix(cells.rows(block), dtype=float), cells.scale, 1e4)
        entries = (np.ones(len(block)), (labels.codes[block], np.arange(len(block))))
        members = csr_matrix(entries, (n_clusters, len(block)))
        for moment, term in enumerate((values, values.power(2), values > 0)):
            sums[:, moment] += (members @ term).toarray()
    return sums


def _contrast(inside: np.ndarray, outside: np.ndarray) -> pd.DataFrame:
    """Each gene's effect sizes, from its mean, mean square and share of detections on each side."""
    variance = np.mean([square - mean**2 for mean, square, _ in (inside, outside)], axis=0)
    difference = inside[0] - outside[0]
    return pd.DataFrame(
        {
            "cohens_d": difference / np.sqrt(np.maximum(variance, LEAST_VARIANCE)),
            "log_fold_change": difference,
            "share_inside": inside[2],
            "share_outside": outside[2],
        }
    )
