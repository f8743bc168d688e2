import base64

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from bs4 import BeautifulSoup
from matplotlib.colors import to_hex
from matplotlib.legend import Legend

from scclust import teaching


def draw(_):
    return plt.figure(figsize=(1, 1))


def test_style_gives_figures_an_opaque_ground_and_the_safe_palette():
    with plt.style.context("dark_background"):
        teaching.style()
        assert to_hex(plt.rcParams["figure.facecolor"], keep_alpha=True) == "#ffffffff"
        assert [to_hex(f"C{n}").upper() for n in range(11)] == teaching.PALETTE[:11]


def test_no_two_methods_share_a_colour():
    assert len({to_hex(colour) for colour in teaching.COLORS.values()}) == len(teaching.COLORS)


def colours_by_group(groups, **options):
    ax = plt.figure(figsize=(6.4, 3.4), layout="constrained").subplots()
    teaching.scatter(ax, np.random.default_rng(0).random((len(groups), 2)), groups, **options)
    plt.close(ax.figure)
    return ax, {dots.get_label(): to_hex(dots.get_facecolor()[0]) for dots in ax.collections}


@pytest.mark.parametrize("legend", [True, "below"])
def test_sixty_groups_get_sixty_colours_and_a_legend_clear_of_the_cells(legend):
    ax, colours = colours_by_group(np.arange(60), legend=legend)
    assert len(set(colours.values())) == 60
    (key,) = ax.figure.findobj(Legend)
    assert [to_hex(dot.get_color()) for dot in key.legend_handles] == list(colours.values())
    ax.figure.draw_without_rendering()
    assert not key.get_window_extent().overlaps(ax.bbox)
    assert all(ax.figure.bbox.contains(*corner) for corner in key.get_window_extent().corners())


def test_a_category_keeps_its_colour_among_fewer_cells():
    types = pd.Categorical(["B", "NK", "T"])
    assert colours_by_group(types[2:])[1] == {"T": colours_by_group(types)[1]["T"]}


def test_a_fingerprint_forgives_rounding_and_nothing_more():
    assert teaching.fingerprint([0.1 + 0.2, -0.001]) == teaching.fingerprint(np.array([0.3, 0]))
    assert teaching.fingerprint(3) != teaching.fingerprint(4)


def test_slider_holds_every_frame_and_leaves_no_figure_open():
    before = plt.get_fignums()
    bundle = teaching.slider(draw, np.array([0.1 + 0.2, 2.0]), label="t", alt="a").bundle
    frames = BeautifulSoup(bundle["text/html"], "html.parser").select("img")
    assert [frame["data-label"] for frame in frames] == ["t = 0.3", "t = 2"]
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert plt.get_fignums() == before


def test_slider_keeps_text_as_text():
    text = '"><b>x & y</b>'
    page = teaching.slider(draw, [text], label=text, alt=text).bundle["text/html"]
    soup = BeautifulSoup(page, "html.parser")
    assert not soup.select("b")
    assert soup.output.text == f"{text} = {text}"
    assert soup.input["aria-label"] == text
    assert soup.img["alt"].startswith(text)


def test_slider_refuses_to_be_empty():
    with pytest.raises(ValueError, match="at least one"):
        teaching.slider(draw, [], label="t", alt="a")
    with pytest.raises(TypeError, match="must return"):
        teaching.slider(lambda _: None, [1], label="t", alt="a")


def test_source_shows_the_function():
    page = teaching.source(draw).bundle["text/html"]
    text = BeautifulSoup(page, "html.parser").text
    assert text.strip() == "def draw(_):\n    return plt.figure(figsize=(1, 1))"


def test_real_cells_are_labelled_in_order_and_not_too_many(tmp_path):
    kinds = np.tile(["a", "b", "c", None], 700)
    obs = pd.DataFrame({"kind": pd.Categorical(kinds)}, index=[f"c{n}" for n in range(2800)])
    AnnData(np.arange(2800.0)[:, None] + [0, 1], obs=obs).write_h5ad(tmp_path / "mine.h5ad")
    cells = teaching.real_cells(str(tmp_path / "mine.h5ad"), "kind")
    rows = np.ravel(cells.to_df().iloc[:, 0]).astype(int)
    assert len(rows) == 2000 and (np.diff(rows) > 0).all() and (rows % 4 != 3).all()
    assert list(cells.obs["cell_type"]) == list(kinds[rows])
    with pytest.raises(ValueError, match="has .'kind'"):
        teaching.real_cells(str(tmp_path / "mine.h5ad"))
