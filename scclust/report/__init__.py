"""One self-contained HTML page on a set of labels, for a reader who has no Python."""

from .building import Report, build

__all__ = ["Report", "build"]
