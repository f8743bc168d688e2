"""What the book's chapters share, so that each runs alone against the installed package."""

from scclust.teaching.checks import fingerprint, refuse_unknown_parameters
from scclust.teaching.data import real_cells
from scclust.teaching.figures import COLORS, PALETTE, diagram, scatter, style
from scclust.teaching.outputs import Rendered, glue, slider, source

__all__ = [
    "COLORS",
    "PALETTE",
    "Rendered",
    "diagram",
    "fingerprint",
    "glue",
    "real_cells",
    "refuse_unknown_parameters",
    "scatter",
    "slider",
    "source",
    "style",
]
