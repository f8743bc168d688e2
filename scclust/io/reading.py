"""A user's own files, as an AnnData of cells × genes."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import h5py
import pandas as pd
from anndata import AnnData

from ..cells import check_cells
from . import annotated, joining, loom, market, names, tenx, text

Paths = str | os.PathLike | Sequence[str | os.PathLike]

RECORD = "scclust_files"  #: the entry of ``uns`` that says what was read
EXPECTED = (
    "an .h5ad, .zarr, .loom or 10x .h5 file, an unpacked folder with an .mtx file, or a .csv, "
    ".tsv or .txt table"
)


def read(
    path: Paths, *, genes_in: str | None = None, backed: bool = False, verbose: bool = True
) -> AnnData:
    """Read expression values. Cell names come back as given; repeated gene names get a suffix.

    ``uns["scclust_files"]`` records the files, and whatever was skipped in them.

    Parameters
    ----------
    path
        An ``.h5ad``, ``.zarr``, ``.loom`` or 10x ``.h5`` file; a Matrix Market folder or its
        ``.mtx`` file; or a ``.csv``, ``.tsv`` or ``.txt`` table, which may be compressed. A list
        of these is joined on the genes that all have, with each cell's source in ``obs["file"]``.
    genes_in
        Where a table has its genes, ``"rows"`` or ``"columns"``. Needed only if the names do not
        show it.
    backed
        Leave the matrices of a single ``.h5ad`` or ``.zarr`` file on disk.
    verbose
        Print the numbers of cells and genes, and what was skipped.

    Examples
    --------
    >>> import pathlib, tempfile, scclust
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "counts.csv")
    ...     _ = table.write_text("gene,a,b,c\\nCd3e,1,0,4\\nLyz2,0,3,0\\nTotal,1,3,4\\n")
    ...     adata = scclust.read(table)
    Read 3 cells × 2 genes (skipped the rows 'Total')
    """
    paths = as_paths(path)
    if genes_in not in (None, "rows", "columns"):
        raise ValueError(f"genes_in must be 'rows' or 'columns', not {genes_in!r}.")
    parts, records = {}, []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*names are not unique")
        for name, file in zip(_short_names(paths), paths, strict=True):
            notes: list[str] = []
            adata = parts[name] = _read_one(file, genes_in, backed, len(paths) > 1, notes)
            records.append((name, adata.n_obs, adata.n_vars, "; ".join(notes)))
            if verbose:
                source = f" from {name}" * (len(paths) > 1) + f" ({'; '.join(notes)})" * bool(notes)
                print(f"Read {adata.n_obs:,} cells × {adata.n_vars:,} genes{source}", flush=True)
        files = pd.DataFrame(records, columns=["file", "cells", "genes", "notes"])
        if len(paths) == 1:
            adata.uns.setdefault(RECORD, {"files": files})
            return adata
        files["values"] = [_scale(part) for part in parts.values()]
        adata, lacking = joining.join(parts)

    left_out = pd.DataFrame({"gene": lacking.index, "missing_from": lacking.to_numpy()})
    adata.uns[RECORD] = {"files": files} | ({"genes_left_out": left_out} if len(lacking) else {})
    if verbose:
        print(f"Joined {adata.n_obs:,} cells × {adata.n_vars:,} genes")
        if len(lacking):
            print(f"Left out {len(lacking):,} genes that some lack: {names.listed(lacking.index)}")
    return adata


def as_paths(given: Paths) -> list[Path]:
    """One path or several, each of which must exist, and none twice."""
    several = [given] if isinstance(given, str | os.PathLike) else given
    paths = [Path(path).expanduser() for path in several]
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"There is no file or folder {path}.")
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("Name at least one file, and each file once.")
    return paths


def kind(path: Path) -> str:
    """The ending that tells a file's format."""
    if path.is_dir():
        is_zarr = (path / ".zgroup").exists() or (path / "zarr.json").exists()
        return ".zarr" if is_zarr else ".mtx"
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return (path.with_suffix("") if packed else path).suffix.lower()


def batch_column(adata: AnnData, given: str | None, layer: str | None = None) -> str | None:
    """The column of ``obs`` that names the batches: the one ``given``, or else the file.

    Files whose values are on different scales cannot be clustered together, and are refused.
    """
    files = adata.uns.get(RECORD, {}).get("files", pd.DataFrame())
    if layer is None and len(set(files.get("values", []))) > 1:
        scales = ", ".join(files["file"].astype(str) + " has " + files["values"].astype(str))
        raise ValueError(f"The files' values are not on one scale: {scales}.")
    if given is not None and given not in adata.obs:
        columns = names.listed(adata.obs, 20) or "none"
        raise ValueError(f"There is no column {given!r} for the batch. The columns are: {columns}.")
    return given or ("file" if len(files) > 1 and "file" in adata.obs else None)


def _read_one(
    path: Path, genes_in: str | None, backed: bool, to_join: bool, notes: list[str]
) -> AnnData:
    ending = kind(path)
    try:
        if ending == ".mtx":
            return market.read(path, genes_in, notes)
        if ending in (".csv", ".tsv", ".txt", ".tab"):
            return text.read(path, genes_in, notes)
        if ending not in (".h5ad", ".zarr", ".h5", ".loom"):
            raise ValueError(f"Expected {EXPECTED}.")
        if path.is_file() and not h5py.is_hdf5(path):
            raise ValueError("It is not an HDF5 file. If it is compressed, unpack it first.")
        if ending == ".loom":
            return loom.read(path)
        if ending == ".h5":
            return tenx.read(path, notes)
        if to_join:
            return annotated.read(path, False, notes, "Files are joined in memory: name fewer.")
        return annotated.read(path, backed, notes)
    except MemoryError:
        raise
    except Exception as error:  # each reader, and each decompressor, has errors of its own
        raise ValueError(f"Cannot read {path}. {str(error).strip()}") from error


def _short_names(paths: list[Path]) -> list[str]:
    """The files' own names, or, if those repeat, the part of their paths that differs."""
    whole = [Path(os.path.abspath(path)) for path in paths]
    if len({path.name for path in whole}) == len(whole):
        return [path.name for path in whole]
    parts = [path.relative_to(os.path.commonpath(whole)).parts for path in whole]
    n_shared = len(os.path.commonprefix([part[::-1] for part in parts]))
    return ["/".join(part[: len(part) - n_shared] or part) for part in parts]


def _scale(adata: AnnData) -> str:
    try:
        return check_cells(adata).scale
    except ValueError as error:
        raise ValueError(f"One of the files cannot be joined. {error}") from error
