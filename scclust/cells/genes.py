"""What ``var`` says: which features are genes, their symbols, and which are mitochondrial."""

import numpy as np
import pandas as pd

GENE_TYPES = ("Gene Expression", "GEX")
MOST_TYPES = 20  # a column with more holds names, and GEX is then one gene's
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


def feature_types(var: pd.DataFrame) -> pd.Series:
    """Each feature's type, from the column that marks the genes. With none, all are genes."""
    for _, column in var.items():
        if column.isin(GENE_TYPES).any() and column.nunique() <= MOST_TYPES:
            return column.astype("string").fillna(GENE_TYPES[0]).astype(str)
    return pd.Series(GENE_TYPES[0], var.index)


def is_gene(var: pd.DataFrame) -> np.ndarray:
    """False for antibodies, hashtags, guides and peaks, if a column marks the genes among them."""
    return feature_types(var).isin(GENE_TYPES).to_numpy(bool)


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
