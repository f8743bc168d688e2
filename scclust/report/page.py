"""A report's contents, and the page that shows them."""

import base64
import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from .. import keywords, pp, storage, tl
from ..io import reading, writing
from . import checks, figures, layout
from .subject import Subject, find

MARKER_COLUMNS = ["cluster", "gene", "symbol"]


@dataclass
class Report:
    """What :func:`build` found.

    Attributes
    ----------
    clusters
        One row for each cluster: its size, stability, subclusters, flags and largest batch.
    findings
        For each cluster, sentences that say the same, each with whether it is a warning.
    markers
        The table of :func:`scclust.tl.markers`.
    cells
        Each cell's label, confidence, UMAP coordinates and flags.
    figures
        ``"clusters"`` and ``"quality"``; and ``"batches"``, ``"tree"`` and ``"markers"`` where
        the data have them.
    """

    clusters: pd.DataFrame
    findings: dict[str, list[tuple[bool, str]]]
    markers: pd.DataFrame
    cells: pd.DataFrame
    figures: dict[str, Figure]
    _facts: dict[str, Any]

    def html(self) -> str:
        """The page, with its images and tables inside it."""
        labelled = self.cells.dropna(subset="cluster").rename(columns={"cell": "Barcode"})
        tables = {
            "labels.csv": self.cells,
            "markers.csv": self.markers,
            "loupe_clusters.csv": labelled[["Barcode", "cluster"]],
            "loupe_umap.csv": labelled[["Barcode", "UMAP_1", "UMAP_2"]].dropna(),
            "genes_left_out.csv": self._facts["genes_left_out"],
        }
        source = Path(__file__).with_name("page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
        return template.render(
            report=self,
            images={name: figures.as_address(figure) for name, figure in self.figures.items()},
            downloads={name: _as_address(table) for name, table in tables.items() if len(table)},
            colours=figures.PALETTE,
            checks=checks,
            version=version("scclust"),
            **self._facts,
        )

    def write(self, path: str | os.PathLike) -> None:
        """Save the page. An earlier file is replaced only once the new one is whole."""
        writing.check_output(path, endings=[".html"])
        with writing.replacing(path) as draft:
            draft.write_text(self.html(), "utf-8")


def build(
    adata: AnnData,
    key: str = "cluster",
    *,
    batch_key: str | None = None,
    layer: str | None = None,
    scale: str = "auto",
    random_state: int = 0,
    verbose: bool = True,
) -> Report:
    """Describe and test the labels in ``obs[key]``, which may be your own and never change.

    If ``adata`` lacks them, it gains ``obsm["X_umap"]`` and the fields of
    :func:`scclust.pp.quality`. The tests cluster private copies of the cells.

    Parameters
    ----------
    adata
        Cells × genes, with labels.
    key
        The column of labels.
    batch_key, layer, scale
        As for :func:`scclust.tl.cluster`. By default, those of the result stored in ``adata``.
    random_state
        The seed.
    verbose
        Print what is being done.

    Examples
    --------
    >>> import scclust
    >>> blood = scclust.toys.blood()[:60].copy()
    >>> report = scclust.report.build(blood, "cell_type", verbose=False)
    >>> int(report.clusters["cells"].sum()), report.html().startswith("<!doctype html>")
    (60, True)
    """
    keywords.check(batch_key=batch_key, layer=layer, scale=scale, random_state=random_state)
    subject = find(storage.writable(adata, False), key, batch_key, layer, scale, random_state)
    say = print if verbose else lambda *_, **__: None
    if not {"empty", "damaged", "doublet", *figures.MEASURES} <= set(adata.obs) or (
        "not_measured" not in adata.uns.get("quality", {})
    ):
        counts = subject.layer if subject.cells.scale == "counts" else None
        options: dict[str, Any] = {"random_state": random_state, "verbose": verbose}
        pp.quality(adata, batch_key=subject.batch_key, layer=counts, **options)

    say("Testing each cluster", flush=True)
    clusters = checks.summarise(subject)
    measured = "damaged" not in adata.uns["quality"]["not_measured"]
    findings = {
        str(name): checks.findings(row, len(clusters) == 1, measured)
        for name, row in clusters.iterrows()
    }
    markers = pd.DataFrame(columns=MARKER_COLUMNS)
    if subject.cells.scale != "embedding":
        markers = tl.markers(adata, key, layer=subject.layer, scale=subject.cells.scale)
        markers["cluster"] = markers["cluster"].astype(str)

    say("Drawing the cells", flush=True)
    index, points = layout.embedding(subject)
    own_umap = layout.add_umap(subject, index, points)
    confidence = layout.confidence(subject, index, points)
    drawn = figures.draw(subject, index, points, confidence, markers)
    facts = _facts(subject) | {"own_umap": own_umap}
    return Report(clusters, findings, markers, _cell_table(subject, confidence), drawn, facts)


def _cell_table(subject: Subject, confidence: np.ndarray) -> pd.DataFrame:
    adata = subject.adata
    table = writing.label_table(adata, subject.key).assign(confidence=confidence)
    table[["UMAP_1", "UMAP_2"]] = np.asarray(adata.obsm["X_umap"])[:, :2]
    if subject.batches is not None and subject.batch_key != "file":
        table["batch"] = subject.batches
    for name in ("empty", "damaged", "doublet"):
        if name not in adata.uns["quality"]["not_measured"] or adata.obs[name].any():
            table[name] = adata.obs[name].to_numpy()
    return table


def _facts(subject: Subject) -> dict[str, Any]:
    """Where the cells came from, how they were clustered, and which have no label."""
    adata, unlabelled = subject.adata, subject.labels.codes < 0
    why = np.select(
        [adata.obs[name].to_numpy(bool) for name in ("empty", "damaged", "doublet")],
        ["empty droplets", "flagged as damaged", "flagged as doublets"],
        "other reasons: left out by choice, or with too little expression to place",
    )
    record = adata.uns.get(reading.RECORD, {})
    return {
        "subject": subject,
        "files": record.get("files", pd.DataFrame()).to_dict("records"),
        "genes_left_out": record.get("genes_left_out", pd.DataFrame()),
        "left_out": pd.Series(why[unlabelled]).value_counts().to_dict(),
        "flagged": adata.obs.loc[~unlabelled, ["damaged", "doublet"]].sum().to_dict(),
        "not_measured": adata.uns["quality"]["not_measured"],
        "own_tree": figures.has_own_tree(subject),
    }


def _as_address(table: pd.DataFrame) -> str:
    text = writing.as_text(table).to_csv(index=False, float_format="%.5g")
    return "data:text/csv;charset=utf-8;base64," + base64.b64encode(text.encode()).decode()
