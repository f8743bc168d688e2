import os
import signal

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse

import scclust
from scclust import cli, metrics
from tests.io.forms import write_10x


def run(*arguments):
    return cli.main(["cluster", *map(str, arguments)])


def labels(path):
    return pd.read_csv(path, dtype=str, na_filter=False)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(cells, tmp_path):
    cells.to_df().T.to_csv(tmp_path / "counts.csv.gz")
    return tmp_path / "counts.csv.gz"


@pytest.fixture
def two_days(cells, tmp_path):
    write_10x(tmp_path / "day1", cells[::2])
    write_10x(tmp_path / "day2", cells[1::2])
    return "day1", "day2"


def test_three_forms_of_the_same_cells_give_the_same_labels(cells, table, tmp_path):
    write_10x(tmp_path / "10x", cells, "GSM1_")
    cells.write_h5ad("cells.h5ad")
    written = set()
    for source in (table, "10x", "cells.h5ad"):
        assert run(source, "--out", "out.csv") == 0
        written.add((tmp_path / "out.csv").read_text())
    found = labels("out.csv")
    assert len(written) == 1 and list(found) == ["cell", "cluster"]
    assert metrics.ari(cells.obs["cell_type"], found["cluster"]) == 1


@pytest.mark.parametrize("name", ["mvgsc", "scvgatae"])
def test_the_papers_methods(cells, table, name):
    assert run(table, "--out", "out.h5ad", "--method", name) == 0
    found = anndata.read_h5ad("out.h5ad")
    assert (found.X != cells.X).nnz == 0
    assert metrics.ari(cells.obs["cell_type"], found.obs[name]) == 1


@pytest.mark.parametrize(
    ("option", "keyword", "value"),
    [
        ("--clusters", "n_clusters", 2),
        ("--seed", "random_state", 4),
        ("--scale", "scale", "normalised"),
        ("--layer", "layer", "twice"),
        ("--use-rep", "use_rep", "X_mine"),
        ("--max-cells", "max_cells", 60),
        ("--resolution", "resolution", 0.7),
        ("--batch", "batch_key", "donor"),
    ],
)
def test_each_option_reaches_the_method(cells, option, keyword, value):
    cells.layers["twice"], cells.obsm["X_mine"] = 2 * cells.X, cells.X[:, :9].toarray()
    cells.obs["donor"] = ["a", "b"] * 45
    cells.write_h5ad("in.h5ad")
    assert run("in.h5ad", "--out", "out.h5ad", option, value) == 0
    assert anndata.read_h5ad("out.h5ad").uns["cluster"]["settings"][keyword] == value


def test_genes_in_settles_an_unclear_table(cells):
    cells.to_df().rename(index=lambda n: f"s{n[4:]}", columns=lambda n: f"t{n[4:]}").to_csv(
        "in.csv"
    )
    assert run("in.csv", "--out", "out.csv") == 1
    assert run("in.csv", "--out", "out.csv", "--genes-in", "columns") == 0
    assert len(labels("out.csv")) == 90


def test_annotation_settles_an_unclear_column(cells):
    cells.to_df().assign(stress=np.linspace(-1, 1, 90)).to_csv("in.csv")
    assert run("in.csv", "--out", "out.csv") == 1
    assert run("in.csv", "--out", "out.csv", "--annotation", "stress") == 0
    assert metrics.ari(cells.obs["cell_type"], labels("out.csv")["cluster"]) == 1


def test_scale_reaches_the_joining_of_files(cells):
    cells[::2].to_df().to_csv("whole.csv")
    (cells[1::2].to_df() * 1.01).to_csv("estimated.csv")
    assert run("whole.csv", "estimated.csv", "--out", "out.csv") == 1
    assert run("whole.csv", "estimated.csv", "--out", "out.csv", "--scale", "counts") == 0


def test_several_files_are_batches_unless_correction_is_off(two_days):
    for options, correct in (
        ([], True),
        (["--no-correction"], False),
        (["--always-correct"], "always"),
    ):
        assert run(*two_days, "--out", "out.h5ad", *options) == 0
        settings = anndata.read_h5ad("out.h5ad").uns["cluster"]["settings"]
        assert (settings["batch_key"], settings["correct"]) == ("file", correct)
    assert run(*two_days, "--out", "out.csv") == 0
    assert list(labels("out.csv")["file"]) == ["day1"] * 45 + ["day2"] * 45


def test_flagged_cells_are_left_out_only_on_request(table, monkeypatch):
    def flag(adata, **_):
        adata.obs["damaged"], adata.obs["doublet"] = np.arange(90) == 3, np.arange(90) == 50

    monkeypatch.setattr(scclust.pp, "quality", flag)
    for options, expected in (([], []), (["--skip-flagged"], ["cell3", "cell50"])):
        assert run(table, "--out", "out.csv", *options) == 0
        assert list(labels("out.csv").query("cluster == ''")["cell"]) == expected


def test_labels_edited_by_hand_survive(table):
    assert run(table, "--out", "first.h5ad") == 0
    edited = anndata.read_h5ad("first.h5ad")
    edited.obs["cluster"] = edited.obs["cluster"].astype(str).replace("2", "1")
    edited.write_h5ad("edited.h5ad")
    assert run("edited.h5ad", "--out", "second.h5ad") == 0
    kept = anndata.read_h5ad("second.h5ad").obs["cluster_original"]
    assert list(kept) == list(edited.obs["cluster"])


def test_for_a_table_of_labels_the_matrices_stay_on_disk(cells, monkeypatch):
    cells.layers["counts"] = cells.X
    cells.write_h5ad("in.h5ad")
    seen = []
    monkeypatch.setattr(scclust, "write", lambda adata, *_: seen.append(adata), raising=False)
    assert run("in.h5ad", "--out", "out.csv", "--layer", "counts") == 0
    assert seen[0].isbacked and not issparse(seen[0].layers["counts"])


@pytest.mark.filterwarnings("ignore:.*not unique")
def test_cell_names_stay_text_and_repeats_keep_their_own_labels(cells):
    names = ["001", "NA", "1e5", "=1+1", *cells.obs_names[4:-1], "001"]
    cells.to_df().set_axis(names).to_csv("in.csv")
    assert run("in.csv", "--out", "out.csv") == 0
    found = labels("out.csv")
    assert list(found["cell"]) == [name.replace("=", "'=") for name in names]
    assert list(found["cluster"].iloc[[0, -1]]) == ["0", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out counts.csv.gz", "is the input"),
        ("--out no/out.csv", "Cannot write"),
        ("--out out.xlsx", "ends in"),
        ("--out out.csv --report no/report.html", "Cannot write"),
        ("--out out.csv --resolution -1", "resolution must be"),
        ("--out out.csv --resolution 2 --method mvgsc", "not for mvgsc"),
    ],
)
def test_bad_options_are_refused_before_any_work(table, options, message, capsys):
    before = table.read_bytes()
    assert run(table, *options.split()) == 1
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out and table.read_bytes() == before


def test_a_mistyped_batch_is_named(table, capsys):
    assert run(table, "--out", "out.csv", "--batch", "donr", "--no-correction") == 1
    assert "'donr'" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_stop_signal_leaves_the_earlier_output_and_no_draft(table, tmp_path, capsys, monkeypatch):
    def stopped(_, draft):
        draft.write_text("half")
        signal.raise_signal(signal.SIGTERM)

    (out := tmp_path / "out.h5ad").write_text("earlier")
    monkeypatch.setattr(anndata.AnnData, "write_h5ad", stopped)
    assert run(table, "--out", out) == 130
    assert capsys.readouterr().err.count("\n") == 1
    assert out.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_the_labels_are_saved_even_if_the_report_fails(table, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr(scclust.report, "build", fail)
    assert run(table, "--out", "out.csv", "--report", "report.html") == 1
    assert len(labels("out.csv")) == 90
