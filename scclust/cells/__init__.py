"""A user's cells: which matrices describe them, on what scale, and which of them to cluster."""

from .assay import Assay
from .checking import Cells, check_cells

__all__ = ["Assay", "Cells", "check_cells"]
