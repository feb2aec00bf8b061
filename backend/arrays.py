"""Names for the array and interval types in signatures, and the slice that joins them."""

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
