"""The book's own method: fuse two views, cut the graph too finely, and merge it into a tree."""

from . import tree
from .method import fit

__all__ = ["fit", "tree"]
