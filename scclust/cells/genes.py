"""What ``var`` says: which features are genes, their symbols, and which are mitochondrial."""

import numpy as np
import pandas as pd

# As CELLxGENE, scanpy, loom, Bioconductor, Monocle and Seurat name the column, in lower case.
SYMBOL_COLUMNS = (
    "feature_name",
    "gene_symbols",
    "gene_symbol",
    "gene_name",
    "gene_names",
    "symbol",
    "gene_short_name",
    "gene",
    "features",
)
# MT-CO1 and mt-Co1; a fly's mt:CoI; MT.CO1 from R; hg19_MT-CO1 from a run with two genomes.
MITOCHONDRIAL = r"(?:\w+_)?mt[-:._]"


def is_gene(var: pd.DataFrame) -> np.ndarray:
    """False for antibodies, hashtags, guides and peaks, if a column marks the genes among them."""
    for _, column in var.items():
        if (marked := column.isin(["Gene Expression", "GEX"])).any():
            return marked.to_numpy(bool)
    return np.full(len(var), True)


def symbols(var: pd.DataFrame) -> pd.Index:
    """Each gene's symbol, or its row name where ``var`` gives none."""
    columns = {str(name).lower(): name for name in var.columns}
    for name in SYMBOL_COLUMNS:
        if name in columns and not pd.api.types.is_numeric_dtype(var[columns[name]]):
            found = var[columns[name]].astype("string").fillna("").to_numpy(str)
            return pd.Index(np.where(found == "", var.index, found))
    return var.index.astype(str)


def mitochondrial(var: pd.DataFrame) -> np.ndarray:
    """Which genes lie on the mitochondrial genome, going by their symbols or row names."""
    by_symbol = symbols(var).str.match(MITOCHONDRIAL, case=False)
    return np.asarray(by_symbol | var.index.astype(str).str.match(MITOCHONDRIAL, case=False), bool)
