"""Names for the array and interval types in signatures, and three operations that many share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Complexes: TypeAlias = NDArray[np.complexfloating[Any, Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Band: TypeAlias = tuple[float, float]
"""The low and the high end of a frequency range, in MHz."""


def within(band_mhz: Band, ascending_mhz: Floats) -> slice:
    """The frequencies from the band's low end to its high end, both included."""
    low_mhz, high_mhz = band_mhz
    return slice(ascending_mhz.searchsorted(low_mhz), ascending_mhz.searchsorted(high_mhz, "right"))


def nearest(ascending: Floats, values: Floats) -> Ints:
    """The position of the nearest element to each value."""
    return np.searchsorted((ascending[1:] + ascending[:-1]) / 2, values)


def log_sum(logs: Floats, axis: int = -1) -> Floats:
    """scipy's `logsumexp` takes ten times as long on arrays of this size."""
    top = logs.max(axis=axis, keepdims=True)
    total = np.exp(np.maximum(logs - top, -80, dtype=np.float32)).sum(axis=axis)
    return np.asarray(np.log(total) + top.squeeze(axis))
