"""What a cell can output besides a plain figure: a glued value, a slider, or source code."""

import base64
import html
import inspect
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

GLUED: dict[str, float | str] = {}  #: the latest values, for the text of a downloaded notebook

_SHOW_FRAME = """const box = this.closest('.slider'), frames = box.querySelectorAll('img');
frames.forEach((frame, i) => { frame.style.display = i == this.value ? '' : 'none'; });
box.querySelector('output').textContent = frames[this.value].dataset.label;"""

_PLAY = """const range = this.nextElementSibling;
const stop = () => { this.timer = clearInterval(this.timer); this.textContent = 'Play'; };
const show = i => { range.value = i; range.oninput(); if (i >= range.max) stop(); };
if (this.timer) return stop();
this.textContent = 'Pause';
this.timer = setInterval(() => show(+range.value + 1), 600);
if (range.value == range.max) show(0);"""


@dataclass
class Rendered:
    """A cell's output in several media types, of which the viewer shows the richest."""

    bundle: dict[str, str]

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.bundle


def glue(name: str, value: float | str) -> None:
    """Record a value for the chapter's prose to quote with the ``glue:text`` role.

    This writes what ``myst_nb.glue`` writes, shows nothing, and needs no Sphinx.
    """
    prefix = "application/papermill.record/"
    GLUED[name] = np.asarray(value).item()
    metadata = {"scrapbook": {"name": name, "mime_prefix": prefix}}
    display({prefix + "text/plain": str(GLUED[name])}, metadata=metadata, raw=True)


def slider(
    draw: Callable[[Any], Figure], values: Iterable[Any], *, label: str, alt: str
) -> Rendered:
    """Draw one frame for each value, under a slider that needs no server.

    Parameters
    ----------
    draw
        Takes a value and returns a new figure. Fix its axis limits, or the frames will jump.
    values
        Where the slider stops. Every frame is stored in the page, so a dozen is plenty.
    label
        What the values are, as plain text.
    alt
        What the frames show, for readers who cannot see them.

    Returns
    -------
    The slider, to end a cell with. The PDF shows all its frames.
    """
    labels: list[str] = []
    images: list[str] = []
    for value in values:
        figure, buffer = draw(value), io.BytesIO()
        if not isinstance(figure, Figure):
            raise TypeError("draw must return the matplotlib Figure that it made.")
        figure.savefig(buffer, format="png")
        plt.close(figure)
        png = base64.b64encode(buffer.getvalue()).decode()
        text = html.escape(f"{label} = {value:{'g' if isinstance(value, float) else ''}}")
        labels.append(text)
        images.append(
            f'<img src="data:image/png;base64,{png}" alt="{html.escape(alt)} ({text})" '
            f'data-label="{text}" style="max-width: 100%{"; display: none" if images else ""}">'
        )
    if not images:
        raise ValueError("A slider needs at least one value.")
    page = (
        f'<div class="slider">{"".join(images)}'
        '<div style="display: flex; gap: 0.75em; align-items: center; margin: 0.5em 0">'
        f'<button type="button" style="min-width: 4em" onclick="{html.escape(_PLAY)}">Play</button>'
        f'<input type="range" min="0" max="{len(images) - 1}" value="0" autocomplete="off" '
        f'aria-label="{html.escape(label)}" style="flex: 1; min-width: 0" '
        f'oninput="{html.escape(_SHOW_FRAME)}">'
        f'<output style="width: 35%">{labels[0]}</output></div></div>'
    )
    return Rendered({"text/html": page, "image/png": png, "text/plain": alt})


def source(function: Callable[..., Any]) -> Rendered:
    """Return the highlighted source of a function or class, to end a cell with."""
    code = inspect.getsource(function)
    coloured = highlight(code, PythonLexer(), HtmlFormatter())
    return Rendered({"text/html": coloured, "text/plain": code})
