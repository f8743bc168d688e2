"""AnnData's own formats, ``.h5ad`` and ``.zarr``, in memory or left on disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
import zarr
from anndata import AnnData, read_h5ad, read_zarr
from anndata.io import read_elem, sparse_dataset
from scipy.sparse import issparse

from .. import memory
from ..cells.assay import layer_names

ANNOTATIONS = ("obs", "var", "obsm", "varm", "obsp", "varp", "uns")
STAY_ON_DISK = "It can stay on disk: give the command a table as --out, or pass backed=True."
TEXT_BYTES = 70  # a short Python string


def read(path: Path, backed: bool, notes: list[str], remedy: str = STAY_ON_DISK) -> AnnData:
    """With ``backed``, every matrix (``X``, the layers and ``raw``) stays on disk."""
    store = zarr.open_group(path, mode="r") if path.is_dir() else h5py.File(path)
    if "obs" not in store or "var" not in store:
        raise ValueError(f"It is no AnnData: it holds {list(store)}, without obs and var.")
    loaded = [name for name in store if name in ANNOTATIONS or not backed]
    remedy = "Use a machine with more memory." if backed else remedy
    memory.require(sum(size(store[name]) for name in loaded), f"Reading {path}", remedy)
    if not backed:
        adata = read_zarr(store) if path.is_dir() else read_h5ad(path)
    elif isinstance(store["obs"], h5py.Dataset):  # a layout from before anndata 0.7
        adata = read_h5ad(path, backed="r")
    else:
        adata = _on_disk(store)

    for table in (adata.obs, adata.var, *([adata.raw.var] if adata.raw else [])):
        table.index = pd.Index(table.index, dtype=object)  # not pandas's nullable strings
        # Seurat writes a column under the one name that anndata refuses to write.
        table.columns = table.rename(columns={"_index": "index"}).columns
    if adata.X is None and ("counts" in adata.layers or len(adata.layers) == 1):
        layer = "counts" if "counts" in adata.layers else next(iter(adata.layers))
        adata = _with_matrix(adata, adata.layers[layer])
        notes.append(f"there is no X, so took the layer {layer!r}")
    elif adata.X is None and adata.raw and not adata.layers and adata.raw.shape == adata.shape:
        adata = _with_matrix(adata, adata.raw.X)
        notes.append("there is no X, so took raw")
    return adata


def size(item: Any) -> int:
    """The bytes that an HDF5 or Zarr array, or a group of them, takes in memory."""
    if not hasattr(item, "dtype"):
        return sum(size(item[name]) for name in item)
    return (item.size or 0) * (TEXT_BYTES if item.dtype.kind in "OT" else item.dtype.itemsize)


def held(item: Any) -> int:
    """The bytes that an AnnData, or a part of one, holds in memory."""
    if isinstance(item, AnnData):
        raw = [item.raw.X, item.raw.var] if item.raw else []
        matrices = [item.X, *(item.layers[name] for name in layer_names(item))]
        return sum(map(held, [*raw, *matrices, *(getattr(item, name) for name in ANNOTATIONS)]))
    if isinstance(item, Mapping):
        return sum(map(held, item.values()))
    if isinstance(item, pd.DataFrame):
        return item.memory_usage(deep=True).sum()
    if issparse(item):
        return held({n: getattr(item, n, None) for n in ("data", "indices", "indptr")})
    return getattr(item, "nbytes", 0)


def _on_disk(store: h5py.File | zarr.Group) -> AnnData:
    def matrix(item: Any) -> Any:
        return item if hasattr(item, "dtype") else sparse_dataset(item)

    def present(name: str) -> bool:
        return name in store and store[name].attrs.get("encoding-type") != "null"

    parts = {name: read_elem(store[name]) for name in ANNOTATIONS if name in store}
    layers: Any = store["layers"] if present("layers") else {}
    parts["layers"] = {name: matrix(layers[name]) for name in layers}
    if present("raw"):
        parts["raw"] = {"var": read_elem(store["raw/var"])}
    if isinstance(store, h5py.File) and present("X"):  # anndata then finds X and raw.X by itself
        return AnnData(filename=store.filename, filemode="r", **parts)
    if present("raw"):
        parts["raw"]["X"] = matrix(store["raw/X"])
    return AnnData(matrix(store["X"]) if present("X") else None, **parts)


def _with_matrix(adata: AnnData, matrix: Any) -> AnnData:
    parts = {name: getattr(adata, name) for name in (*ANNOTATIONS, "layers", "raw")}
    return AnnData(matrix, **parts)
