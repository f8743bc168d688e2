import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scclust import pl, tl, toys


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def test_a_graph_is_sorted_by_group_and_names_stay_text(ax):
    matrix = np.arange(9.0).reshape(3, 3)
    assert pl.graph(matrix, ["b", r"$\a$", "b"], ax=ax) is ax
    assert_array_equal(ax.images[0].get_array(), matrix[[1, 0, 2]][:, [1, 0, 2]])
    ax.figure.canvas.draw()


def test_a_history_draws_the_stored_values(cells, ax):
    tl.mvgsc(cells, n_clusters=4)
    pl.history(cells, "mvgsc", "objective", table="attribute_history", ax=ax)
    assert_allclose(ax.lines[0].get_ydata(), cells.uns["mvgsc"]["attribute_history"]["objective"])
    with pytest.raises(ValueError, match="attribute_history"):
        pl.history(cells, "mvgsc", "objective")


def test_evidence_marks_the_choice_and_agreement_counts_cells(cells, ax):
    tl.cluster(cells)
    assert "chosen: 3" in pl.evidence(cells, ax=ax).get_legend_handles_labels()[1]
    counts = [text.get_text() for text in pl.agreement(cells, "cell_type", "cluster").texts]
    assert list(filter(None, counts)) == ["40", "30", "20"]


def test_the_tree_forks_at_each_resolution_and_marks_the_current_level(ax):
    toy = toys.counts(400, 400, (4, 3, 2, 1), separation=1.2, family_size=2)
    tl.cluster(toy, n_clusters=3)
    pl.tree(toy, n_leaves=4, ax=ax)
    *forks, _, level = ax.lines
    resolutions = toy.uns["cluster"]["tree"]["resolution"].to_numpy()[::-1][:3]
    assert_allclose(sorted(fork.get_xdata()[1] for fork in forks), resolutions, atol=1e-9)
    assert resolutions[1] < level.get_xdata()[0] < resolutions[2]
    # The last fork lies right of the line, so its two leaves are halves of one cluster.
    last = max(forks, key=lambda fork: fork.get_xdata()[1])
    names = [ax.get_yticklabels()[int(row)].get_text() for row in last.get_ydata()[::3]]
    assert names[0].split()[0] == names[1].split()[0]


def test_a_tree_of_one_leaf_is_drawn(cells, ax):
    tl.cluster(cells, n_clusters=1)
    assert [leaf.get_text() for leaf in pl.tree(cells, n_leaves=1, ax=ax).get_yticklabels()] == [
        "0 (90)"
    ]
