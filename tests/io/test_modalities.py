"""Antibodies and peaks are kept beside the genes, whatever the format."""

import mudata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import scclust
from tests.io.forms import assert_same, write_h5, write_market

KINDS = ["Antibody Capture"] * 5 + ["Gene Expression"] * 275 + ["Peaks"] * 20
TAGS, GENES, PEAKS = slice(5), slice(5, 280), slice(280, 300)


def write_h5mu(path, **parts):
    with mudata.set_options(pull_on_update=False):
        whole = mudata.MuData({name: part.copy() for name, part in parts.items()})
        whole.obs["donor"] = "of " + whole.obs_names
        whole.write(path)
    return path


@pytest.fixture
def marked(cells):
    cells.var["feature_types"] = KINDS
    return cells


@pytest.mark.parametrize("form", ["folder", "h5", "h5ad", "backed", "h5mu"])
def test_every_format_gives_the_same_modalities_and_labels(marked, tmp_path, form, capsys):
    path = tmp_path / {"folder": "folder", "backed": "cells.h5ad"}.get(form, f"cells.{form}")
    if form == "folder":
        features = [f"ID{g}\tgene{g}\t{kind}" for g, kind in enumerate(KINDS)]
        lists = {"barcodes.tsv": marked.obs_names, "features.tsv": features}
        write_market(path, "matrix.mtx", marked.X.T, lists)
    elif form == "h5":
        lists = {"name": marked.var_names, "id": marked.var_names, "feature_type": KINDS}
        write_h5(path, "matrix", marked, {f"features/{n}": words for n, words in lists.items()})
    elif form == "h5mu":
        write_h5mu(path, prot=marked[:, TAGS], rna=marked[:, GENES], atac=marked[::-1, PEAKS])
    else:
        marked.write_h5ad(path)

    found, printed = scclust.read(path, backed=form == "backed"), capsys.readouterr().out
    assert (
        "275 genes" in printed and "--modality protein" in printed and "--modality atac" in printed
    )
    pd.testing.assert_frame_equal(found.obsm["protein"], marked[:, TAGS].to_df())
    assert (found.obsm["atac"] != marked.X[:, PEAKS]).nnz == 0
    assert list(found.uns["atac_names"]) == list(marked.var_names[PEAKS])
    genes = marked[:, GENES].copy()
    if form != "backed":
        assert_same(found, genes)
    for adata in (found, genes):
        scclust.tl.cluster(adata)
    assert_array_equal(found.obsm["X_cluster"], genes.obsm["X_cluster"])
    scclust.write(found, tmp_path / "out.h5ad")
    assert scclust.read(tmp_path / "out.h5ad").obsm["protein"].equals(found.obsm["protein"])
    assert "--modality protein" in capsys.readouterr().out


def test_counts_are_preferred_and_nothing_of_the_users_is_lost(marked, tmp_path):
    marked.var["feature_types"] = [kind.replace("Peaks", "CRISPR Guide") for kind in KINDS]
    counts = marked.layers["counts"] = marked.X
    marked.X, marked.obsm["protein"] = counts.log1p(), np.ones((90, 2))
    marked.write_h5ad(tmp_path / "cells.h5ad")
    found = scclust.read(tmp_path / "cells.h5ad").obsm
    assert_array_equal(found["protein"], np.ones((90, 2)))
    assert_array_equal(found["antibody_capture_features"], counts[:, TAGS].toarray())
    assert (found["crispr_guide_features"] != counts[:, PEAKS]).nnz == 0


def test_modalities_whose_cells_differ_lose_no_cell(cells, tmp_path, capsys):
    cells.obsm["X_mine"] = cells.X[:, :2].toarray()
    path = write_h5mu(tmp_path / "cells.h5mu", adt=cells[:2:-1, TAGS], rna=cells[:-4, GENES])
    found = scclust.read(path)
    assert list(found.obs_names[:86]) == list(cells.obs_names[:86])
    assert list(found.obs["donor"]) == list("of " + found.obs_names)
    found = found[cells.obs_names].copy()
    assert_same(found[:86], cells[:86, GENES])
    assert_array_equal(found.obsm["X_mine"][:86], cells.obsm["X_mine"][:86])
    assert_array_equal(found.obsm["protein"][3:], cells[3:, TAGS].to_df())
    assert not found.obsm["protein"][:3].any(axis=None)
    printed = capsys.readouterr().out
    assert (
        "3 cells are missing from 'adt'" in printed and "4 cells are missing from 'rna'" in printed
    )
    scclust.tl.cluster(found)
    assert list(found.obs["cluster"].isna()) == [False] * 86 + [True] * 4
    scclust.write(found, tmp_path / "out.h5ad")


def test_an_h5mu_file_without_genes_is_refused(cells, tmp_path):
    with pytest.raises(ValueError, match="named 'rna'.*'prot'"):
        scclust.read(write_h5mu(tmp_path / "cells.h5mu", prot=cells[:, TAGS]))


@pytest.mark.parametrize("same_peaks", [True, False])
def test_joining_keeps_shared_tags_and_equal_peaks(marked, tmp_path, same_peaks, capsys):
    second = marked[45:, [4, 3, 2, 1, *range(5, 300)]].copy()
    second.obs_names = marked.obs_names[:45]
    if not same_peaks:
        second.var_names = [*second.var_names[:-1], "another"]
    marked[:45].copy().write_h5ad(tmp_path / "a.h5ad")
    second.write_h5ad(tmp_path / "b.h5ad")
    joined = scclust.read([tmp_path / "a.h5ad", tmp_path / "b.h5ad"])
    expected = marked[:, 1:5].to_df().set_axis(joined.obs_names)
    pd.testing.assert_frame_equal(joined.obsm["protein"], expected)
    printed = capsys.readouterr().out
    assert "some lack: 'gene0'" in printed
    assert ("atac" in joined.obsm) == same_peaks == ("Left out obsm['atac']" not in printed)
    if same_peaks:
        assert (joined.obsm["atac"] != marked.X[:, PEAKS]).nnz == 0
        assert list(joined.uns["atac_names"]) == list(marked.var_names[PEAKS])
    scclust.write(joined, tmp_path / "out.h5ad")


def test_tags_in_raw_are_not_counted_after_a_join(marked, tmp_path):
    marked.raw = marked.copy()
    for name, part in {"a": marked[:45], "b": marked[45:]}.items():
        part.copy().write_h5ad(tmp_path / f"{name}.h5ad")
    joined = scclust.read([tmp_path / "a.h5ad", tmp_path / "b.h5ad"])
    scclust.pp.quality(joined, layer="raw")
    assert_array_equal(joined.obs["total_counts"], np.ravel(marked.X[:, GENES].sum(axis=1)))


def test_a_gene_with_no_type_or_with_a_types_name_is_a_gene(marked, tmp_path):
    marked.var.insert(0, "symbol", ["GEX", *marked.var_names[1:]])
    marked.var.loc["gene9", "feature_types"] = None
    marked.write_h5ad(tmp_path / "cells.h5ad")
    assert_same(scclust.read(tmp_path / "cells.h5ad"), marked[:, GENES])


def test_tags_with_a_slash_in_their_names_can_be_saved(marked, tmp_path):
    marked.var_names = ["TCR", "TCR/ab", "TCR_ab", *marked.var_names[3:]]
    marked.write_h5ad(tmp_path / "cells.h5ad")
    scclust.write(scclust.read(tmp_path / "cells.h5ad"), tmp_path / "out.h5ad")
    tags = scclust.read(tmp_path / "out.h5ad").obsm["protein"]
    assert list(tags)[:3] == ["TCR", "TCR_ab", "TCR_ab-1"]
    assert_array_equal(tags, marked.X[:, TAGS].toarray())


def test_a_cell_with_no_rna_needs_no_batch(cells, tmp_path):
    cells.obs["run"] = ["a", "b"] * 45
    path = write_h5mu(tmp_path / "cells.h5mu", adt=cells[:, TAGS], rna=cells[:-4, GENES])
    found = scclust.read(path)
    scclust.tl.cluster(found, batch_key="run", modalities=["protein"])
    assert list(found.obs["cluster"].isna()) == [False] * 86 + [True] * 4
