"""Cell Ranger's ``.h5`` files, with one genome or several."""

from pathlib import Path

import anndata
import h5py
from anndata import AnnData

from .. import memory
from . import annotated, names


def read(path: Path, notes: list[str]) -> AnnData:
    """Symbols become the genes' names, and identifiers go to ``var["gene_ids"]``."""
    from scanpy import read_10x_h5  # slow to import

    with h5py.File(path) as file:
        groups = [n for n, item in file.items() if hasattr(item, "keys") and "barcodes" in item]
        if not groups:
            raise ValueError(f"A 10x .h5 file has a matrix with barcodes; this has {list(file)}.")
        needed = 1.4 * sum(annotated.size(file[name]) for name in groups)  # indices are copied
    memory.require(needed, f"Reading {path}", "Convert it to .h5ad on a larger machine.")
    if "matrix" in groups:
        adata = names.only_genes(read_10x_h5(path, gex_only=False), notes)
    else:  # before version 3, each genome has a matrix and barcodes of its own
        parts = {genome: read_10x_h5(path, genome=genome) for genome in groups}
        adata = parts[groups[0]]
        if len(parts) > 1:
            adata = anndata.concat(parts, axis="var", join="outer", label="genome")
            notes.append(f"joined the genomes {names.listed(groups)}")
    adata.var_names_make_unique()
    return adata
