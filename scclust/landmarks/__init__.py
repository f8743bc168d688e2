"""Large data: a method clusters a sample of *landmark* cells, drawn so that rare types are in it.

The method's cost is then fixed, and the rest of the work grows in proportion to the cells.
"""

from .modalities import second_views
from .sample import Sample, take_sample
from .transfer import transfer_labels

__all__ = ["Sample", "second_views", "take_sample", "transfer_labels"]
