"""A Matrix Market file with its lists of cells and genes, from Cell Ranger or any other tool."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.io import mminfo, mmread
from scipy.sparse import coo_matrix

from .. import memory
from . import names, text

MATRIX = re.compile(r"[^.].*\.mtx(\.gz|\.bz2)?", re.IGNORECASE)
LIST = re.compile(r"[^.].*\.(tsv|csv|txt|mtx_rows|mtx_cols)(\.gz|\.bz2|\.xz)?", re.IGNORECASE)
HEADING = re.compile(r"|x|0|V1|id|index|names?|\D*(gene|cell|barcode|feature|symbol|bc_)\D*", re.I)
#: Words in a file's name that say what it lists, the surest first.
WORDS = {"barcode": "cells", "feature": "genes", "gene": "genes", "cell": "cells"}


def read(path: Path, genes_in: str | None, notes: list[str]) -> AnnData:
    """A folder, or one matrix in it. The lengths of the lists show which way round it is."""
    matrix = find_matrix(path)
    if path.is_dir() and (matrix.parent != path or len(_matrices(path)) > 1):
        notes.append(f"took {matrix.relative_to(path)}")
    cells, genes, genes_in = find_lists(matrix, genes_in)
    needed = 20 * mminfo(matrix)[2]  # 16 bytes for each entry as read, and its float32 copy
    memory.require(needed, f"Reading {matrix}", "Convert it to .h5ad on a larger machine.")
    values = coo_matrix(mmread(matrix, spmatrix=False))
    values.data = values.data.astype(np.float32)
    values = (values.T if genes_in == "rows" else values).tocsr()
    gene_list = pd.concat(genes.values(), axis=1)
    if len(genes) > 1:  # kallisto has identifiers in one file and symbols in another
        gene_list.columns = [c if isinstance(c, str) else i for i, c in enumerate(gene_list)]
    return names.only_genes(names.annotate(values, [*cells.values()][0], gene_list), notes)


def files(path: Path, genes_in: str | None = None) -> list[Path]:
    """The matrix, and the lists that may belong to it."""
    matrix = find_matrix(path)
    cells, genes, _ = find_lists(matrix, genes_in)
    return [matrix, *cells, *genes]


def find_matrix(path: Path) -> Path:
    """The one matrix in a folder or just below it. Cell Ranger's filtered one is preferred."""
    if not path.is_dir():
        return path
    below = (
        matrix for depth in ("*/", "*/*/") for f in path.glob(depth) for matrix in _matrices(f)
    )
    found = _matrices(path) or sorted(below)
    plain = [matrix for matrix in found if matrix.name.startswith("matrix.mtx")]
    filtered = [matrix for matrix in plain if "filtered" in _words(matrix.relative_to(path))]
    for choice in (found, filtered, plain if _matrices(path) else []):
        if len(choice) == 1:
            return choice[0]
    held = [file.relative_to(path) for file in found or sorted(path.iterdir())]
    raise ValueError(
        "Expected one .mtx file; if there are several, name one, or name them all to join them. "
        f"The folder holds: {names.listed(held, 8) or 'nothing'}."
    )


def find_lists(
    matrix: Path, genes_in: str | None
) -> tuple[dict[Path, pd.DataFrame], dict[Path, pd.DataFrame], str]:
    """The lists of cells and of genes that fit the matrix, best first, and where its genes are."""
    shape = mminfo(matrix)[:2]
    lists = {file: _read_list(file) for file in _beside(matrix, max(shape))}
    kinds = {file: _kind(file, matrix, rows) for file, rows in lists.items()}

    def fitting(kind: str, length: int) -> dict[Path, pd.DataFrame]:
        # A list of unknown kind is a last resort, never a stand-in for a damaged one.
        wanted = kind if kind in kinds.values() else None
        tables = {f: _table(rows, length) for f, rows in lists.items() if kinds[f] == wanted}
        return {file: table for file, table in tables.items() if len(table) == length}

    readings = []
    for place, (n_genes, n_cells) in {"rows": shape, "columns": shape[::-1]}.items():
        cells, genes = fitting("cells", n_cells), fitting("genes", n_genes)
        if cells and genes and len(cells | genes) > 1:
            readings.append((cells, genes, place))
    if not readings:
        lengths = ", ".join(f"{file.name} has {len(rows):,}" for file, rows in lists.items())
        raise ValueError(
            f"Expected a list of barcodes and a list of genes beside {matrix.name}, which is "
            f"{shape[0]:,} × {shape[1]:,}. Of lines, {lengths or 'no file there has any'}."
        )
    cells, genes, _ = readings[0]
    if shape[0] == shape[1] and "barcodes.tsv" in next(iter(cells)).name:
        genes_in = genes_in or "rows"  # as Cell Ranger has them
    if len(readings) > 1 and not genes_in:
        raise ValueError(
            "The lists do not show whether the genes are the rows or the columns. Say which with "
            "--genes-in rows|columns, or genes_in= in Python."
        )
    return readings[-1] if genes_in == "columns" else readings[0]


def _matrices(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if MATRIX.fullmatch(file.name))


def _words(name: str | Path) -> Counter[str]:
    words = re.findall(r"[^\W_]+", str(name).lower())
    return Counter(word for word in words if word not in ("gz", "mtx", "tsv", "csv", "txt"))


def _hint(file: Path, matrix: Path) -> str | None:
    own = " ".join(_words(file.name) - _words(matrix.name))
    return next((word for word in WORDS if word in own), None)


def _beside(matrix: Path, length: int) -> list[Path]:
    """Small text files that are not named more like another matrix, the likeliest first."""

    def likeness(file: Path, other: Path) -> int:
        return (_words(file.name) & _words(other.name)).total()

    others = _matrices(matrix.parent)
    found = [
        file
        for file in sorted(matrix.parent.iterdir())
        if LIST.fullmatch(file.name)
        and file.stat().st_size < 2000 * length
        and all(likeness(file, matrix) >= likeness(file, other) for other in others)
    ]
    hinted = [file for file in found if _hint(file, matrix)]
    if len({WORDS[str(_hint(file, matrix))] for file in hinted}) == 2:
        found = hinted
    order = [*WORDS, None]
    return sorted(
        found, key=lambda f: (order.index(_hint(f, matrix)), -likeness(f, matrix), len(f.name))
    )


def _read_list(file: Path) -> list[text.Row]:
    with text.opened(file) as (handle, _):
        lines = [line for line in handle if line.strip()]
        body = lines[1:20] or lines
        marks = (mark for mark in ("\t", ",", '" "') if all(mark in line for line in body))
        return list(text.split(lines, next(marks, "\t").strip('"')))


def _kind(file: Path, matrix: Path, rows: list[text.Row]) -> str | None:
    """Whether a file lists cells or genes, from its name or else from the names in it."""
    if hint := _hint(file, matrix):
        return WORDS[hint]
    if rows[:1] and rows[0][:2] == ["cell", "cluster"]:
        return "labels"  # an earlier output
    entries = [field for row in rows for field in row[:2]]
    cells, genes = names.several(names.CELL, entries), names.several(names.GENE, entries)
    return None if cells == genes else "cells" if cells else "genes"


def _table(rows: list[text.Row], length: int) -> pd.DataFrame:
    """One line too many is a header, if it looks like one."""
    if len(rows) != length + 1 or not any(map(HEADING.fullmatch, rows[0])):
        table = _padded(rows)
        return table if table.empty else _renumbered(table)
    table = _padded(rows[1:])
    header = [""] * (table.shape[1] - len(rows[0])) + rows[0]  # R has none above its row names
    return names.without_row_numbers(table.set_axis(header[: table.shape[1]], axis=1))


def _padded(rows: list[text.Row]) -> pd.DataFrame:
    width = max(map(len, rows), default=0)
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows])


def _renumbered(table: pd.DataFrame) -> pd.DataFrame:
    table = names.without_row_numbers(table)
    return table.set_axis(range(table.shape[1]), axis=1)
