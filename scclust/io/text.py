"""Text tables, read one line at a time, so that a wide table costs no more than a tall one."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
from anndata import AnnData
from pandas.io.common import get_handle, infer_compression
from scipy.sparse import csr_matrix

from .. import memory
from . import names

HEAD_LINES = 100  # the layout is judged from these
CHECK_VALUES = 2_000_000  # the need for memory is projected each time that this many are read
NUMBER = re.compile(r"[+-]?([.,]?\d|\d[\d.,\s]*\d\.?|\d\.)([eE][+-]?\d+)?")
MISSING = re.compile(r"|n/?a|nan|null|[+-]?inf(inity)?", re.IGNORECASE)
GROUPED = r"[+-]?[1-9]\d{0,2}([%s]\d{3})+([%s]\d+)?"  # with marks for thousands and decimals

Row = list[str]


@dataclass
class Layout:
    """Where a table keeps what."""

    header: Row
    start: int  #: the number of rows above the first row of values
    labels: list[int]  #: the columns that name or describe a row; its name comes first
    values: list[int]  #: the columns of expression values


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[str], Callable[[], float]]]:
    """A file's lines, unpacked, and a function that tells what share of it has been read."""
    packing, size = infer_compression(path, "infer"), path.stat().st_size
    try:
        with (
            path.open("rb") as file,
            get_handle(file, "r", encoding="utf-8-sig", compression=packing) as text,
        ):
            yield text.handle, lambda: file.tell() / size
    except UnicodeError as error:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise ValueError(f"A quote is left open in {path.name}.") from error


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that hold anything, without the empty fields at their ends."""
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        while row and not row[-1].strip():
            row.pop()
        if row:
            yield row


def read(path: Path, genes_in: str | None, notes: list[str]) -> AnnData:
    """A table with genes in its rows or in its columns."""
    with opened(path) as (lines, progress):
        first_lines = list(islice(lines, HEAD_LINES // 5))
        if sum(map(len, first_lines)) < 500_000:  # very long lines are costly to hold
            first_lines += islice(lines, HEAD_LINES - len(first_lines))
        separator = max("\t;, ", key=lambda mark: _evidence_for(mark, first_lines))
        rows = split(chain(first_lines, lines), separator)
        head = [[field.strip() for field in row] for row in islice(rows, len(first_lines))]
        layout = _layout(head, notes)
        number = _number_reader(head[layout.start :], layout, separator)
        body = chain(head[layout.start :], rows)
        values, by_row = _read_rows(body, layout, number, progress, notes)

    by_column = pd.DataFrame({0: [layout.header[column] for column in layout.values]})
    _check_names(by_column[0], "line")
    _check_names(by_row.iloc[:, 0], "column")
    row_names = names.without_row_numbers(by_row).iloc[:, 0]
    genes_in = genes_in or names.genes_in(row_names.name, list(row_names), list(by_column[0]))
    cells, genes = by_row, by_column
    if genes_in == "rows":
        values, cells, genes = values.T.tocsr(), by_column, by_row
    odd = _unlike_cells(values)
    if odd.any():
        notes.append(f"skipped {names.listed(cells.iloc[odd, 0])}, whose values are not a cell's")
        values, cells = values[~odd], cells[~odd]
    return names.annotate(values, cells, genes)


def _is_number(field: str) -> bool:
    return bool(NUMBER.fullmatch(field))


def _is_text(field: str) -> bool:
    return not (NUMBER.fullmatch(field) or MISSING.fullmatch(field))


def _evidence_for(separator: str, lines: list[str]) -> tuple[int, float]:
    """How many lines it splits into equally many fields with numbers, and the share of numbers."""
    widths, shares = Counter({0: 0}), [0.0]
    for line in lines:
        fields = line.split(separator, 50)[:50]
        numbers = [_is_number(field.strip().strip('"')) for field in fields]
        if len(fields) > 1 and any(numbers):
            widths[line.count(separator)] += 1
            shares.append(sum(numbers) / len(numbers))
    return max(widths.values()), float(np.mean(shares))


def _layout(head: list[Row], notes: list[str]) -> Layout:
    numeric = [len(row) > 1 and any(map(_is_number, row)) for row in head]
    widths = Counter(len(row) for row, found in zip(head, numeric, strict=True) if found)
    if not widths:
        raise ValueError(
            "Expected names in the first line, then rows of numbers separated by commas, tabs, "
            "semicolons or spaces."
        )
    width = max(widths, key=lambda width: (widths[width], width))

    # The header is the first row that spans the table, or a row of text with more distinct names.
    full = [
        i for i, row in enumerate(head) if len(row) >= max(width - 1, 1) and row[0][:3] != "```"
    ]
    first_values = next((i for i in full[1:] if numeric[i]), len(head))
    at = max(
        (i for i in full if i == full[0] or not numeric[i]),
        key=lambda i: (min(len(set(head[i]) - {""}), width - 1), i < first_values, i),
    )
    header = [""] * (len(head[at]) < width) + head[at]  # R writes nothing above the row names
    start = at + 1
    while start < len(head) and not numeric[start] and any(map(_is_text, head[start][1:])):
        start += 1  # units, or a description of each column
    if start == len(head):
        raise ValueError("It has names but no values.")
    if skipped := head[:at] + head[at + 1 : start]:
        notes.append(f"skipped the lines {names.listed(' '.join(row[:4]) for row in skipped)}")

    labels, values = _sort_columns(header, head[start:])
    if extra := [header[column] for column in labels[1:]]:
        notes.append(f"took the columns {names.listed(extra, 8)} as annotation")
    return Layout(header, start, labels, values)


def _sort_columns(header: Row, rows: list[Row]) -> tuple[list[int], list[int]]:
    """The columns of names or annotation, and those of values. Empty ones are in neither."""
    labels, values = [], []
    for column, heading in enumerate(header):
        entries = (row[column] for row in rows if column < len(row) and row[column])
        sample = list(islice(entries, 5))
        if 2 * sum(map(_is_text, sample)) > len(sample) or names.ANNOTATION.fullmatch(heading):
            labels.append(column)
        elif heading or sample:
            values.append(column)
    first, last = min(labels + values), max(labels + values)
    headings = (names.GENE_HEADING, names.CELL_HEADING)
    named = [any(p.fullmatch(header[c]) for p in headings) for c in (first, last)]
    if first in values and last in labels and header[first] and named == [False, True]:
        labels = [last, *labels[:-1]]
    elif first in values:  # names may be numbers
        labels.insert(0, values.pop(0))
    if not values:
        raise ValueError("It has names but no values.")
    if not all(header[column] for column in values):
        raise ValueError("A column of values has no name in the first line.")
    return labels, values


def _number_reader(rows: list[Row], layout: Layout, separator: str) -> Callable[[Row], np.ndarray]:
    """Read 1,234.5 or 1.234,5, whichever the table uses. What is not a number becomes NaN."""
    entries = {row[c] for row in rows for c in layout.values[:200] if c < len(row)}
    ambiguous = re.compile(GROUPED % (".,", " "))  # 1.200 alone does not show which is meant
    marked = [e for e in entries if _is_number(e) and not ambiguous.fullmatch(e)]
    marks = Counter(mark for entry in marked for mark in re.findall(r"[.,]", entry)[-1:])
    decimal = marks.most_common(1)[0][0] if marks else "," if separator == ";" else "."
    thousands = "," if decimal == "." else "."
    grouped = re.compile(GROUPED % (thousands, decimal))

    @lru_cache(2**16)
    def number(entry: str) -> float:
        entry = re.sub(r"\s(?=\d{3})", "", entry.strip())
        if grouped.fullmatch(entry):
            if not marks and separator != "," and entry.count(thousands) == 1:
                return np.nan
            entry = entry.replace(thousands, "")
        try:
            return float(entry.replace(decimal, "."))
        except ValueError:
            return np.nan

    def numbers(fields: Row) -> np.ndarray:
        try:
            return np.fromiter(map(float if decimal == "." else number, fields), np.float32)
        except ValueError:
            return np.fromiter(map(number, fields), np.float32)

    return numbers


def _read_rows(
    rows: Iterable[Row],
    layout: Layout,
    numbers: Callable[[Row], np.ndarray],
    progress: Callable[[], float],
    notes: list[str],
) -> tuple[csr_matrix, pd.DataFrame]:
    """The values, of which only the non-zero ones are ever held, and each row's labels."""
    header, n_values = layout.header, len(layout.values)
    others = sorted(set(range(len(header))) - set(layout.values), reverse=True)
    blank = set(others) - set(layout.labels)
    data, indices, ends, skipped = array("f"), array("i"), [0], []
    labels: list[Row] = []
    for row in rows:
        remark = len(row) == 1 and row[0].startswith(("#", "!", "```"))
        row += [""] * (len(header) - len(row))
        label = [row[column].strip(" \t\xa0\0") for column in layout.labels]
        if remark or names.ANNOTATION.fullmatch(label[0]):
            skipped.append(row[0] if remark else label[0])
            continue
        if len(row) > len(header) or any(row[column].strip() for column in blank):
            raise ValueError(
                f"Its lines differ in length: row {label[0][:60]!r} has a value with no name above."
            )
        if not label[0]:
            raise ValueError(f"Row {len(labels) + 1} of the values has no name.")
        for column in others:
            del row[column]
        values = numbers(row)
        if not np.isfinite(values).all():
            column = int(np.isfinite(values).argmin())
            raise ValueError(_fault(label[0], header[layout.values[column]], row[column]))
        (found,) = values.nonzero()
        data.frombytes(values[found].tobytes())
        indices.frombytes(found.astype(np.int32).tobytes())
        ends.append(len(data))
        labels.append(label)
        if len(labels) * n_values % CHECK_VALUES < n_values and progress() > 0.01:
            # Eight bytes hold a value and its place, and turning the table round takes a copy.
            needed = 16 * len(data) / progress() - 8 * len(data)
            memory.require(needed, "Reading this table", "Use a machine with more memory.")
    if not labels:
        raise ValueError("It has names but no values.")
    if skipped:
        notes.append(f"skipped the rows {names.listed(skipped)}")
    parts = (np.asarray(data), np.asarray(indices), ends)
    described = pd.DataFrame(labels, columns=[header[column] for column in layout.labels])
    return csr_matrix(parts, shape=(len(labels), n_values)), described


def _fault(row: str, column: str, entry: str) -> str:
    place = f"Row {row[:60]!r}, column {column[:60]!r}"
    if "\n" in row + entry:
        return f"A quote is left open near row {row[:20]!r}."
    if re.fullmatch(GROUPED % (".,", " "), entry.strip()):
        return (
            f"{place} holds {entry!r}, which may mean thousands or decimals. Save the table "
            "without marks for thousands, and with a comma for decimals only between semicolons."
        )
    fault = f"holds {entry[:60]!r}" if entry.strip() else "is empty"
    return f"{place} {fault}. Every entry beside the names must be a finite number."


def _check_names(given: pd.Series, place: str) -> None:
    numbers = pd.to_numeric(given, errors="coerce")
    if numbers.notna().all() and (given.nunique() < 0.9 * len(given) or (numbers % 1).all()):
        raise ValueError(f"The first {place} holds values, where names are expected.")


def _unlike_cells(values: csr_matrix) -> np.ndarray:
    """Annotation under an unknown name, such as gene lengths or mean expression.

    It stands before or after the cells, and it alone has fractions, or it alone has a value for
    every gene that is seen at all.
    """
    n_cells, n_genes = values.shape
    edge = np.r_[0 : min(10, n_cells), max(n_cells - 10, 10) : n_cells]
    odd = np.full(n_cells, False)
    if n_cells < 10 or n_genes < 50:
        return odd
    seen = np.full(n_genes, False)
    seen[values.indices] = True
    detected = np.diff(values.indptr)
    complete = detected == seen.sum()
    fractional = np.array([(part % 1).any() for part in np.split(values.data, values.indptr[1:-1])])
    for sign in (fractional, complete & (detected[~complete].max(initial=0) < 0.9 * seen.sum())):
        if sign[edge].sum() == sign.sum() <= n_cells / 5:
            odd |= sign
    return odd
