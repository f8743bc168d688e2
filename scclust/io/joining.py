"""Several files as one AnnData, on the genes that all of them have."""

from functools import reduce

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.utils import make_index_unique

from .. import memory
from ..cells.assay import layer_names
from . import annotated, names

LEAST_SHARED = 0.1  # files with less in common name their genes differently, or are two species


def join(parts: dict[str, AnnData]) -> tuple[AnnData, pd.Series]:
    """The cells of all files, and for each gene that is left out, the files that lack it.

    Filling such a gene with zeros would make it a perfect marker of the files that have it.
    """
    keys = _gene_keys([part.var for part in parts.values()])
    shared = reduce(lambda left, right: left.intersection(right, sort=False), keys)
    if len(shared) < max(LEAST_SHARED * min(map(len, keys)), 2):
        examples = "; ".join(
            f"{n} has {names.listed(k, 2)}" for n, k in zip(parts, keys, strict=True)
        )
        raise ValueError(f"The files share only {len(shared):,} genes: {examples}.")
    memory.require(
        2 * annotated.held(parts),
        "Joining the files",
        "Join fewer, or use a machine with more memory.",
    )

    chosen = [
        part[:, key.get_indexer(shared)] for part, key in zip(parts.values(), keys, strict=True)
    ]
    var = chosen[0].var.copy()
    layers = set.intersection(*(set(layer_names(part)) for part in chosen))
    joined = anndata.concat(
        AnnData(
            part.X,
            var=pd.DataFrame(index=shared),
            layers={name: part.layers[name] for name in layers},
            obsm={name: np.asarray(part.obsm[name]) for name in _embeddings(part)},
            raw=part.raw,
        )
        for part in chosen
    )
    joined.var, joined.obs = var, _obs(parts)

    absent = pd.DataFrame(
        {name: pd.Series(False, key) for name, key in zip(parts, keys, strict=True)}
    ).isna()
    absent = absent[absent.any(axis=1)]
    lacking = [", ".join(absent.columns[row]) for row in absent.to_numpy()]
    return joined, pd.Series(lacking, absent.index, dtype=object)


def _gene_keys(tables: list[pd.DataFrame]) -> list[pd.Index]:
    """Identifiers without their versions if every file has them, and otherwise symbols."""
    coded = all("gene_ids" in var or names.mostly(names.IDENTIFIER, var.index) for var in tables)
    keys = [pd.Index(var.get("gene_ids" if coded else "feature_name", var.index)) for var in tables]
    bare = [key.astype(str).str.replace(r"^(ENS\w+)\.\d+$", r"\1", regex=True) for key in keys]
    return [make_index_unique(key.rename(None)) for key in bare]


def _embeddings(part: AnnData) -> list[str]:
    """A picture made of one file alone cannot be laid over another's."""
    arrays = [name for name, values in part.obsm.items() if isinstance(values, np.ndarray)]
    return [name for name in arrays if name not in ("X_umap", "X_tsne")]


def _obs(parts: dict[str, AnnData]) -> pd.DataFrame:
    """Every column of every file, with ``file`` for the source and ``cell`` for the name there."""
    obs = pd.concat([part.obs for part in parts.values()])
    texts = [name for name, dtype in obs.dtypes.items() if pd.api.types.is_string_dtype(dtype)]
    for name in texts:  # or of mixed types, or missing from some files
        obs[name] = pd.Categorical(obs[name].astype(str).where(obs[name].notna()))
    for name in ("file", "cell"):
        spare = name
        while spare in obs:
            spare += "_original"
        obs = obs.rename(columns={name: spare})
    source = np.repeat(list(parts), [part.n_obs for part in parts.values()])
    obs["file"], obs["cell"] = pd.Categorical(source, list(parts)), obs.index
    if not obs.index.is_unique:  # barcodes recur from run to run, and cell browsers refuse that
        obs.index = obs.index + "_" + source
    return obs.rename_axis(None)
