"""Loom: an HDF5 file with a dense matrix of genes × cells, and attributes of both."""

from pathlib import Path

import h5py
import pandas as pd
from anndata import AnnData
from scipy.sparse import csr_matrix, vstack

from .. import memory
from . import names

BLOCK_CELLS = 512


def read(path: Path) -> AnnData:
    """The matrix, its layers, and every attribute that has one value for each cell or gene."""
    with h5py.File(path) as file:
        obs = _attributes(file["col_attrs"], ["CellID", "obs_names", "cell_id", "cell_names"])
        var = _attributes(file["row_attrs"], ["Gene", "var_names", "gene_name", "gene_names"])
        layers = {name: _sparse(layer) for name, layer in file.get("layers", {}).items()}
        values = _sparse(file["matrix"])
    adata = AnnData(values, obs, var.rename(columns={"Accession": "gene_ids"}), layers=layers)
    adata.var_names_make_unique()
    return adata


def _attributes(group: h5py.Group, naming: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            name: values.asstr("utf-8")[:] if values.dtype.kind in "OS" else values[:]
            for name, values in group.items()
            if values.ndim == 1
        }
    )
    for name in naming:
        if name in table:
            return table.set_axis(list(table.pop(name).astype(str)))
    raise ValueError(f"Expected names under {names.listed(naming)}; it has {list(table)}.")


def _sparse(matrix: h5py.Dataset) -> csr_matrix:
    n_cells, blocks, held = matrix.shape[1], [], 0
    for start in range(0, n_cells, BLOCK_CELLS):
        blocks.append(csr_matrix(matrix[:, start : start + BLOCK_CELLS].T, dtype="float32"))
        held += 8 * blocks[-1].nnz
        needed = 2 * held * n_cells / min(start + BLOCK_CELLS, n_cells) - held
        memory.require(needed, "Reading this loom file", "Use a machine with more memory.")
    return vstack(blocks, format="csr")
