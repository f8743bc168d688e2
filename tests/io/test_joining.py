import pytest
from numpy.testing import assert_array_equal

import scclust
from scclust.io import batch_column
from tests.io.forms import assert_same, write_10x


@pytest.fixture
def join(tmp_path):
    def join(first, second):
        first.copy().write_h5ad(tmp_path / "a.h5ad")
        second.copy().write_h5ad(tmp_path / "b.h5ad")
        return scclust.read([tmp_path / "a.h5ad", tmp_path / "b.h5ad"])

    return join


def test_genes_are_matched_by_identifier_whatever_their_order_version_or_symbol(cells, join):
    cells.var["gene_ids"] = [f"ENSG{number:011}" for number in range(300)]
    second = cells[40:, ::-1].copy()
    second.var_names = list(second.var.pop("gene_ids") + ".7")
    assert_same(joined := join(cells[:40], second), cells)
    assert list(joined.obs["file"]) == ["a.h5ad"] * 40 + ["b.h5ad"] * 50
    assert batch_column(joined, None) == "file"


def test_a_gene_that_one_file_lacks_is_reported_and_left_out(cells, join, capsys):
    joined = join(cells[:40, 2:], cells[40:, :-1])
    assert_same(joined, cells[:, 2:-1])
    lacking = joined.uns["scclust_files"]["genes_left_out"].set_index("gene")["missing_from"]
    assert lacking.to_dict() == {"gene0": "a.h5ad", "gene1": "a.h5ad", "gene299": "b.h5ad"}
    assert "Left out 3 genes" in capsys.readouterr().out


def test_layers_raw_and_the_users_columns_survive(cells, join, tmp_path):
    cells.raw, cells.layers["twice"] = cells.copy(), 2 * cells.X
    first = cells[:40].copy()
    first.obs["file"], first.obs["good"] = "mine", True
    joined = join(first, cells[40:, ::-1])
    scclust.write(joined, tmp_path / "out.h5ad")
    assert_array_equal(joined.layers["twice"].toarray(), 2 * cells.X.toarray())
    assert_array_equal(joined.raw.X.toarray(), cells.X.toarray())
    assert (joined.obs["file_original"] == "mine").sum() == joined.obs["good"].count() == 40


def test_recurring_barcodes_keep_their_own_values_and_names(cells, tmp_path):
    second = cells[45:].copy()
    second.obs_names = cells.obs_names[:45]
    write_10x(tmp_path / "day1" / "outs", cells[:45])
    write_10x(tmp_path / "day2" / "outs", second)
    joined = scclust.read([tmp_path / "day1" / "outs", tmp_path / "day2" / "outs"])
    assert joined.obs_names.is_unique and (joined.X != cells.X).nnz == 0
    scclust.write(joined, tmp_path / "out.csv", "file")
    assert (tmp_path / "out.csv").read_text().split()[46] == "cell0,day2,day2"


def test_files_that_do_not_belong_together_are_refused(cells, join, capsys):
    other = cells.copy()
    other.X = other.X.log1p()
    with pytest.raises(ValueError, match="a.h5ad has counts, b.h5ad has log"):
        batch_column(joined := join(cells, other), None)
    assert "--scale" in capsys.readouterr().out
    assert batch_column(joined, None, scale="counts") == "file"
    other.var_names = other.var_names.str.upper()
    with pytest.raises(ValueError, match="share only 0 genes"):
        join(cells, other)


@pytest.mark.parametrize("column", ["feature_name", "gene_symbols", "Symbol"])
def test_symbols_are_found_wherever_a_file_keeps_them(cells, join, column):
    second = cells[40:, ::-1].copy()
    second.var[column] = second.var_names
    second.var_names = [f"ENSG{number:011}" for number in range(300)]
    assert_same(join(cells[:40], second), cells)


def test_embeddings_become_one_space_only_on_request(cells, join, capsys):
    cells.obsm["X_pca"] = cells.X[:, :2].toarray()
    joined = join(cells[:40], cells[40:])
    with pytest.raises(ValueError, match="X_pca_by_file"):
        scclust.tl.cluster(joined, use_rep="X_pca")
    assert_array_equal(joined.obsm["X_pca_by_file"], cells.obsm["X_pca"])
    assert "only if one model" in capsys.readouterr().out


def test_joined_results_offer_their_embedding_and_none_of_their_bookkeeping(cells, join):
    scclust.tl.cluster(cells)
    cells.obsm["my_fragments"] = cells.obsm["cluster_fragments"]
    assert set(join(cells[:40], cells[40:]).obsm) == {"X_cluster_by_file", "my_fragments_by_file"}
