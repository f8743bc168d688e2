"""Independent pieces of NumPy work, side by side."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  Loads SciPy's BLAS, so that the controller finds it too.
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
BLAS = ThreadpoolController().select(user_api="blas")


def in_threads(function: Callable[[Any], T], pieces: Sequence) -> Iterator[T]:
    """``function`` of each piece, on the threads that linear algebra would otherwise have."""
    n_threads = max((library["num_threads"] for library in BLAS.info()), default=1)
    if min(n_threads, len(pieces)) < 2:
        yield from map(function, pieces)
        return
    with BLAS.limit(limits=max(n_threads // len(pieces), 1)), ThreadPoolExecutor(n_threads) as pool:
        yield from pool.map(function, pieces)
