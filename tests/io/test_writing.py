import signal

import anndata
import pytest

import scclust
from tests.io.forms import assert_same


@pytest.mark.parametrize("name", ["out.h5ad", "out.csv"])
def test_a_full_disk_leaves_the_earlier_file_and_no_draft(cells, tmp_path, name):
    resource = pytest.importorskip("resource")
    (out := tmp_path / name).write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OSError, match=f"Cannot write .*{name}: File too large"):
            scclust.write(cells, out, "cell_type")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert out.read_text() == "earlier" and list(tmp_path.iterdir()) == [out]


def test_an_object_on_disk_is_written_whole(cells, tmp_path):
    cells.layers["counts"] = cells.X
    cells.write_h5ad(tmp_path / "in.h5ad")
    scclust.write(scclust.read(tmp_path / "in.h5ad", backed=True), tmp_path / "out.h5ad")
    assert_same(found := anndata.read_h5ad(tmp_path / "out.h5ad"), cells)
    assert (found.layers["counts"] != cells.X).nnz == 0


def test_labels_that_look_like_formulas_stay_text(cells, tmp_path):
    cells.obs["mine"] = ["=1+1", "-1", None] * 30
    scclust.write(cells, tmp_path / "out.tsv", "mine")
    lines = (tmp_path / "out.tsv").read_text().splitlines()
    assert lines[1:4] == ["cell0\t'=1+1", "cell1\t-1", "cell2\t"]


def test_a_private_file_stays_private(cells, tmp_path):
    (out := tmp_path / "out.csv").touch(0o600)
    before = out.stat().st_mode
    scclust.write(cells, out, "cell_type")
    assert out.stat().st_mode == before and out.stat().st_size > 0


def test_the_only_result_is_written_without_naming_it(cells, tmp_path):
    with pytest.raises(ValueError, match="no column 'cluster'.*'cell_type'"):
        scclust.write(cells, tmp_path / "out.csv")
    scclust.tl.mvgsc(cells, n_clusters=3)
    scclust.write(cells, tmp_path / "out.csv")
    written = [line.split(",")[1] for line in (tmp_path / "out.csv").read_text().split()]
    assert written == ["cluster", *cells.obs["mvgsc"]]
    with pytest.raises(ValueError, match="no column 'mvsgc'.*'mvgsc'"):
        scclust.write(cells, tmp_path / "out.csv", "mvsgc")
