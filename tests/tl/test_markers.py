import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import AnnData

import scclust
from scclust.maths import contrasts
from scclust.tl import markers


def test_a_case_worked_by_hand():
    values = np.array([[2, 0], [4, 1], [0, 3], [2, 3], [9, 0]])
    adata = AnnData(values, {"cluster": ["T", "T", "B", "B", None]}, {"symbol": ["CD3D", None]})
    table = markers(adata, scale="log").set_index("cluster")
    assert table[["gene", "symbol"]].to_numpy().tolist() == [["1", "1"], ["0", "CD3D"]]
    seurat = np.log2((np.expm1(2) + np.expm1(4) + 1) / (np.expm1(2) + 1))
    assert list(table.loc["T", contrasts.STATISTICS]) == pytest.approx([1.8, 2, 2, seurat, 1, 0.5])
    assert table.loc["B", "cohens_d"] == pytest.approx(2.5 / np.sqrt(0.125))


def test_a_gene_that_is_switched_on_beats_one_that_all_cells_express():
    rng, inside = np.random.default_rng(0), np.arange(400) < 200
    ribosomal = rng.normal(4 + inside, 0.5)
    specific = 1.5 * (rng.random(400) < np.where(inside, 0.6, 0.05))
    adata = AnnData(np.c_[ribosomal, specific], {"cluster": inside})
    table = markers(adata).query("cluster")
    assert list(table["gene"]) == ["1", "0"] and table["cohens_d"].is_monotonic_increasing


def test_merged_labels_agree_with_a_dense_calculation(cells):
    cells.obs["mine"] = cells.obs["cell_type"].where(cells.obs["cell_type"] != "B", "A")
    table = markers(cells, "mine")
    assert list(table["cluster"].unique()) == ["A", "C"]  # B is a category with no cell left
    sc.pp.normalize_total(cells, target_sum=1e4)
    values, merged = np.log1p(cells.to_df()), cells.obs["cell_type"] != "C"
    found = table.query("cluster == 'A'").set_index("gene")
    difference = values[merged].mean() - values[~merged].mean()
    assert np.allclose(found["log_fold_change"], difference[found.index], atol=1e-4)
    assert np.allclose(found["share_outside"], (values[~merged] > 0).mean()[found.index])


def test_blocks_from_disk_give_the_same_table(cells, tmp_path, monkeypatch):
    whole = markers(cells, "cell_type", n_genes=None)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.setattr(contrasts, "BLOCK_CELLS", 7)
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    pd.testing.assert_frame_equal(markers(backed, "cell_type", n_genes=None), whole)


def test_scaled_values_have_no_shares(cells):
    cells.layers["scaled"] = cells.X.log1p().toarray() - 1
    table = markers(cells, "cell_type", layer="scaled")
    assert table["share_inside"].isna().all() and (table["score"] > 0).all()
    assert set(table["cluster"]) == set("ABC")


def test_one_cluster_has_no_markers(cells):
    cells.obs["cluster"] = "all"
    assert markers(cells).empty and list(markers(cells)) == list(markers(cells, "cell_type"))


@pytest.mark.parametrize(
    ("name", "value"),
    [("key", "nowhere"), ("n_genes", 0), ("against", "Z"), ("modalities", ["protein"])],
)
def test_a_bad_keyword_is_named(cells, name, value):
    with pytest.raises(ValueError, match=name):
        markers(cells, **{"key": "cell_type", name: value})


def test_a_short_list_is_the_head_of_the_whole_one(cells):
    heads = markers(cells, "cell_type", n_genes=None).groupby("cluster").head(4)
    assert list(markers(cells, "cell_type", n_genes=4)["gene"]) == list(heads["gene"])


@pytest.mark.parametrize(("against", "kept"), [("B", "AB"), (["B", "C"], "ABC")])
def test_against_some_clusters_is_against_the_rest_of_a_subset(cells, against, kept):
    found = markers(cells, "cell_type", against=against)
    assert "B" not in set(found["cluster"])
    alone = markers(cells[cells.obs["cell_type"].isin(list(kept))], "cell_type")
    pd.testing.assert_frame_equal(found[:25], alone[:25])


def test_against_takes_a_number_for_a_name(cells):
    cells.obs["cluster"] = cells.obs["cell_type"].cat.codes.astype(str)
    assert set(markers(cells, against=0)["cluster"]) == {"1", "2"}


def test_proteins_follow_the_genes_and_untagged_cells_are_left_out(cells):
    kind = cells.obs["cell_type"]
    tags = pd.DataFrame({"CD4": 9 + 90 * (kind == "A"), "CD8": 9 + 90 * (kind == "B")})
    cells.obsm["protein"] = tags.where(kind != "C")
    assert set(markers(cells, "cell_type")["modality"]) == {"rna"}
    table = markers(cells, "cell_type", n_genes=1, modalities=["protein"])
    assert list(table["modality"]) == ["rna", "protein", "rna", "protein", "rna"]
    proteins = table.query("modality == 'protein'")
    assert list(proteins["gene"]) == ["CD4", "CD8"]
    assert np.allclose(proteins["log_fold_change"], np.log(10))


def test_proteins_are_listed_if_the_result_used_them(cells):
    scclust.tl.cluster(cells, verbose=False)
    cells.obsm["protein"] = cells.to_df().iloc[:, :20]
    cells.uns["cluster"]["settings"]["modalities"] = np.array(["atac", "protein"])
    assert set(markers(cells)["modality"]) == {"rna", "protein"}


def test_hormones_that_every_droplet_holds_mark_their_cells(needs_data):
    pancreas = needs_data(scclust.datasets.load, "pancreas")
    for _, members in pancreas.obs.groupby("batch", observed=True):
        best = markers(pancreas[members.index], "cell_type", n_genes=1).set_index("cluster")
        assert list(best.loc[["alpha", "beta", "delta"], "gene"]) == ["GCG", "INS", "SST"]


def test_t_cells_get_no_ribosomal_genes(needs_data):
    table = markers(needs_data(scclust.datasets.load, "pbmc3k"), "cell_type", n_genes=10)
    assert not table["gene"].str.match(r"RP[LS]\d").any()
